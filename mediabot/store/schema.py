"""Opens a database and brings it up to date.

A file that is damaged, newer than this program or somebody else's is refused before anything is
written to it, and no file is migrated without a backup.
"""

import contextlib
import functools
import logging
import os
import sqlite3
from collections.abc import Callable, Iterator

from mediabot.runtime.errors import Unavailable
from mediabot.store.files import touch_database
from mediabot.store.migration import Schema, check_version, is_current, migrate, migrations_beside

log = logging.getLogger(__name__)

OLDEST_SQLITE = (3, 38)
LOCK_WAIT_SECONDS = 5
FULL_CHECK_MAX_BYTES = 32 << 20  # Above this, reading every page would delay the start.
CACHE_KIB = 512  # For each connection. The system caches the file too, so more gains little.
_STEPS_BETWEEN_CHECKS = 100_000
# The read at the end opens the journal's files.
JOURNAL_SETTINGS = (
    "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 8388608; PRAGMA user_version;"
)

_CAUSES = {
    sqlite3.SQLITE_BUSY: ("database_locked", "the database is locked by another program"),
    sqlite3.SQLITE_FULL: ("disk_full", "the disk is full"),
    sqlite3.SQLITE_READONLY: ("read_only", "the database or its folder is read-only"),
    sqlite3.SQLITE_CANTOPEN: ("cannot_open", "the database cannot be opened; check its owner"),
    sqlite3.SQLITE_IOERR: ("disk_error", "the disk failed to read or write; is it full?"),
    sqlite3.SQLITE_CORRUPT: ("damaged", "the database is damaged; restore a backup"),
    sqlite3.SQLITE_NOTADB: ("damaged", "the file is damaged or not a database; restore a backup"),
}


# The bot's database less the features' tables, which `built_in.schema` adds.
CORE_SCHEMA = Schema(0x4D424F54, migrations_beside(__file__))


@contextlib.contextmanager
def outside_faults(path: str = "") -> Iterator[None]:
    """Report a fault of the disk or the file as `Unavailable`. Bad SQL stays a bug."""
    try:
        yield
    except sqlite3.Error as error:
        cause = _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
        if cause is None:
            raise
        raise Unavailable(cause[0], f"{path}: {cause[1]}" if path else cause[1]) from error


@contextlib.contextmanager
def transaction(db: sqlite3.Connection, *, writing: bool = True) -> Iterator[None]:
    with outside_faults(), db:
        db.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
        yield


@contextlib.contextmanager
def time_limit(db: sqlite3.Connection, now: Callable[[], float], seconds: float) -> Iterator[None]:
    """Give up the queries inside once they have taken so long together."""
    deadline = now() + seconds
    db.set_progress_handler(lambda: now() > deadline, _STEPS_BETWEEN_CHECKS)
    try:
        yield
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_INTERRUPT:
            raise
        raise Unavailable("timeout", f"a read took over {seconds:.0f} s") from error
    finally:
        db.set_progress_handler(None, 0)


@functools.cache
def _check_library() -> None:
    with contextlib.closing(sqlite3.connect(":memory:")) as db:
        has_fts5 = ("ENABLE_FTS5",) in db.execute("PRAGMA compile_options").fetchall()
    if sqlite3.sqlite_version_info < OLDEST_SQLITE or not has_fts5:
        found = sqlite3.sqlite_version + ("" if has_fts5 else " without FTS5")
        needed = "SQLite {}.{} or later, with FTS5".format(*OLDEST_SQLITE)
        raise Unavailable("old_sqlite", f"the bot needs {needed}; this Python has {found}")


