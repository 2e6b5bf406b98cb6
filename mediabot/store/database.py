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

REWRITTEN_MAX_BYTES = 32 << 20  # To rewrite a larger file would hold up every write.

_SIZE_IN_USE = (
    "SELECT page_size * (page_count - freelist_count)"
    " FROM pragma_page_size, pragma_page_count, pragma_freelist_count"
)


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
        await self._reader.run(self._reading.close)
        await self._writer.run(self._writing.close)
