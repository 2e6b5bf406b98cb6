"""Collects log lines and sightings, and writes them in batches.

While the database cannot be written they wait in memory; past `PENDING_MAX` the oldest are lost.
"""

import contextlib
import logging
from typing import TYPE_CHECKING, TypeVar

from mediabot.core.rooms import Room
from mediabot.irc.state import User
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.loop import Timer
from mediabot.runtime.tasks import Future, any_done, sleep, within
from mediabot.store import log as store
from mediabot.store.log import Kind, Row

if TYPE_CHECKING:
    from mediabot.core.bot import Bot

log = logging.getLogger(__name__)

T = TypeVar("T")

BATCH_SECONDS = 1
BATCH_LINES = 5000  # Smaller batches cost more CPU for each line, and larger ones more memory.
BACKLOG_WAIT_SECONDS = 1  # A disk that hangs must not cost the connection.
PENDING_MAX = 200_000
RETRY_SECONDS = 10
REST_PER_WORK = 0.5  # A long job leaves the writer idle for a third of the time.
REST_MAX_SECONDS = 0.5
PATIENCE_SECONDS = 0.01


class Recorder:
    def __init__(self, bot: "Bot") -> None:
        self._bot = bot
        self._time = bot.loop.clock.time
        self._lines: list[Row] = []
        self._seen: dict[tuple[str, int], Row] = {}
        self._timer = Timer()
        self._writing: Future[None] | None = None
        self._lines_being_written = 0
        self.failing = False
        self._until_batch = BATCH_LINES
        self._long_jobs = 0

    def add(self, room: Room, user: User, kind: int, text: str) -> None:
        """Note what somebody did. With -Log, only the fact and the time are kept, for `seen`."""
        logged, at = room.is_logged, int(self._time())
        text = text if logged else ""
        services = user.account and room.network.fold(user.account)
        row = (room.id, at, kind, user.key, user.source, services, user.login, text)
        if logged and kind != Kind.RENAMED_FROM:
            self._lines.append(row)
        if user.source != user.nick or user.channels:  # Not a server.
            self._seen[user.key, room.id] = row
        self._until_batch -= 1
        if not self._until_batch:
            self._batch_is_full()
        elif self._timer.callback is None:
            self._timer = self._bot.loop.call_later(BATCH_SECONDS, self._write)

    def backlog(self) -> Future[None] | None:
        """Return something to wait for, if a whole batch of lines is still unwritten."""
        held = self._lines_being_written + len(self._lines)
        if self._writing and not self.failing and held >= BATCH_LINES:
            return any_done([self._writing, sleep(self._bot.loop, BACKLOG_WAIT_SECONDS)])
        return None

    async def flush(self) -> None:
        """Before reading the log: wait until all so far is written, or has failed to be."""
        for _ in range(2):  # The batch being written, then the one queued behind it.
            self._write()
            if self._writing:
                await any_done([self._writing])

    async def flush_with_own_lines(self) -> None:
        """Before erasing: the bot's last lines are logged only once the server has taken them."""
        for wait in [network.outbox.wire.in_flight() for network in self._bot.networks.values()]:
            await wait
        await self.flush()

    async def catch_up(self) -> None:
        """Flush before an answer. Behind a long job, the last second's lines may be left out."""
        if self._long_jobs:
            with contextlib.suppress(Unavailable):
                await within(self._bot.loop, PATIENCE_SECONDS, self.flush())
        else:
            await self.flush()

    async def in_background(self, step: Future[T]) -> T:
        """Await one step of a long job on the log, then pause so that other writes can run."""
        loop = self._bot.loop
        started = loop.clock.monotonic()
        self._long_jobs += 1
        try:
            result = await step
            worked = loop.clock.monotonic() - started
            await sleep(loop, min(REST_PER_WORK * worked, REST_MAX_SECONDS))
        finally:
            self._long_jobs -= 1
        return result

    def _batch_is_full(self) -> None:
        self._until_batch = BATCH_LINES
        if (excess := max(len(self._lines), len(self._seen)) - PENDING_MAX) > 0:
            log.warning("the database is not keeping up: %d log lines are lost", excess)
            del self._lines[:-PENDING_MAX]
            self._seen = dict(list(self._seen.items())[-PENDING_MAX:])
        if not self.failing:
            self._write()

    def _write(self) -> None:
        if self._writing or not (self._lines or self._seen):
            return
        self._timer.cancel()
        lines, self._lines, seen, self._seen = self._lines, [], self._seen, {}
        self._lines_being_written = len(lines)
        written = self._writing = self._bot.db.write(store.append, lines, list(seen.values()))

        def settle() -> None:
            self._writing = None
            if written.error:
                if not self.failing:
                    log.warning("cannot write the channel log, and will retry: %s", written.error)
                self._lines, self._seen = lines + self._lines, seen | self._seen
            self.failing = written.error is not None
            self._timer.cancel()
            if len(self._lines) >= BATCH_LINES and not self.failing:
                self._write()
            elif self._lines or self._seen:
                pause = RETRY_SECONDS if self.failing else BATCH_SECONDS
                self._timer = self._bot.loop.call_later(pause, self._write)

        written.when_done(settle)
