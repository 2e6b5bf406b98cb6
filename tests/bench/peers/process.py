"""Start a bot without privileges, read its process tree's CPU and memory, and stop it (Linux)."""

import contextlib
import os
import pwd
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from tests.bench.peers import BenchError

_TICKS_PER_SECOND = os.sysconf("SC_CLK_TCK")
_PAGE_MIB = os.sysconf("SC_PAGE_SIZE") / 2**20
# Positions in /proc/PID/stat, counted from the field after the command name.
_PARENT, _GROUP, _CHILD_USER, _CHILD_SYSTEM, _STARTED = 1, 2, 13, 14, 19


def unprivileged() -> dict[str, Any]:
    """Return the `subprocess` options that drop root, which all three peers refuse."""
    if os.geteuid() != 0:
        return {}
    account = pwd.getpwnam("nobody")
    return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}


def find_python() -> str:
    """Return this interpreter, or the system's if the bots' account cannot run this one."""
    for candidate in (os.path.realpath(sys.executable), "python3"):
        with contextlib.suppress(OSError, subprocess.SubprocessError):
            path: str = subprocess.check_output(
                [candidate, "-c", "import sys; print(sys.executable)"],
                env={"PATH": os.defpath},
                text=True,
                timeout=30,
                **unprivileged(),
            )
            return path.strip()
    raise BenchError("found no Python that an unprivileged user can run: pass --python")


class ProcessTree:
    """A bot, the process group made for it, and all their descendants."""

    def __init__(self, argv: list[str], cwd: Path, home: Path) -> None:
        account = unprivileged()
        if account:
            for path in (home, *home.rglob("*")):
                os.chown(path, account["user"], account["group"])
        self._known: set[tuple[int, bytes]] = set()  # Id and start time, as ids get reused.
        self._stderr = home / "stderr.txt"
        with self._stderr.open("wb") as stderr:
            self.started = time.perf_counter()
            self._leader = subprocess.Popen(
                argv,
                cwd=cwd,
                env={"PATH": os.defpath, "HOME": str(home), "LANG": "C.UTF-8"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=stderr,
                process_group=0,
                **account,
            )

    def _members(self) -> dict[int, list[bytes]]:
        stats = {}
        for entry in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if fields := (entry / "stat").read_bytes().rpartition(b")")[2].split():
                    stats[int(entry.name)] = fields
        pids = [
            pid
            for pid, fields in stats.items()
            if int(fields[_GROUP]) == self._leader.pid or (pid, fields[_STARTED]) in self._known
        ]
        for parent in pids:  # The list grows as children are found.
            pids += [p for p in stats if int(stats[p][_PARENT]) == parent and p not in pids]
        self._known = {(pid, stats[pid][_STARTED]) for pid in pids}
        return {pid: stats[pid] for pid in pids}

    def cpu_seconds(self) -> float:
        """Return user plus system time, including finished threads and reaped children."""
        total = 0.0
        for pid, fields in self._members().items():
            with contextlib.suppress(OSError):
                total += time.clock_gettime(~pid << 3 | 2)  # As clock_getcpuclockid(3) builds it.
            total += (int(fields[_CHILD_USER]) + int(fields[_CHILD_SYSTEM])) / _TICKS_PER_SECOND
        return total

    def rss_mib(self) -> float:
        """Return the sum of the resident set sizes."""
        pages = 0
        for pid in self._members():
            with contextlib.suppress(OSError):
                pages += int(Path("/proc", str(pid), "statm").read_bytes().split()[1])
        return pages * _PAGE_MIB

    def exited(self) -> bool:
        """Say whether the bot has ended, leaving it unreaped so that its id is not reused."""
        flags = os.WEXITED | os.WNOHANG | os.WNOWAIT
        return os.waitid(os.P_PID, self._leader.pid, flags) is not None

    def last_words(self) -> str:
        """Return the last line the bot wrote to standard error."""
        return self._stderr.read_text(errors="replace").strip().rpartition("\n")[2][:200]

    def terminate(self) -> None:
        """Ask the bot to stop."""
        self._members()  # Note its children now: they lose their parent when it ends.
        os.kill(self._leader.pid, signal.SIGTERM)

    def reap(self, grace: float) -> None:
        """Give the bot time to end, then kill whatever is left of the tree."""
        deadline = time.perf_counter() + grace
        while not self.exited() and time.perf_counter() < deadline:
            time.sleep(0.01)
        for pid in self._members():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self._leader.wait(timeout=30)
