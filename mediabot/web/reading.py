"""Reads a database that another process owns, whether it is running or not, and writes nothing."""

import os
import sqlite3
import threading
from collections.abc import Callable
from typing import TypeVar

from mediabot.runtime.errors import Unavailable
from mediabot.runtime.loop import Clock
from mediabot.store.migration import Schema, check_version, is_current
from mediabot.store.schema import read_only_view

T = TypeVar("T")
Query = Callable[[sqlite3.Connection], T]

ATTEMPTS_MAX = 4  # The owner may be opening or closing the file. After these, the read fails.
PAUSE_SECONDS = 0.02
QUERY_SECONDS = 5  # A longer read is given up.
_STEPS_BETWEEN_CHECKS = 100_000
_PASSING = frozenset({"database_locked", "cannot_open", "read_only", "disk_error", "empty"})


def read(path: str, schema: Schema, clock: Clock, query: Query[T]) -> T:
    """Run a query, which may be run again, in one transaction. No file yet is `missing`."""
    try:
        os.stat(path)
    except OSError as error:
        reason = "missing" if isinstance(error, FileNotFoundError) else "denied"
        raise Unavailable(reason, f"cannot read {path}: {error.strerror}") from error
    deadline = clock.monotonic() + QUERY_SECONDS

    def late() -> bool:
        return clock.monotonic() > deadline

    for attempt in range(1, ATTEMPTS_MAX):
        try:
            return _read_once(path, schema, late, query)
        except Unavailable as error:
            if error.reason not in _PASSING or late():
                raise
        threading.Event().wait(attempt * PAUSE_SECONDS)
    return _read_once(path, schema, late, query)


def _read_once(path: str, schema: Schema, late: Callable[[], bool], query: Query[T]) -> T:
    try:
        with read_only_view(path, keep_index=True) as db:
            db.set_progress_handler(late, _STEPS_BETWEEN_CHECKS)
            version = check_version(db, path, schema)
            if not is_current(db, schema):
                detail = f"{path} has an older format: start the bot once to bring it up to date"
                raise Unavailable("too_old" if version else "empty", detail)
            return query(db)
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_INTERRUPT:
            raise
        raise Unavailable("timeout", f"{path}: a read took over {QUERY_SECONDS} s") from error
