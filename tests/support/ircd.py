"""Real IRC servers on loopback: Debian's ngircd, InspIRCd with Atheme or Anope, and ZNC.

`python -m tests.support.ircd` unpacks their packages into the test cache, installing nothing.
It also unpacks Icecast, for icecast.py.
"""

import contextlib
import os
import re
import shutil
import socket
import string
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.certificates import Certificates
from tests.support.outside import cache_folder, free_port, missing, wait_until

NOBODY = 65534
PACKAGES = {
    "ngircd": ["ngircd", "libident"],
    "inspircd": ["inspircd", "atheme-services"],
    "anope": ["anope"],
    "znc": ["znc"],
    "icecast": ["icecast2"],
}
COMMANDS = {
    "ngircd": "usr/sbin/ngircd --nodaemon --passive --config ngircd.conf",
    "inspircd": "usr/sbin/inspircd --nofork --nopid --config $work/inspircd.conf",
    "atheme": "usr/bin/atheme-services -n -c $work/atheme.conf -D $work -l $work/atheme.log"
    " -p $work/atheme.pid",
    "anope": "usr/sbin/anope --nofork --confdir=$work --config=anope.conf --dbdir=$work"
    " --logdir=$work --modulesdir=$anope/usr/lib/anope",
    "znc": "usr/bin/znc --foreground --datadir $work",
    "icecast": "usr/bin/icecast2 -c $work/icecast.xml",
}
# In order of dependence, since Atheme would look for a missing one in its system folder.
ATHEME_MODULES = [
    "transport/rfc1459",
    "protocol/base36uid",
    "protocol/inspircd",
    "backend/corestorage",
    "backend/opensex",
    "crypto/pbkdf2v2",
    *(f"nickserv/{name}" for name in ("main", "register", "identify", "logout", "cert")),
    *(f"saslserv/{name}" for name in ("main", "plain", "external")),
]
ATHEME_CHANSERV = [
    "nickserv/ghost",
    *(f"chanserv/{name}" for name in ("main", "register", "flags", "op", "ban", "akick")),
    *(f"chanserv/{name}" for name in ("invite", "getkey")),
]
ZNC_SETTINGS = """\
Version = 1.8.2
ConnectDelay = 1
ServerThrottle = 0
<Listener local>
    Host = 127.0.0.1
    Port = {port}
    IPv6 = false
    AllowWeb = false
</Listener>
<User bot>
    Pass = plain#sesame
    Nick = mediabot
    Ident = mediabot
    <Network lab>
        Server = 127.0.0.1 {server_port}
        FloodRate = -1
        <Chan #lab>
        </Chan>
    </Network>
</User>
"""


def unpack(wanted=PACKAGES):
    for name, packages in wanted.items():
        if (cache_folder() / name).is_dir():
            continue
        with tempfile.TemporaryDirectory(dir=cache_folder()) as scratch:
            try:
                fetch = ["apt-get", "-qq", "download", *packages, *_missing_libraries(packages)]
                subprocess.run(fetch, cwd=scratch, check=True, capture_output=True)
                for package in Path(scratch).glob("*.deb"):
                    subprocess.run(["dpkg", "-x", package, f"{scratch}/tree"], check=True)
            except (OSError, subprocess.CalledProcessError):
                print(f"cannot fetch {name} with apt; its tests will be skipped", file=sys.stderr)
            else:
                Path(scratch, "tree").rename(cache_folder() / name)


def _missing_libraries(packages):
    """Ask apt, since their names change with each release of Debian."""
    simulate = ["apt-get", "--simulate", "--no-install-recommends", "install", *packages]
    plan = subprocess.run(simulate, check=True, capture_output=True, text=True).stdout
    return set(re.findall(r"^Inst (lib\S+)", plan, re.MULTILINE)) - set(packages)


def _unpacked(name):
    if not (cache_folder() / name).is_dir():
        missing(f"{name} is not unpacked; `make test` does that on Debian")
    return cache_folder() / name


