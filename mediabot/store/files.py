"""The private data folder, and the lock that keeps a second bot out of it.

Files are their owner's alone, with one exception that the operator must ask for: a setgid folder
shares its statistics and its control socket with its group. That is how the web process, under its
own user, draws the dashboard and reaches the bot. The bot's own database is never shared.
"""

import contextlib
import fcntl
import os
import stat
from typing import BinaryIO

from mediabot.runtime.errors import Unavailable

DATABASE_NAME = "mediabot.db"
LOCK_NAME = "mediabot.lock"


def private_opener(path: str, flags: int) -> int:
    """For `open(..., opener=...)`: a file that it creates is its owner's alone."""
    return os.open(path, flags, 0o600)


def shared_bits(folder: str) -> int:
    """Return the permissions that a database in this folder gives to its group."""
    mode = os.stat(folder).st_mode
    return mode & 0o060 if mode & stat.S_ISGID else 0


def touch_database(path: str) -> None:
    """Make sure that a database exists, shared as its folder says. Its journal follows it."""
    touch_private(path)
    folder = os.path.dirname(path)
    if os.path.basename(path) == DATABASE_NAME:
        for ending in ("", "-wal", "-shm") if shared_bits(folder) else ():
            with contextlib.suppress(OSError):  # An earlier release gave these to the group.
                os.chmod(path + ending, 0o600)
    elif bits := shared_bits(folder):
        with contextlib.suppress(OSError):  # Another user's, or read-only: doctor reports it.
            if os.stat(path).st_gid != (group := os.stat(folder).st_gid):
                os.chown(path, -1, group)
            os.chmod(path, 0o600 | bits)


def touch_private(path: str) -> None:
    """Make sure that a file and its folder exist."""
    try:
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        if not os.path.exists(path):
            os.close(private_opener(path, os.O_CREAT | os.O_WRONLY))
    except OSError as error:
        raise Unavailable("data_folder", f"cannot create {path}: {error.strerror}") from error


def replace_file(
    path: str, text: str, mode: int = 0o600, owner: tuple[int, int] = (-1, -1)
) -> None:
    """Write a file so that readers, and a crash, find all of the old text or all of the new."""
    draft = f"{path}.{os.urandom(4).hex()}.new"
    try:
        with open(draft, "x", encoding="utf-8", newline="", opener=private_opener) as file:
            file.write(text)
            file.flush()
            # A service's system call filter may forbid even a `chown` that changes nothing.
            if owner != (-1, -1):
                os.fchown(file.fileno(), *owner)
            os.fchmod(file.fileno(), mode)
            os.fsync(file.fileno())
        os.replace(draft, path)
    except OSError as error:
        with contextlib.suppress(OSError):
            os.remove(draft)
        raise Unavailable("cannot_write", f"cannot write {path}: {error.strerror}") from error


def lock_folder(folder: str) -> BinaryIO:
    """Hold the folder until the returned file is closed, or the process ends in any way."""
    path = os.path.join(folder, LOCK_NAME)
    touch_private(path)
    try:
        lock = open(path, "rb")  # noqa: SIM115
    except OSError as error:
        raise Unavailable("data_folder", f"cannot open {path}: {error.strerror}") from error
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        lock.close()
        raise Unavailable("in_use", f"another bot is already running on {folder}") from error
    return lock
