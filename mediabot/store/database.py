"""The database as the loop sees it: one thread writes, two read, and the loop awaits.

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

REWRITTEN_MAX_BYTES = 32 << 20  # To rewrite a larger file would hold up every write.

_SIZE_IN_USE = (
    "SELECT page_size * (page_count - freelist_count)"
    " FROM pragma_page_size, pragma_page_count, pragma_freelist_count"
)


class _Reader:
    """One thread and its connection, neither of which exists until the first query."""

    def __init__(self, path: str, thread: Workers) -> None:
        self.thread = thread
        self._path = path
        self._db: sqlite3.Connection | None = None

    def run(self, query: Callable[[sqlite3.Connection], T]) -> Future[T]:
        def work() -> T:
            self._db = self._db or connect(self._path, read_only=True)
            with transaction(self._db, writing=False):
                return query(self._db)

        return self.thread.run(work)

    def close(self) -> Future[None]:
        return self.thread.run(lambda: self._db.close() if self._db else None)


class Database:
    def __init__(
        self, path: str, workers: Callable[[int], Workers], schema: Schema = BOT_SCHEMA
    ) -> None:
        self.path = path
        self._writing = open_database(path, schema)
        self._writer = workers(1)
        self._reader = _Reader(path, workers(1))
        self._scanner = _Reader(path, workers(1))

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
        return self._reader.run(lambda db: query(db, *a, **k))

    def scan(
        self, query: Callable[Concatenate[sqlite3.Connection, P], T], *a: P.args, **k: P.kwargs
    ) -> Future[T]:
        """Run a read whose cost grows with the data, where it cannot hold up the quick ones."""
        return self._scanner.run(lambda db: query(db, *a, **k))

    def scrub(self) -> Future[bool]:
        """Get rid of old copies of erased rows, and tell whether the journal could be emptied.

        Rows that move between pages can leave a copy in unused space, which only VACUUM clears.
        """

        def work() -> bool:
            with outside_faults():
                if self._writing.execute(_SIZE_IN_USE).fetchone()[0] <= REWRITTEN_MAX_BYTES:
                    self._writing.execute("VACUUM")
                return not self._writing.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

        return self._writer.run(work)

    def has_rows(self, table: str) -> Future[bool]:
        """Tell whether a feature has anything stored, without loading its code to ask."""
        return self.read(lambda db: bool(db.execute(f"SELECT 1 FROM {table}").fetchone()))

    async def close(self) -> None:
        """Finish what is queued. The writer closes last, and folds the journal into the file."""
        await self._scanner.close()
        await self._reader.close()
        await self._writer.run(self._writing.close)
