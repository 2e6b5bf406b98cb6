"""The database as the loop sees it: one thread writes, another reads, and the loop awaits.

Each query is one transaction. A write is durable when its future succeeds; writes run in order.
"""

import sqlite3
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from mediabot.runtime.ports import Workers
from mediabot.runtime.tasks import Future
from mediabot.store.schema import (
    BOT_SCHEMA,
    Schema,
    connect,
    open_database,
    outside_faults,
    transaction,
)

T = TypeVar("T")
P = ParamSpec("P")


class Database:
    def __init__(
        self, path: str, workers: Callable[[int], Workers], schema: Schema = BOT_SCHEMA
    ) -> None:
        self.path = path
        self._writing = open_database(path, schema)
        self._reading = connect(path, read_only=True)
        self._writer = workers(1)
        self._reader = workers(1)

    def write(
        self, query: Callable[Concatenate[sqlite3.Connection, P], T], *a: P.args, **k: P.kwargs
    ) -> Future[T]:
        """Run a query that changes data. If it raises, a `Refusal` included, nothing changes."""

        def work() -> T:
            with transaction(self._writing):
                return query(self._writing, *a, **k)

        return self._writer.run(work)

    def read(
        self, query: Callable[Concatenate[sqlite3.Connection, P], T], *a: P.args, **k: P.kwargs
    ) -> Future[T]:
        def work() -> T:
            with transaction(self._reading, writing=False):
                return query(self._reading, *a, **k)

        return self._reader.run(work)

    def empty_journal(self) -> Future[bool]:
        """Fold the journal, which holds old copies of pages, into the file. Tell if that worked."""

        def work() -> bool:
            with outside_faults():
                return not self._writing.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

        return self._writer.run(work)

    def has_rows(self, table: str) -> Future[bool]:
        """Tell whether a feature has anything stored, without loading its code to ask."""
        return self.read(lambda db: bool(db.execute(f"SELECT 1 FROM {table}").fetchone()))

    async def close(self) -> None:
        """Finish what is queued. The writer closes last, and folds the journal into the file."""
        await self._reader.run(self._reading.close)
        await self._writer.run(self._writing.close)