class Ircd:
    """Use it in a `with`. An operator logs in with `OPER oper oper-password`.

    Unless `throttles` is off, it delays a client that sends fast, as it does when deployed.
    InspIRCd has NickServ from Atheme. With `chanserv`, "atheme" or "anope", it has ChanServ too.
    """

    commands = COMMANDS

    def __init__(self, name, *, throttles=True, chanserv=""):
        self._throttles = throttles
        self._chanserv = chanserv
        self.name = name
        self._root = _unpacked(name)
        self._anope = _unpacked("anope") if chanserv == "anope" else ""
        self.port, self.tls_port = free_port(), free_port()
        self._processes = []

    def __enter__(self):
        self._work = Path(tempfile.mkdtemp(prefix="mediabot-ircd-"))
        self.certificates = Certificates(self._work)
        group = "genpkey -genparam -algorithm DH -pkeyopt group:ffdhe2048 -out dh.pem"
        subprocess.run(["openssl", *group.split()], cwd=self._work, check=True)
        modules = next(self._root.glob("usr/lib/*/atheme/modules"), "")
        loaded = ATHEME_MODULES + (ATHEME_CHANSERV if self._chanserv else [])
        self._values = {
            "anope": self._anope,
            "root": self._root,
            "work": self._work,
            "port": self.port,
            "tls_port": self.tls_port,
            "longest_penalty": -1 if self._throttles else 0,
            "command_rate": 1000 if self._throttles else 1_000_000,
            "link_port": free_port(),
            "modules": "\n".join(f'loadmodule "{modules}/{name}";' for name in loaded),
        }
        for template in Path(__file__).with_name("templates").iterdir():
            (self._work / template.name).write_text(self._fill(template.read_text()))
        if self._anope:
            self._add_debians_anope_settings()
        _hand_over(self._work)
        try:
            self.start()
        except BaseException:
            print((self._work / "output").read_text(errors="replace"))
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._work)

    def start(self):
        self._spawn(self.name)
        wait_until(self._greeting, f"{self.name} to listen")
        if self._anope:
            self._spawn("anope", self._anope)
            wait_until(lambda: b"PLAIN" in self._greeting(), "Anope to link")
        elif self.name == "inspircd":
            self._spawn("atheme")
            wait_until(lambda: b"EXTERNAL" in self._greeting(), "Atheme to link")

    def stop(self):
        while self._processes:
            process = self._processes.pop()
            process.kill()
            process.wait()

    def _add_debians_anope_settings(self):
        for name in ("nickserv.conf", "chanserv.conf"):
            text = (self._anope / "etc/anope" / name).read_text()
            (self._work / name).write_text(text.replace("regdelay = 30s", ""))
        (self._work / "runtime").mkdir()

    def _fill(self, text):
        return string.Template(text).substitute(self._values)

    def _spawn(self, name, root=None):
        root = root or self._root
        program, *arguments = self._fill(self.commands[name]).split()
        unprivileged = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        libraries = ":".join(map(str, root.glob("usr/lib/*-linux-*")))
        with (self._work / "output").open("ab") as output:
            process = subprocess.Popen(
                [root / program, *arguments],
                cwd=self._work,
                env={"LD_LIBRARY_PATH": libraries},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                **(unprivileged if os.geteuid() == 0 else {}),
            )
        self._processes.append(process)

    def _greeting(self):
        with (
            contextlib.suppress(OSError),
            socket.create_connection(("127.0.0.1", self.port), 5) as probe,
        ):
            probe.sendall(b"CAP LS 302\r\nQUIT\r\n")
            with probe.makefile("rb") as answer:
                return answer.read()
        return b""


class Znc(Ircd):
    """A bouncer in front of a server. It takes `PASS bot:sesame`, and stays in #lab."""

    def __init__(self, server):
        super().__init__("znc")
        self._server = server

    def start(self):
        # It is not among the templates, since it names another program's port.
        settings = ZNC_SETTINGS.format(port=self.port, server_port=self._server.port)
        folder = self._work / "configs"
        if not folder.exists():
            folder.mkdir()
            (self._work / "modules").symlink_to(self._root / "usr/lib/znc")
        (folder / "znc.conf").write_text(settings)
        _hand_over(folder)
        super().start()

    def _greeting(self):
        """ZNC answers nothing to a client that quits at once."""
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.port), 5):
            return True
        return False


def _hand_over(folder):
    if os.geteuid() == 0:
        for path in (folder, *folder.iterdir()):
            os.chown(path, NOBODY, NOBODY)


if __name__ == "__main__":
    unpack()
