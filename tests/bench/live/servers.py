"""The test suite's real servers, and ircd-hybrid beside them.

Hybrid cannot be told to make no DNS queries, and its modules' folder is compiled in. So the whole
benchmark runs in network and mount namespaces of its own, where only loopback exists.
"""

import fcntl
import os
import socket
import struct
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from tests.bench.peers import BenchError
from tests.bench.peers.server import HOST
from tests.support import ircd
from tests.support.outside import cache_folder

PACKAGES = ircd.PACKAGES | {"hybrid": ["ircd-hybrid", "libltdl7"]}
SERVERS = ("inspircd", "ngircd", "hybrid")
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1
_NO_SUCH_NAME = b"\x81\x83"  # The flags of a DNS reply.


class Hybrid(ircd.Ircd):
    commands = {  # noqa: RUF012
        "hybrid": "usr/sbin/ircd-hybrid -foreground -configfile $work/hybrid.conf"
        " -pidfile $work/pid -logfile $work/log -klinefile $work/k.db -dlinefile $work/d.db"
        " -xlinefile $work/x.db -resvfile $work/resv.db"
    }

    def start(self):
        template = Path(__file__).with_name("configs") / "hybrid.conf"
        (self._work / template.name).write_text(self._fill(template.read_text()))
        super().start()


def server_named(name):
    return (Hybrid if name == "hybrid" else ircd.Ircd)(name)


def install(names):
    ircd.unpack({name: PACKAGES[name] for name in names})
    if lacking := [name for name in names if not (cache_folder() / name).is_dir()]:
        raise BenchError(f"could not unpack {', '.join(lacking)}")


def restart_isolated(*arguments):
    """Replace this process by Python with these arguments, in new namespaces."""
    unshare = ["unshare", "--net", "--mount", "--propagation", "private"]
    if os.geteuid() != 0:
        unshare += ["--map-current-user", "--keep-caps"]
    os.execvp("unshare", [*unshare, sys.executable, *arguments])


def set_up_namespaces(names):
    if _has_routes():
        raise BenchError("this is not a new network namespace")
    with socket.socket() as control:
        fcntl.ioctl(control, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
    with tempfile.NamedTemporaryFile("w") as resolvers:
        print("nameserver", HOST, file=resolvers, flush=True)
        os.chmod(resolvers.name, 0o644)
        _mount("--bind", resolvers.name, "/etc/resolv.conf")
    resolver = socket.socket(type=socket.SOCK_DGRAM)
    resolver.bind((HOST, 53))
    threading.Thread(target=_deny_every_name, args=[resolver], daemon=True).start()
    if "hybrid" in names:
        layers = f"ro,lowerdir=/usr/lib:{cache_folder()}/hybrid/usr/lib"
        _mount("-t", "overlay", "-o", layers, "overlay", "/usr/lib")


def _has_routes():
    return len(Path("/proc/self/net/route").read_text().splitlines()) > 1


def _mount(*arguments):
    subprocess.run(["mount", "--no-mtab", *arguments], check=True)


def _deny_every_name(resolver):
    """Without an answer, hybrid keeps each new client waiting."""
    while True:
        query, sender = resolver.recvfrom(512)
        resolver.sendto(query[:2] + _NO_SUCH_NAME + query[4:], sender)
