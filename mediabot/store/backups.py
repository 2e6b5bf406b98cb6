"""Backups: each is a private folder with a copy of every database, and their checksums.

A copy is one snapshot, whoever writes meanwhile. A folder gets its name only once all of it is
checked and on the disk, so a backup that can be seen is complete.

A live database is opened through SQLite alone: closing any other descriptor of it would drop
this process's locks.
"""

import calendar
import contextlib
import fcntl
import itertools
import os
import re
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from mediabot.runtime.errors import Unavailable
from mediabot.store import losses
from mediabot.store.files import DATABASE_NAME, private_opener
from mediabot.store.schema import check_integrity, connect, outside_faults, read_only_view
from mediabot.text import day_of

FOLDER = "backups"
SUMS = "SHA256SUMS"
DAILY, MANUAL, MIGRATION, RESTORE = "daily", "manual", "before-migration", "before-restore"
RESCUED = "rescued"  # What a bot still had open, after its database was deleted or replaced.
SPARE_BYTES = 16 << 20  # A backup that would leave the bot less room than this is refused.
PAGES_AT_ONCE = 2048
_UNFINISHED = ".unfinished-mediabot-backup"
_STAMP = "%Y%m%dT%H%M%SZ"

Progress = Callable[[str, str, float], None]  # The file, what is done to it, and how far along.


class Backup(NamedTuple):
    at: int
    kind: str
    path: str


def unseen(path: str, step: str, share: float) -> None:
    """Ignore a report of progress."""


def databases(data_folder: str) -> list[str]:
    """Name the databases in a folder and its subfolders, relative to it. No link is followed."""
    found = []
    for folder, subfolders, names in os.walk(data_folder):
        subfolders[:] = [name for name in subfolders if name != FOLDER and name[0] != "."]
        if SUMS in names and folder != data_folder:  # A backup that was put somewhere else.
            subfolders.clear()
            continue
        paths = (os.path.join(folder, name) for name in names if name.endswith(".db"))
        found += [os.path.relpath(path, data_folder) for path in paths if not os.path.islink(path)]
    return sorted(found)


def listed(data_folder: str) -> list[Backup]:
    """Return the backups in their usual place, oldest first."""
    folder, found = os.path.join(data_folder, FOLDER), []
    for name in os.listdir(folder) if os.path.isdir(folder) else ():
        if form := re.fullmatch(r"([a-z-]+)-(\d{8}T\d{6}Z)(?:\.\d+)?", name):
            with contextlib.suppress(ValueError):
                at = calendar.timegm(time.strptime(form[2], _STAMP))
                found.append(Backup(at, form[1], os.path.join(folder, name)))
    return sorted(found)


def take(
    data_folder: str,
    kind: str,
    now: float,
    *,
    names: Sequence[str] | None = None,
    into: str = "",
    progress: Progress = unseen,
    origin: sqlite3.Connection | None = None,
) -> str:
    """Back up the named databases, or all, into a new folder, and return its path.

    With `origin`, the one named database is read through that connection.
    """
    if kind in {DAILY, MANUAL}:
        require_no_loss(data_folder)
    into = into or os.path.join(data_folder, FOLDER)
    names = databases(data_folder) if names is None else names
    with file_faults(f"cannot back up to {into}"), _workplace(into) as work:
        size = sum(size_of(os.path.join(data_folder, name)) for name in names)
        # A daily backup runs unattended, so it must leave room for the data to grow, migrate or be
        # restored.
        require_room(into, 2 * size if kind == DAILY else size)
        sums = ""
        for name in names:
            source, target = os.path.join(data_folder, name), os.path.join(work, name)
            os.makedirs(os.path.dirname(target), 0o700, exist_ok=True)
            os.close(private_opener(target, os.O_CREAT | os.O_WRONLY))
            if origin:
                with contextlib.closing(connect(target)) as db, outside_faults(source):
                    origin.backup(db)
            else:
                copier = _copy_rows if name == DATABASE_NAME and kind in {DAILY, MANUAL} else copy
                copier(source, target, partial(progress, source, "copying"))
            _check(source, target, progress)
            sums += f"{checksum(target)}  {name}\n"
        with open(os.path.join(work, SUMS), "x", encoding="utf-8", opener=private_opener) as file:
            file.write(sums)
        for folder, _, files in os.walk(work):
            sync(*(os.path.join(folder, name) for name in files), folder)
        path = _free_name(os.path.join(into, f"{kind}-{time.strftime(_STAMP, time.gmtime(now))}"))
        os.rename(work, path)
        sync(into)
    return path