def connect(
    path: str, *, read_only: bool = False, at_rest: bool = False, keep_index: bool = False
) -> sqlite3.Connection:
    """Open an existing database. One thread at a time may use the connection."""
    _check_library()
    escaped = os.path.abspath(path).translate({ord(mark): f"%{ord(mark):x}" for mark in "%?#"})
    with outside_faults(path):
        db = sqlite3.connect(
            f"file://{escaped}?mode={'ro' if read_only else 'rw'}&immutable={int(at_rest)}"
            f"&readonly_shm={int(keep_index)}",
            timeout=LOCK_WAIT_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            uri=True,
        )
        try:
            db.executescript(
                "PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"
                f"PRAGMA temp_store = MEMORY; PRAGMA cache_size = -{CACHE_KIB};"
            )
        except UnicodeDecodeError as error:  # SQLite's own message quotes a damaged definition.
            db.close()
            raise _damaged(path) from error
        except sqlite3.Error:
            db.close()
            raise
    return db


def _damaged(path: str) -> Unavailable:
    return Unavailable("damaged", f"{path}: {_CAUSES[sqlite3.SQLITE_CORRUPT][1]}")


@contextlib.contextmanager
def read_only_view(path: str, *, keep_index: bool = False) -> Iterator[sqlite3.Connection]:
    """Read one snapshot, leaving no trace, with or without the right to write in the folder.

    A database that nobody has open has no journal, and a reader would have to create one. So it
    is read with no lock, and the result is refused if the file has changed meanwhile.
    With `keep_index`, even the journal's index is not written. No writer of this process may
    then overlap it.
    """
    before = _version_at_rest(path)
    try:
        db = connect(path, read_only=True, at_rest=bool(before), keep_index=keep_index)
        with contextlib.closing(db), outside_faults(path):
            db.executescript("BEGIN; SELECT count(*) FROM sqlite_schema;")
            yield db
    finally:
        if before and before != _file_version(path):
            raise Unavailable("database_locked", f"{path} changed while it was read; try again")


def _version_at_rest(path: str) -> tuple[int, int] | None:
    version, real = _file_version(path), os.path.realpath(path)
    return None if any(os.path.exists(real + end) for end in ("-wal", "-journal")) else version


def _file_version(path: str) -> tuple[int, int] | None:
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_mtime_ns, found.st_size


def open_database(path: str, schema: Schema) -> sqlite3.Connection:
    """Create, check and migrate as needed, and return a connection for writing."""
    touch_database(path)
    if not os.access(path, os.W_OK) or not os.access(os.path.dirname(path), os.W_OK):
        raise Unavailable("read_only", f"{path}: this user cannot write it, or its folder")
    version = _checked_version(path, schema) if os.path.getsize(path) else 0
    db = connect(path)
    try:
        with outside_faults(path):
            db.executescript(JOURNAL_SETTINGS)
            if not version:
                migrate(db, schema)
            elif not is_current(db, schema):
                _upgrade(db, path, schema, version)
            db.execute("PRAGMA shrink_memory")  # Migrations fill the cache with pages read once.
    except BaseException:
        db.close()
        raise
    return db


def _checked_version(path: str, schema: Schema) -> int:
    with contextlib.closing(connect(path, read_only=True)) as db, outside_faults(path):
        version = check_version(db, path, schema)
        if os.path.getsize(path) <= FULL_CHECK_MAX_BYTES:
            check_integrity(db, path)
    return version


def check_integrity(db: sqlite3.Connection, path: str, *, thorough: bool = False) -> None:
    """Read every page. A thorough check also compares each index with its table."""
    if db.execute(f"PRAGMA {'integrity' if thorough else 'quick'}_check(1)").fetchone()[0] != "ok":
        raise _damaged(path)


def _upgrade(db: sqlite3.Connection, path: str, schema: Schema, version: int) -> None:
    from mediabot.store import backups

    folder, name = os.path.split(path)
    log.info("backing up %s before its format changes", path)
    now = int(db.execute("SELECT strftime('%s', 'now')").fetchone()[0])
    backup = backups.take(folder, backups.MIGRATION, now, names=[name])
    try:
        migrate(db, schema)
    except sqlite3.Error:
        backups.remove(backup)  # Nothing has changed, and each new attempt would add a copy.
        raise
    log.info("%s is up to date; its format %d is kept in %s", path, version, backup)
