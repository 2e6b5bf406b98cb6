"""The database as the loop sees it: one thread writes, three read, and the loop awaits.

Each query is one transaction. A write is durable when its future succeeds; writes run in order.
If the journal is deleted, its content is saved and a new one is begun. If the database itself is,
its content is saved as a backup, and every write is refused until the next start.
"""

import contextlib
import logging
import os
import sqlite3
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

from mediabot.runtime.errors import Unavailable
from mediabot.runtime.ports import Workers
from mediabot.runtime.tasks import Future
from mediabot.store.files import replace_file, touch_private
from mediabot.store.losses import NOTE_NAME, OpenFiles
from mediabot.store.migration import Schema
from mediabot.store.schema import (
    JOURNAL_SETTINGS,
    connect,
    open_database,
    outside_faults,
    transaction,
)

log = logging.getLogger(__name__)

T = TypeVar("T")
P = ParamSpec("P")

REWRITTEN_MAX_BYTES = 32 << 20  # To rewrite a larger file would hold up every write.
RESCUE_RETRY_SECONDS = 300

_SIZE_IN_USE = (
    "SELECT page_size * (page_count - freelist_count)"
    " FROM pragma_page_size, pragma_page_count, pragma_freelist_count"
)


class _Reader:
    """One thread and its connection, neither of which exists until the first query."""

    def __init__(self, path: str, thread: Workers) -> None:
        self.thread = thread
        self.is_used = False
        self._path = path
        self._db: sqlite3.Connection | None = None

    def run(self, query: Callable[[sqlite3.Connection], T]) -> Future[T]:
        def work() -> T:
            self._db = self._db or connect(self._path, read_only=True)
            with transaction(self._db, writing=False):
                return query(self._db)

        self.is_used = True
        return self.thread.run(work)

    def close(self) -> Future[None]:
        def work() -> None:
            if self._db:
                self._db.close()
            self._db = None

        return self.thread.run(work)


