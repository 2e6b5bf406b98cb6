"""The private data folder, and the lock that keeps a second bot out of it."""

import fcntl
import os
from typing import BinaryIO

from mediabot.runtime.errors import Unavailable

DATABASE_NAME = "mediabot.db"
LOCK_NAME = "mediabot.lock"


def private_opener(path: str, flags: int) -> int:
    """For `open(..., opener=...)`: a file that it creates is its owner's alone."""
    return os.open(path, flags, 0o600)


def touch_private(path: str) -> None:
    """Make sure that a file and its folder exist."""
    try:
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        if not os.path.exists(path):
            os.close(private_opener(path, os.O_CREAT | os.O_WRONLY))
    except OSError as error:
        raise Unavailable("data_folder", f"cannot create {path}: {error.strerror}") from error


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
