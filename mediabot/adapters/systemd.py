"""What systemd offers a service: a socket for its state, a watchdog, and the journal."""

import contextlib
import logging
import os
import socket
import sys

_PRIORITIES = {logging.DEBUG: 7, logging.INFO: 6, logging.WARNING: 4, logging.ERROR: 3}


def notify(state: str) -> None:
    """Send a line such as `READY=1`, if somebody listens. It never waits and never fails."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with (
            contextlib.suppress(OSError),
            socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK) as sender,
        ):
            sender.sendto(state.encode(), "\0" + address[1:] if address[0] == "@" else address)


def watchdog_seconds() -> float:
    """Return how long a silence gets this process killed, or 0."""
    microseconds, ours = os.environ.get("WATCHDOG_USEC", ""), str(os.getpid())
    watched = microseconds.isdecimal() and os.environ.get("WATCHDOG_PID", ours) == ours
    return int(microseconds) / 1e6 if watched else 0


def logs_to_journal() -> bool:
    stream = os.environ.get("JOURNAL_STREAM")
    if not stream:
        return False
    actual = os.fstat(sys.stderr.fileno())  # The variable is inherited, even by a redirected child.
    return stream == f"{actual.st_dev}:{actual.st_ino}"


class JournalFormatter(logging.Formatter):
    """The journal adds the time itself, and takes the priority from the start of each line."""

    def format(self, record: logging.LogRecord) -> str:
        mark = f"<{_PRIORITIES.get(record.levelno, 2)}>"
        return mark + f"{record.name}: {super().format(record)}".replace("\n", f"\n{mark}")