def require_no_loss(data_folder: str) -> None:
    if loss := losses.reported(data_folder):
        raise Unavailable("database_lost", f"a backup would lack the bot's data: {loss}")


def take_daily(data_folder: str, now: float, keep: int) -> str | None:
    """Take this UTC day's backup unless it exists, then remove the surplus old ones.

    Backups are removed by count, not by age, so a wrong date cannot remove more than one in a day.
    """
    with file_faults(f"cannot rotate the backups of {data_folder}"):
        today = day_of(now)
        if any(each.kind == DAILY and day_of(each.at) == today for each in listed(data_folder)):
            return None
        path = take(data_folder, DAILY, now)
        # One dated in the future counts as old, or it would stay until then.
        ours = [each for each in listed(data_folder) if each.kind in {DAILY, MIGRATION}]
        ours.sort(key=lambda each: each.at <= now)
        dailies = [place for place, each in enumerate(ours) if each.kind == DAILY]
        for old in ours[: dailies[-keep]] if len(dailies) >= keep else ():
            remove(old.path)
    return path


def copy(source: str, target: str, progress: Callable[[float], None]) -> None:
    """Replace a database's content with a snapshot of another, in one transaction."""

    def report(status: int, left: int, total: int) -> None:
        if status == sqlite3.SQLITE_BUSY:  # SQLite has already waited, and would retry for ever.
            raise Unavailable("database_locked", f"{target} is locked by another program")
        progress(1 - left / max(total, 1))

    with read_only_view(source) as origin, contextlib.closing(connect(target)) as destination:
        origin.backup(destination, pages=PAGES_AT_ONCE, progress=report)


def checksum(path: str) -> str:
    import hashlib

    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def size_of(database: str) -> int:
    size = 0
    for path in (database, f"{database}-wal"):
        with contextlib.suppress(OSError):  # A journal comes and goes.
            size += os.path.getsize(path)
    return size


def free_bytes(folder: str) -> int:
    disk = os.statvfs(folder)
    return disk.f_bavail * disk.f_frsize


def mebibytes(size: int) -> str:
    return f"{size / (1 << 20):,.1f} MiB"


def require_room(folder: str, size: int) -> None:
    if (free := free_bytes(folder)) < size + SPARE_BYTES:
        needs = f"it has {mebibytes(free)} free, and {mebibytes(size + SPARE_BYTES)} are needed"
        raise Unavailable("disk_full", f"the disk of {folder} is too full: {needs}")


def sync(*paths: str) -> None:
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def remove(path: str) -> None:
    if os.path.exists(path):
        import shutil

        shutil.rmtree(path)


@contextlib.contextmanager
def file_faults(what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Unavailable("backup", f"{what}: {error.strerror or error}") from error


@contextlib.contextmanager
def _workplace(parent: str) -> Iterator[str]:
    """Yield an empty folder to one backup at a time, clearing what a killed backup left."""
    os.makedirs(parent, 0o700, exist_ok=True)
    work, lock = os.path.join(parent, _UNFINISHED), os.open(parent, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        remove(work)
        os.mkdir(work, 0o700)
        try:
            yield work
        finally:
            remove(work)
    finally:
        os.close(lock)


def _copy_rows(source: str, target: str, progress: Callable[[float], None]) -> None:
    """Fill an empty file with a snapshot, without the traces that erased rows leave in pages."""
    progress(0)
    with read_only_view(source) as origin:
        origin.commit()  # VACUUM takes a snapshot of its own.
        origin.execute("VACUUM INTO ?", (os.path.abspath(target),))
    progress(1)


def _check(source: str, target: str, progress: Progress) -> None:
    progress(source, "checking", 0)
    with contextlib.closing(connect(target)) as db, outside_faults(source):
        db.executescript("PRAGMA journal_mode = DELETE;")  # One file, readable anywhere.
        check_integrity(db, source, thorough=True)


def _free_name(path: str) -> str:
    names = itertools.chain([path], (f"{path}.{number}" for number in itertools.count(2)))
    return next(name for name in names if not os.path.lexists(name))
