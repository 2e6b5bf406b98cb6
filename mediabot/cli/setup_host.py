"""What `mediabot setup` changes on a host: one configuration file, and one service.

Owners and modes are set, never left to the umask. No symbolic link is followed.
"""

import os
import shutil
import stat
from collections.abc import Mapping

from mediabot import built_in
from mediabot.adapters.system import real_world
from mediabot.config import ini, reader
from mediabot.config.schema import PACKAGE_CONF_DIR, UNNAMED, Config
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.ports import Program
from mediabot.store.files import replace_file

SERVICE_GROUP = "mediabot"
COMMAND_SECONDS = 120
OUTPUT_MAX_BYTES = 1 << 20


class Host:
    def __init__(self, root: str, conf: str) -> None:
        self._root = os.path.realpath(root)
        self.conf = os.path.abspath(conf)  # The path as seen from inside `root`.
        self._path = os.path.join(self._root, self.conf.lstrip("/"))
        folder, file_name = os.path.split(self.conf)
        self.packaged = folder == PACKAGE_CONF_DIR and file_name.endswith(".conf")
        self.instance = file_name.removesuffix(".conf")
        self.is_running = self._root == "/"
        if not self.packaged and not self.is_running:
            raise Unavailable("usage", f"--root needs --conf {PACKAGE_CONF_DIR}/NAME.conf")
        managed = [self._path]
        if self.packaged:
            managed += [os.path.dirname(self._path), os.path.join(self._root, "etc")]
        for path in filter(os.path.islink, managed):
            raise Unavailable("link", f"{path} is a symbolic link; nothing was changed")
        self._text = reader.read_text(self._path) if os.path.exists(self._path) else ""

    def settings(self) -> Config:
        return built_in.parse_config(self._text, self.conf, {}, secrets="none")

    def set_keys(self, section: str, values: Mapping[str, str | None]) -> None:
        """Write the file with these keys set, or removed for None, if it is then valid."""
        for key, value in values.items():
            self._text = _with_key(self._text, section, key, value)
        self.settings()
        if self.packaged:
            owner = 0, self._group_id()
            _manage_folder(os.path.dirname(self._path), 0o750, owner)
            replace_file(self._path, self._text, 0o640, owner)
        elif os.path.exists(self._path):
            found = os.stat(self._path)
            mode = stat.S_IMODE(found.st_mode) & 0o640  # It may now hold a secret.
            replace_file(self._path, self._text, mode, (found.st_uid, found.st_gid))
        else:
            replace_file(self._path, self._text)

    def start(self, unit: str) -> None:
        """Enable a service. On a running host, also reload or restart it."""
        if self.is_running:
            _run("systemctl", "enable", "--", unit)
            _run("systemctl", "reload-or-restart", "--", unit)
        else:
            _run("systemctl", f"--root={self._root}", "enable", "--", unit)

    def _group_id(self) -> int:
        if os.geteuid() != 0:
            raise Unavailable("usage", f"only root can change {PACKAGE_CONF_DIR}")
        # `grp` would read this machine's groups, not those under the root folder.
        for line in reader.read_text(os.path.join(self._root, "etc/group")).splitlines():
            if line.startswith(f"{SERVICE_GROUP}:"):
                return int(line.split(":")[2])
        raise Unavailable("usage", f"there is no group {SERVICE_GROUP}: install the package first")


def _with_key(text: str, section: str, key: str, value: str | None) -> str:
    """Change one line, and leave all others as they are, comments included."""
    lines, wanted = text.split("\n"), [] if value is None else [f"{key}={ini.quote(value)}"]
    names = {section, f"{section}.{UNNAMED}"}
    blocks = [block for block in ini.parse(text)[0] if block.name.lower() in names]
    entries = [entry for block in blocks for entry in block.entries]
    if found := [entry.line for entry in entries if entry.key == key]:
        lines[found[0] - 1 : found[0]] = wanted
    elif blocks:
        lines[blocks[0].line : blocks[0].line] = wanted
    elif wanted:
        return f"{text.rstrip()}\n\n[{section}]\n{wanted[0]}\n".lstrip("\n")
    return "\n".join(lines)


def _manage_folder(path: str, mode: int, owner: tuple[int, int]) -> None:
    try:
        os.makedirs(path, exist_ok=True)
        folder = os.open(path, os.O_DIRECTORY | os.O_NOFOLLOW)
        try:
            os.fchown(folder, *owner)
            os.fchmod(folder, mode)
        finally:
            os.close(folder)
    except OSError as error:
        raise Unavailable("cannot_write", f"cannot prepare {path}: {error.strerror}") from error


def _run(name: str, *arguments: str) -> None:
    """A failure is told by name and status only: arguments and output may hold secrets."""
    path = shutil.which(name)
    if path is None:
        raise Unavailable("command", f"{name} was not found")
    environment = {"PATH": os.environ.get("PATH", os.defpath)}
    program = Program([path, *arguments], b"", environment, COMMAND_SECONDS, OUTPUT_MAX_BYTES)
    reactor, world = real_world()

    async def status() -> int:
        return (await world.processes.run(program)).status

    if failure := reactor.run(status()):
        raise Unavailable("command", f"{name} failed with status {failure}")
