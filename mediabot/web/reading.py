"""Reads a database that another process owns, whether it is running or not, and writes nothing."""

import os
import sqlite3
import threading
from collections.abc import Callable
from typing import TypeVar

from mediabot.runtime.errors import Unavailable
from mediabot.runtime.loop import Clock
from mediabot.store.migration import Schema, check_version, is_current
from mediabot.store.schema import read_only_view, time_limit

T = TypeVar("T")
Query = Callable[[sqlite3.Connection], T]

ATTEMPTS_MAX = 4  # The owner may be opening or closing the file. After these, the read fails.
PAUSE_SECONDS = 0.02
QUERY_SECONDS = 5  # A longer read is given up.
_PASSING = frozenset({"database_locked", "cannot_open", "read_only", "disk_error", "empty"})


def read(path: str, schema: Schema, clock: Clock, query: Query[T]) -> T:
    """Run a query, which may be run again, in one transaction. No file yet is `missing`."""
    try:
        os.stat(path)
    except OSError as error:
        reason = "missing" if isinstance(error, FileNotFoundError) else "denied"
        raise Unavailable(reason, f"cannot read {path}: {error.strerror}") from error
    deadline = clock.monotonic() + QUERY_SECONDS
    for attempt in range(1, ATTEMPTS_MAX):
        try:
            return _read_once(path, schema, clock, query)
        except Unavailable as error:
            if error.reason not in _PASSING or clock.monotonic() > deadline:
                raise
        threading.Event().wait(attempt * PAUSE_SECONDS)
    return _read_once(path, schema, clock, query)


def _read_once(path: str, schema: Schema, clock: Clock, query: Query[T]) -> T:
    with (
        read_only_view(path, keep_index=True) as db,
        time_limit(db, clock.monotonic, QUERY_SECONDS),
    ):
        version = check_version(db, path, schema)
        if not is_current(db, schema):
            detail = f"{path} has an older format: start the bot once to bring it up to date"
            raise Unavailable("too_old" if version else "empty", detail)
        return query(db)
