"""Opens a database and brings it up to date.

Migrations are numbered SQL files, applied in one transaction. A file that is damaged,
newer than this program or somebody else's is refused before anything is written to it.
"""

import contextlib
import os
import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from mediabot.runtime.errors import Unavailable
from mediabot.store.files import touch_private

LOCK_WAIT_SECONDS = 5
FULL_CHECK_MAX_BYTES = 32 << 20  # Above this, reading every page would delay the start.
CACHE_KIB = 1024

_CAUSES = {
    sqlite3.SQLITE_BUSY: ("database_locked", "the database is locked by another program"),
    sqlite3.SQLITE_FULL: ("disk_full", "the disk is full"),
    sqlite3.SQLITE_READONLY: ("read_only", "the database or its folder is read-only"),
    sqlite3.SQLITE_CANTOPEN: ("cannot_open", "the database cannot be opened; check its owner"),
    sqlite3.SQLITE_IOERR: ("disk_error", "the disk failed to read or write; is it full?"),
    sqlite3.SQLITE_CORRUPT: ("damaged", "the database is damaged; restore a backup"),
    sqlite3.SQLITE_NOTADB: ("damaged", "the file is damaged or not a database; restore a backup"),
}


class Schema(NamedTuple):
    application_id: int  # Marks the file as this kind of database.
    folder: str  # Of its `NNN_name.sql` files.

    def migrations(self) -> dict[int, str]:
        names = sorted(name for name in os.listdir(self.folder) if name.endswith(".sql"))
        return {int(name.partition("_")[0]): os.path.join(self.folder, name) for name in names}


BOT_SCHEMA = Schema(0x4D424F54, os.path.join(os.path.dirname(__file__), "migrations"))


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


def connect(path: str, *, read_only: bool = False) -> sqlite3.Connection:
    """Open an existing database. One thread at a time may use the connection."""
    escaped = os.path.abspath(path).translate({ord(mark): f"%{ord(mark):x}" for mark in "%?#"})
    with outside_faults(path):
        db = sqlite3.connect(
            f"file://{escaped}?mode={'ro' if read_only else 'rw'}",
            LOCK_WAIT_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            uri=True,
        )
        try:
            db.executescript(
                "PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"
                f"PRAGMA temp_store = MEMORY; PRAGMA cache_size = -{CACHE_KIB};"
            )
        except sqlite3.Error:
            db.close()
            raise
    return db


def open_database(path: str, schema: Schema = BOT_SCHEMA) -> sqlite3.Connection:
    """Create, check and migrate as needed, and return a connection for writing."""
    touch_private(path)
    with contextlib.closing(connect(path, read_only=True)) as db, outside_faults(path):
        version = check_version(db, path, schema)
        if os.path.getsize(path) <= FULL_CHECK_MAX_BYTES:
            check_integrity(db, path)
    db = connect(path)
    try:
        with outside_faults(path):
            db.executescript("PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 8388608;")
            _migrate(db, schema, version)
    except BaseException:
        db.close()
        raise
    return db


def check_version(db: sqlite3.Connection, path: str, schema: Schema = BOT_SCHEMA) -> int:
    """Return the file's format version, if it is one that this program can read."""
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    owner = db.execute("PRAGMA application_id").fetchone()[0]
    if owner != schema.application_id and db.execute("SELECT 1 FROM sqlite_schema").fetchone():
        raise Unavailable("foreign", f"{path} is another program's database")
    if version > (newest := max(schema.migrations())):
        raise Unavailable(
            "too_new",
            f"{path} has format {version}, from a newer Mediabot; this one reads up to {newest}",
        )
    return version


def check_integrity(db: sqlite3.Connection, path: str) -> None:
    if db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
        raise Unavailable("damaged", f"{path}: {_CAUSES[sqlite3.SQLITE_CORRUPT][1]}")


def _migrate(db: sqlite3.Connection, schema: Schema, version: int) -> None:
    script = ""
    for number, path in schema.migrations().items():
        if number > version:
            with open(path, encoding="utf-8") as file:
                script += f"{file.read()}\nPRAGMA user_version = {number};\n"
    if script:
        with db:
            mark = f"PRAGMA application_id = {schema.application_id};"
            db.executescript(f"BEGIN IMMEDIATE; {script} {mark}")
