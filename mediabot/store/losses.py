"""Notices that a database's files were deleted or replaced while a bot had them open.

SQLite does not notice. It goes on committing to the deleted files, and that data is lost when the
bot stops.
"""

import contextlib
import os

from mediabot.runtime.errors import Unavailable

NOTE_NAME = "database-lost.txt"  # Tells other programs of the loss, until the next start.

_JOURNAL_MODE_OFFSET, _WAL_MODE = 18, b"\x02"  # In a database's header.


def _identity(path: str) -> tuple[int, int] | None:
    try:
        found = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise Unavailable("cannot_open", f"cannot reach {path}: {error.strerror}") from error
    return found.st_dev, found.st_ino


class OpenFiles:
    """Which files a connection has open. Close it last: that drops the process's locks."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._descriptor = os.open(path, os.O_RDONLY)
        self._database = _identity(path)
        self.note_journal()

    def note_journal(self) -> None:
        self._journal = self._journal_now()

    def journal_is_lost(self) -> bool:
        return self._journal_now() != self._journal

    def database_is_lost(self) -> bool:
        return _identity(self._path) != self._database or self.is_overwritten()

    def is_overwritten(self) -> bool:
        """`cp` keeps a file's identity, but a backup's header says that it has no journal."""
        return os.pread(self._descriptor, 1, _JOURNAL_MODE_OFFSET) != _WAL_MODE

    def close(self) -> None:
        os.close(self._descriptor)

    def _journal_now(self) -> list[tuple[int, int] | None]:
        # This runs after every write, and `realpath` is slow. A linked folder needs no resolving.
        real = os.path.realpath(self._path) if os.path.islink(self._path) else self._path
        return [_identity(real + ending) for ending in ("-wal", "-shm")]


def reported(folder: str) -> str:
    """For another program: say what has been lost in a data folder, or return ""."""
    with (
        contextlib.suppress(OSError),
        open(os.path.join(folder, NOTE_NAME), encoding="utf-8", errors="replace") as note,
    ):
        return note.readline().strip()
    if deleted := _deleted_but_open(os.path.realpath(folder)):
        return f"{deleted} was deleted or replaced, and a running program still has it open"
    return ""


def _deleted_but_open(folder: str) -> str:
    """Ask Linux, which knows even if the bot has not noticed yet, or could leave no note."""
    import glob

    for link in glob.iglob("/proc/[0-9]*/fd/*"):
        with contextlib.suppress(OSError):  # It has been closed meanwhile.
            path = os.readlink(link)
            if os.path.dirname(path) == folder and path.endswith(
                (".db (deleted)", ".db-wal (deleted)")
            ):
                return path.removesuffix(" (deleted)")
    return ""
