"""Takes lines to Hailo's brains, in small batches and one at a time, so that no command waits.

A line that finds `PENDING_MAX` others waiting is not learned, nor is a batch that cannot be saved.
"""

import logging

from mediabot.plugin import Bot, Future, Person, Room, Subscription, Timer, any_done, events

from . import feature, queries
from .queries import Lesson, Place
from .settings import LINES_PER_MINUTE, MAX_LINES

log = logging.getLogger(__name__)

BATCH_SECONDS = 5
BATCH_LINES = 100  # About 5 ms of writing.
PENDING_MAX = 10_000
STOPPING_LINES = 1000  # Saved at shutdown; a longer backlog would hold it up.


class Learning:
    def __init__(self, bot: Bot) -> None:
        self.erasures = 0  # A reply made before an erasure must not leave after it.
        self.full_until = 0.0  # When the minute ends whose `LINES_PER_MINUTE` are used up.
        self._bot = bot
        self._pending: dict[Room, list[Lesson]] = {}  # The channel that has waited longest first.
        self._minute_ends, self._taken = 0.0, 0
        self._timer = Timer()
        self._writing: Future[None] | None = None
        bot.bus.add(Subscription(events.Stopping, self._write_last, bot.scope(feature.name)))

    @property
    def _waiting(self) -> int:
        return sum(map(len, self._pending.values()))

    def add(self, room: Room, lesson: Lesson) -> None:
        if (now := room.network.heard_at) >= self._minute_ends:
            self._minute_ends, self._taken = now + 60, 0
        self._taken += 1
        if 0 < self._bot.config[LINES_PER_MINUTE] <= self._taken:
            self.full_until = self._minute_ends
        if self._waiting >= PENDING_MAX:
            if self._bot.limits.take("hailo backlog", 1, 60):
                log.warning("lines come faster than Hailo can learn: some are left out")
            return
        self._pending.setdefault(room, []).append(lesson)
        self._write_when_due()

    def hurry(self) -> Future[None] | None:
        """Start on the waiting lines now. Return the end of the batch under way, if any."""
        self._write_next()
        return any_done([self._writing]) if self._writing else None

    async def flush(self) -> None:
        """Wait until the lines heard so far are written, or have failed to be."""
        for _ in range(self._waiting // BATCH_LINES + 2):
            if batch := self.hurry():
                await batch

    async def reset(self, room: Room) -> int:
        self._pending.pop(room, None)
        lines, newest = await self._bot.db.write(queries.extent, room.id)
        while await self._bot.db.write(queries.erase_some, room.id, newest):
            self.erasures += 1
        return lines

    async def forget(self, person: Person) -> None:
        for room, lessons in self._pending.items():
            lessons[:] = [each for each in lessons if not person.owns(room.network.name, *each[:3])]
        place: Place | None = (0, 0)
        while place:
            place = await self._bot.db.write(queries.unlearn_some_of, person, place)
            self.erasures += 1

    async def expire(self, event: events.LogExpired) -> None:
        bot = self._bot
        while await bot.recorder.in_background(bot.db.write(queries.expire_some, *event)):
            pass

    def _write_when_due(self) -> None:
        if self._waiting >= BATCH_LINES:
            self._write_next()
        elif self._pending and not self._timer.pending:
            self._timer = self._bot.loop.call_later(BATCH_SECONDS, self._write_next)

    def _write_next(self) -> None:
        if self._pending and not self._writing:
            self._timer.cancel()
            self._writing = self._write(BATCH_LINES)
            self._writing.when_done(self._written)

    def _written(self) -> None:
        if self._writing and (error := self._writing.error):
            log.warning("Hailo could not learn some lines: %s", error)
        self._writing = None
        self._bot.loop.call_soon(self._write_when_due)

    def _write_last(self, _: events.Stopping) -> None:
        if self._pending:
            self._write(STOPPING_LINES)
            self._pending.clear()

    def _write(self, most: int) -> Future[None]:
        """Take the lines of as few channels as possible: each brain is on pages of its own."""
        batch: dict[int, list[Lesson]] = {}
        while most and self._pending:
            room = next(iter(self._pending))
            lessons = self._pending.pop(room)
            batch[room.id] = lessons[:most]
            if left := lessons[most:]:
                self._pending[room] = left
            most -= len(batch[room.id])
        return self._bot.db.write(
            queries.learn, batch, self._bot.config[MAX_LINES], self._bot.now()
        )
