"""The steps that `forgetme` and `purge` share.

One erasure runs at a time, in short steps, and is confirmed only once the bytes are gone.
"""

import contextlib
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Sequence
from sqlite3 import Connection

from mediabot.plugin import (
    Bot,
    Call,
    Condition,
    Future,
    Refusal,
    Subscription,
    Table,
    Text,
    Unavailable,
    any_done,
    sleep,
    within,
)

from . import feature, indexes

log = logging.getLogger("mediabot.privacy")

WAITING_MAX = 8  # Erasures under way or in line. More are refused.
PATIENCE_SECONDS = 3  # After this long, the caller is told that the erasure is still running.
LISTENER_SECONDS = 120  # A listener that takes longer counts as failed.
JOURNAL_TRIES = 6  # Another program's long read, such as a backup, can hold the journal.
JOURNAL_RETRY_SECONDS = 10
CLEANING_PAUSE_SECONDS = 600  # Rows that are erased meanwhile share the next merge.

Counts = list[tuple[Table, int]]


def declared_tables(bot: Bot) -> list[Table]:
    """Return the tables of every feature, the core's first, and of plugins that are off."""
    features = sorted(bot.features.values(), key=lambda each: each is not feature)
    dormant = (each for name, each in bot.dormant.items() if name not in bot.features)
    declared = [*(each.tables for each in features), *(each.tables for each in dormant)]
    return [table for tables in declared for table in tables]


async def count(bot: Bot, chosen: Sequence[tuple[Table, Condition]]) -> Counts:
    """Count the chosen rows of each table that declares a noun to show to users."""

    def query(db: Connection) -> Counts:
        return [
            (table, number)
            for table, (where, values) in chosen
            if table.noun
            for (number,) in db.execute(f"SELECT count(*) FROM {table.name} WHERE {where}", values)
        ]

    await bot.recorder.flush()
    return await bot.db.scan(query)


def inactive_plugins(bot: Bot, event: type) -> list[str]:
    """Name the plugins that may hold data, but are not running to hear this event."""
    names = [name for name, missed in bot.inactive.items() if missed is None or event in missed]
    names += [name for name, dormant in bot.dormant.items() if event in dormant.missed]
    return [name for name in names if name not in bot.features]


async def succeeds(what: str, work: Awaitable[object]) -> bool:
    """Await one part of an erasure, whose failure must not keep the other parts from running."""
    try:
        await work
    except (Unavailable, Refusal) as error:
        log.warning("the data of %s was not erased: %s", what, error)
    except Exception:
        log.exception("bug in erasing the data of %s", what)
    else:
        return True
    return False


async def ask_listeners(
    bot: Bot, event: type, ask: Callable[[Subscription], Awaitable[None]]
) -> list[str]:
    """Await an event's listeners in turn, and name the features whose listener failed.

    `Bus.emit` would neither wait for a listener nor tell of its failure.
    """
    failed = []
    for listener in bot.bus.topics.get(event, ()):
        name = listener.scope.name
        if listener.active:
            if not await succeeds(name, within(bot.loop, LISTENER_SECONDS, ask(listener))):
                failed.append(name)
            await sleep(bot.loop, 0)
    return failed


async def _merge_indexes(bot: Bot, tables: Iterable[Table]) -> None:
    for table in tables:
        if index := table.search_index:
            await bot.db.write(indexes.note_merge_begun, table.name)
            await bot.db.write(indexes.begin_merge, *index)
            while await bot.recorder.in_background(bot.db.write(indexes.merge_some, index.name)):
                pass
            await bot.db.write(indexes.note_merge_ended, table.name)


async def remove_traces(bot: Bot, tables: Iterable[Table]) -> None:
    """Get rid of the copies of erased rows: in memory, in search indexes and in the journal."""
    bot.pages.clear()  # Answers kept for `more` may quote them.
    await _merge_indexes(bot, tables)
    for _ in range(JOURNAL_TRIES):
        if await bot.db.scrub():
            return
        await sleep(bot.loop, JOURNAL_RETRY_SECONDS)
    raise Unavailable("database_locked", "another program is holding the journal")


@contextlib.contextmanager
def telling_if_slow(call: Call) -> Iterator[None]:
    slow = Text("Erasing; I will tell you when it is done.")
    timer = call.bot.scope(feature.name).later(PATIENCE_SECONDS, lambda: call.notice(slow))
    try:
        yield
    finally:
        timer.cancel()


class ErasureQueue:
    def __init__(self, _: Bot) -> None:
        self._waiting: list[Future[None]] = []

    @contextlib.asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        if len(self._waiting) >= WAITING_MAX:
            raise Unavailable("busy")
        own: Future[None] = Future()
        self._waiting.append(own)
        try:
            if len(self._waiting) > 1:
                await any_done([self._waiting[-2]])
            yield
        finally:
            self._waiting.remove(own)
            own.succeed(None)


class IndexCleaner:
    """Takes the words of expired or deleted rows out of the search indexes."""

    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._due: set[str] = set()
        self._running: Future[None] | None = None

    def add(self, table: str) -> None:
        self._due.add(table)
        if self._running is None or self._running.done:
            self._running = self._bot.scope(feature.name).spawn(self._run())

    async def _run(self) -> None:
        while self._due:
            due, self._due = self._due, set()
            if not await succeeds("a search index", self._clean(due)):
                self._due |= due
            await sleep(self._bot.loop, CLEANING_PAUSE_SECONDS)

    async def _clean(self, names: set[str]) -> None:
        tables = [each for each in declared_tables(self._bot) if each.name in names]
        async with self._bot.service(ErasureQueue).turn():
            await _merge_indexes(self._bot, tables)