class Database:
    def __init__(self, path: str, workers: Callable[[int], Workers], schema: Schema) -> None:
        self.path = path
        self.fault = ""  # For the operator: why nothing can be saved, once the files are lost.
        self._writing = open_database(path, schema)
        self._files = OpenFiles(path)
        self._note = os.path.join(os.path.dirname(path), NOTE_NAME)
        self._reopening: Future[None] | None = None
        self._rescue_at: float | None = 0  # None: there is nothing more to save.
        self._writer = workers(1)
        self._reader = _Reader(path, workers(1))
        self._scanner = _Reader(path, workers(1))
        self._browser = _Reader(path, workers(1))

    def write(
        self, query: Callable[Concatenate[sqlite3.Connection, P], T], *a: P.args, **k: P.kwargs
    ) -> Future[T]:
        """Run a query that changes data. If it raises, a `Refusal` included, nothing changes."""

        def work() -> T:
            self._require_the_database()
            with transaction(self._writing):
                result = query(self._writing, *a, **k)
            self._require_the_database()
            if self._files.journal_is_lost() and not self._empty_journal():
                raise Unavailable("database_locked", "a reader holds the deleted journal")
            return result

        return self._writer.run(work)

    def read(
        self, query: Callable[Concatenate[sqlite3.Connection, P], T], *a: P.args, **k: P.kwargs
    ) -> Future[T]:
        return self._read(self._reader, lambda db: query(db, *a, **k))

    def scan(
        self, query: Callable[Concatenate[sqlite3.Connection, P], T], *a: P.args, **k: P.kwargs
    ) -> Future[T]:
        """Run a read whose cost grows with the data, where it cannot hold up the quick ones."""
        return self._read(self._scanner, lambda db: query(db, *a, **k))

    def browse(self, query: Callable[[sqlite3.Connection], T]) -> Future[T]:
        """Run a read for the console, where it cannot hold up one for IRC."""
        return self._read(self._browser, query)

    def scrub(self) -> Future[bool]:
        """Get rid of old copies of erased rows, and tell whether the journal could be emptied.

        Rows that move between pages can leave a copy in unused space, which only VACUUM clears.
        """

        def work() -> bool:
            self._require_the_database()
            with outside_faults():
                if self._writing.execute(_SIZE_IN_USE).fetchone()[0] <= REWRITTEN_MAX_BYTES:
                    self._writing.execute("VACUUM")
            return self._empty_journal()

        return self._writer.run(work)

    def has_rows(self, table: str) -> Future[bool]:
        """Tell whether a feature has anything stored, without loading its code to ask."""
        return self.read(lambda db: bool(db.execute(f"SELECT 1 FROM {table}").fetchone()))

    def remove_note_of_loss(self) -> None:
        """Remove the note at start-up, since it describes the previous run's files."""
        with contextlib.suppress(FileNotFoundError):
            os.remove(self._note)

    async def watch(self, now: float) -> None:
        """Look whether the files are still in place, and save what they held if they are not."""
        if await self._writer.run(lambda: self._save_if_lost(now)):
            reopening: Future[None] = Future()
            self._reopening = reopening
            try:
                await self._close_readers()
                await self._writer.run(self._begin_new_journal)
            finally:
                self._reopening = None
                reopening.succeed(None)

    async def close(self, now: float) -> None:
        """Finish what is queued. The writer closes last, and folds the journal into the file."""

        def work() -> None:
            if self._rescue_at:
                self._rescue_at = now
            with contextlib.closing(self._files), contextlib.closing(self._writing):
                self._save_if_lost(now)

        await self._close_readers()
        await self._writer.run(work)

    async def _close_readers(self) -> None:
        for reader in (self._browser, self._scanner, self._reader):
            if reader.is_used:
                await reader.close()

    def _read(self, reader: _Reader, query: Callable[[sqlite3.Connection], T]) -> Future[T]:
        """A read waits while the journal is replaced, since it would keep the old one open."""
        if self._reopening is None:
            return reader.run(query)
        answer: Future[T] = Future()

        def start() -> None:
            read = reader.run(query)
            read.when_done(
                lambda: answer.fail(read.error) if read.error else answer.succeed(read.result())
            )

        self._reopening.when_done(start)
        return answer

    # The methods below run in the writer's thread.

    def _require_the_database(self) -> None:
        if self.fault or self._files.database_is_lost():
            raise Unavailable("database_lost", f"{self.path} was deleted or replaced")

    def _empty_journal(self) -> bool:
        with outside_faults():
            return not self._writing.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

    def _save_if_lost(self, now: float) -> bool:
        """Tell whether a new journal is needed."""
        if not self.fault and not self._files.database_is_lost():
            return self._files.journal_is_lost() and self._empty_journal()
        if self._rescue_at is not None and now >= self._rescue_at:
            self._rescue_at = now + RESCUE_RETRY_SECONDS
            self.fault = f"{self.path} was deleted or replaced, so nothing more is saved"
            try:
                advice = self._rescue(now)
                self._rescue_at = None
            except Unavailable as error:
                advice = f"Keep the bot running while it tries again to save its data: {error}"
            log.error("%s. %s", self.fault, advice)
            # If the note cannot be written, the error is still in the log.
            with contextlib.suppress(Unavailable):
                touch_private(self._note)
                replace_file(self._note, f"{self.fault}. {advice}\n")
        return False

    def _rescue(self, now: float) -> str:
        """Save what can be, and return what the operator should do.

        The journal is left empty, or SQLite would apply it to the file that took the name.
        """
        from mediabot.store import backups

        folder, name = os.path.split(self.path)
        if self._files.is_overwritten():
            with contextlib.suppress(OSError):
                os.truncate(f"{os.path.realpath(self.path)}-wal", 0)
            return "Its data was overwritten: stop the bot, then restore a backup"
        self._empty_journal()
        touch_private(self._note)  # It makes the folder again, if that is gone too.
        path = backups.take(folder, backups.RESCUED, now, names=[name], origin=self._writing)
        return f"Its data is in a backup: stop the bot, then run: mediabot restore {path}"

    def _begin_new_journal(self) -> None:
        if self._files.database_is_lost() or not self._empty_journal():
            return  # The next call of `watch` deals with it.
        self._writing.close()
        try:
            self._writing = connect(self.path)
            with outside_faults(self.path):
                self._writing.executescript(JOURNAL_SETTINGS)
        except Unavailable as error:
            self.fault, self._rescue_at = f"{error}; restart the bot to save again", None
            raise
        self._files.note_journal()
        log.error("the journal of %s was deleted or replaced; its content was saved", self.path)
