"""Checks who else can read the secrets and the data, or change what the bot runs."""

import grp
import os
import pwd
import stat
from collections.abc import Iterator
from shlex import quote

from mediabot import built_in
from mediabot.cli.doctor.findings import Finding, unsafe
from mediabot.config import ini, reader, secret_files
from mediabot.config.schema import Config
from mediabot.config.sections.main import DATA_DIR
from mediabot.services.plugins import settings as plugin_settings
from mediabot.store import backups
from mediabot.store.files import DATABASE_NAME

CHECK = "file modes"
FINDINGS_MAX = 10  # In the data folder. The rest show once these are mended.
READ, WRITE = 4, 2


def check(config: Config) -> Iterator[Finding]:
    holds_secret, private = _secrets_of(config)
    if _open_to_strangers(config.path, WRITE):
        fix = f"chmod go-w {quote(config.path)}"
        yield unsafe(CHECK, f"other users can change {config.path}", fix)
    for path in sorted(private | ({config.path} if holds_secret else set())):
        if _open_to_strangers(path, READ):
            message = f"other users can read the secret in {path}"
            yield unsafe(CHECK, message, f"chmod go-r {quote(path)}, and change that secret")
    yield from _data(config[DATA_DIR])
    if config[plugin_settings.AUTOLOAD]:
        for folder in dict.fromkeys(
            [config[plugin_settings.PLUGIN_DIR], config[plugin_settings.SCRIPT_DIR]]
        ):
            if path := next((p for p in _tree(folder) if _open_to_strangers(p, WRITE)), ""):
                message = f"other users can change {path}, and the bot runs code from there"
                yield unsafe(CHECK, message, f"chmod -R go-w {quote(folder)}")


def _secrets_of(config: Config) -> tuple[bool, set[str]]:
    """Tell whether the file holds a secret itself, and name the other files that do."""
    holds_secret, paths = False, set()
    settings = [
        each for section in built_in.sections().values() for each in section.settings.values()
    ]
    stems = {each.key.partition("<")[0] for each in settings if each.secret}
    stems.add("PASS")  # An unknown key, such as one left from [mysql], may hold a password too.
    for block in ini.parse(reader.read_text(config.path))[0]:
        keys = {entry.key for entry in block.entries if entry.value}
        for key, value in ((each.key, each.value) for each in block.entries if each.value):
            # A certificate's file holds its key too, unless another file is named.
            holds_key = key.endswith("CERT_FILE") and key.replace("CERT", "KEY") not in keys
            is_secret = any(stem in key for stem in stems)
            if holds_key or key.endswith("KEY_FILE") or (is_secret and key.endswith("_FILE")):
                paths.add(secret_files.locate(value, config.path, os.environ) or "")
            else:
                holds_secret |= is_secret
    return holds_secret, paths - {""}


def _data(folder: str) -> Iterator[Finding]:
    found = []
    for path in filter(os.path.isfile, _tree(folder)):
        parent = os.path.dirname(path)
        # See `store/files.py`: the group of a setgid folder is meant to read its statistics.
        inside = os.path.relpath(parent, folder).split(os.sep)
        shared = bool(os.stat(parent).st_mode & stat.S_ISGID) and backups.FOLDER not in inside
        shared = shared and not os.path.basename(path).startswith(DATABASE_NAME)
        may_write = shared and parent != folder
        if _open_to_strangers(path, WRITE, trust_group=may_write):
            found.append(
                unsafe(CHECK, f"other users can change {path}", f"chmod go-w {quote(path)}")
            )
        elif _open_to_strangers(path, READ, trust_group=shared) and os.path.getsize(path):
            fix = f"chmod {'o' if shared else 'go'}-r {quote(path)}"
            found.append(unsafe(CHECK, f"other users can read {path}", fix))
    if _open_to_strangers(folder, WRITE):
        message = f"other users can replace the files in {folder}"
        yield unsafe(CHECK, message, f"chmod go-w {quote(folder)}")
    yield from found[:FINDINGS_MAX]


def _tree(folder: str) -> Iterator[str]:
    for parent, _, names in os.walk(folder):
        yield parent
        yield from (os.path.join(parent, name) for name in sorted(names))


def _open_to_strangers(path: str, right: int, *, trust_group: bool = False) -> bool:
    """Tell whether other users have this right to a file, and can enter every folder above it."""
    try:
        path = os.path.realpath(path)
        return _grants(path, right, trust_group) and all(
            _grants(parent, 1, trust_group) for parent in _parents(path)
        )
    except OSError:
        return False


def _parents(path: str) -> Iterator[str]:
    while (path := os.path.dirname(path)) != os.sep:
        yield path


def _grants(path: str, right: int, trust_group: bool) -> bool:
    found = os.stat(path)
    to_group = found.st_mode & right << 3 and not trust_group and _has_strangers(found.st_gid)
    return bool(found.st_mode & right or to_group)


def _has_strangers(group_id: int) -> bool:
    try:
        names = grp.getgrgid(group_id).gr_mem
    except KeyError:
        return True
    members = [user for user in pwd.getpwall() if user.pw_gid == group_id or user.pw_name in names]
    return any(user.pw_uid not in {0, os.geteuid()} for user in members)
