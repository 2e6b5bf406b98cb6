"""Real IRC servers on loopback: Debian's ngircd, and InspIRCd with Atheme.

`python -m tests.support.ircd` unpacks their packages into the test cache, installing nothing.
"""

import contextlib
import os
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
PACKAGES = {"ngircd": ["ngircd", "libident"], "inspircd": ["inspircd", "atheme-services"]}
COMMANDS = {
    "ngircd": "usr/sbin/ngircd --nodaemon --passive --config ngircd.conf",
    "inspircd": "usr/sbin/inspircd --nofork --nopid --config $work/inspircd.conf",
    "atheme": "usr/bin/atheme-services -n -c $work/atheme.conf -D $work -l $work/atheme.log"
    " -p $work/atheme.pid",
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


def unpack():
    for name, packages in PACKAGES.items():
        if (cache_folder() / name).is_dir():
            continue
        with tempfile.TemporaryDirectory(dir=cache_folder()) as scratch:
            try:
                fetch = ["apt-get", "-qq", "download", *packages]
                subprocess.run(fetch, cwd=scratch, check=True, capture_output=True)
                for package in Path(scratch).glob("*.deb"):
                    subprocess.run(["dpkg", "-x", package, f"{scratch}/tree"], check=True)
            except (OSError, subprocess.CalledProcessError):
                print(f"cannot fetch {name} with apt; its tests will be skipped", file=sys.stderr)
            else:
                Path(scratch, "tree").rename(cache_folder() / name)


class Ircd:
    """Use it in a `with`. An operator logs in with `OPER oper oper-password`.

    Unless `throttles` is off, it delays a client that sends fast, as it does when deployed.
    """

    def __init__(self, name, *, throttles=True):
        self._throttles = throttles
        self.name = name
        self._root = cache_folder() / name
        if not self._root.is_dir():
            missing(f"{name} is not unpacked; `make test` does that on Debian")
        self.port, self.tls_port = free_port(), free_port()
        self._processes = []

    def __enter__(self):
        self._work = Path(tempfile.mkdtemp(prefix="mediabot-ircd-"))
        self.certificates = Certificates(self._work)
        group = "genpkey -genparam -algorithm DH -pkeyopt group:ffdhe2048 -out dh.pem"
        subprocess.run(["openssl", *group.split()], cwd=self._work, check=True)
        modules = next(self._root.glob("usr/lib/*/atheme/modules"), "")
        self._values = {
            "root": self._root,
            "work": self._work,
            "port": self.port,
            "tls_port": self.tls_port,
            "longest_penalty": -1 if self._throttles else 0,
            "command_rate": 1000 if self._throttles else 1_000_000,
            "link_port": free_port(),
            "modules": "\n".join(f'loadmodule "{modules}/{name}";' for name in ATHEME_MODULES),
        }
        for template in Path(__file__).with_name("templates").iterdir():
            (self._work / template.name).write_text(self._fill(template.read_text()))
        if os.geteuid() == 0:
            for path in (self._work, *self._work.iterdir()):
                os.chown(path, NOBODY, NOBODY)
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
        if self.name == "inspircd":
            self._spawn("atheme")
            wait_until(lambda: b"EXTERNAL" in self._greeting(), "Atheme to link")

    def stop(self):
        while self._processes:
            process = self._processes.pop()
            process.kill()
            process.wait()

    def _fill(self, text):
        return string.Template(text).substitute(self._values)

    def _spawn(self, name):
        program, *arguments = self._fill(COMMANDS[name]).split()
        unprivileged = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        libraries = ":".join(map(str, self._root.glob("usr/lib/*-linux-*")))
        with (self._work / "output").open("ab") as output:
            process = subprocess.Popen(
                [self._root / program, *arguments],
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


if __name__ == "__main__":
    unpack()
