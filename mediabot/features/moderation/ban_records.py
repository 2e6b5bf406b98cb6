"""The bot's bans. A change takes effect at once, and is written to the database afterwards.

A timed ban ends by the wall clock, which may be wrong. So each ban also has a deadline on the
monotonic clock, which does not run while the bot is stopped. An ended ban's record is kept until
that deadline, and the ban is in force again if the wall clock is corrected backwards.
"""

import math
from collections.abc import Mapping

from mediabot.plugin import Bot, Future, Unavailable, any_done, back_off, sleep

from . import feature, queries, unsaved
from .declaration import unsaved_bans_path
from .queries import ENDED, Ban

PATIENCE_SECONDS = 1  # A caller waits this long for the database, and is then told of the delay.
RETRY_SECONDS = (1, 30)  # The first pause after a failed write, and the longest.


class BanRecords:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._scope = bot.scope(feature.name)
        self._clock = bot.loop.clock
        self._by_room: dict[int, dict[int, Ban]] = {}  # Then by the ban's id, oldest first.
        self._deadlines: dict[int, float] = {}
        self._last_id: int | None = None  # None until they are loaded.
        self._unsaved: dict[int, Ban | None] = {}  # None stands for a deletion.
        self._saving: Future[None] | None = None
        self._file = unsaved_bans_path(bot)

    @property
    def is_loaded(self) -> bool:
        return self._last_id is not None

    async def load(self) -> None:
        """Nothing may be added before this has succeeded. Readers do not wait for a lock."""
        if self._last_id is not None:
            return
        rows, last_id = await self._bot.db.read(queries.load)
        if self._last_id is None:
            changes = unsaved.read(self._file)
            self._last_id = max([last_id, *changes])
            for ban in filter(None, ({each.id: each for each in rows} | changes).values()):
                self._by_room.setdefault(ban.channel_id, {})[ban.id] = ban
                if ban.seconds_left is not None:
                    self._deadlines[ban.id] = self._clock.monotonic() + ban.seconds_left
            for change in changes.items():
                self._save_later(*change)

    def of_room(self, room_id: int) -> Mapping[int, Ban]:
        return self._by_room.get(room_id, {})

    def in_force(self, room_id: int) -> list[Ban]:
        now = self._bot.now()
        return [ban for ban in self.of_room(room_id).values() if ban.in_force(now)]

    def find(self, like: Ban) -> Ban | None:
        """Return the ban, in force or not, that this one would replace."""
        held = self.of_room(like.channel_id).values()
        return next(
            (ban for ban in held if (ban.kind, ban.target) == (like.kind, like.target)), None
        )

    def seconds_left(self, ban: Ban) -> float:
        """Return the time to the ban's end by whichever clock gets there first."""
        by_wall = math.inf if ban.ends_at is None else ban.ends_at - self._bot.now()
        return min(by_wall, -self.overdue(ban))

    def overdue(self, ban: Ban) -> float:
        """Return the seconds since the ban's monotonic deadline. It is negative before then."""
        return self._clock.monotonic() - self._deadlines.get(ban.id, math.inf)

    def add(self, ban: Ban) -> Ban:
        """Record a ban, which gets the next number unless it has one."""
        if not ban.id:
            self._last_id = (self._last_id or 0) + 1
            ban = ban._replace(id=self._last_id)
        self._deadlines.pop(ban.id, None)
        if ban.ends_at is not None:
            self._deadlines[ban.id] = self._clock.monotonic() + ban.ends_at - self._bot.now()
        return self.update(ban)

    def update(self, ban: Ban) -> Ban:
        self._by_room.setdefault(ban.channel_id, {})[ban.id] = ban
        self._save_later(ban.id, ban)
        return ban

    def end(self, ban: Ban) -> Ban:
        self._deadlines[ban.id] = self._clock.monotonic()
        return self.update(ban._replace(ends_at=ENDED))

    def delete(self, ban: Ban) -> None:
        del self._by_room[ban.channel_id][ban.id]
        self._deadlines.pop(ban.id, None)
        self._save_later(ban.id, None)

    def forget_room(self, room_id: int) -> None:
        for ban_id in self._by_room.pop(room_id, ()):
            self._deadlines.pop(ban_id, None)
            self._unsaved.pop(ban_id, None)

    async def saved(self) -> bool:
        """Wait a moment for the changes so far to be durable, and tell whether they are."""
        if self._saving and not self._saving.done:
            await any_done([self._saving, sleep(self._bot.loop, PATIENCE_SECONDS)])
        return not self._unsaved

    def save_before_stopping(self) -> None:
        """Save, with the time left on each ban, from which the next run sets its deadlines."""
        for held in self._by_room.values():
            self._unsaved |= {key: ban for key, ban in held.items() if key in self._deadlines}
        if self._unsaved:
            self._write(self._unsaved)

    def _save_later(self, ban_id: int, ban: Ban | None) -> None:
        self._unsaved[ban_id] = ban
        if self._saving is None or self._saving.done:
            self._saving = self._scope.spawn(self._save())

    async def _save(self) -> None:
        failures = 0
        while batch := dict(self._unsaved):
            try:
                await self._write(batch)
            except Unavailable as error:
                self._bot.diagnose("moderation", action="store_bans", reason=error.reason)
                await sleep(self._bot.loop, back_off(failures, *RETRY_SECONDS))
                failures += 1
            else:
                newer = self._unsaved.items() - batch.items()
                self._unsaved, failures = dict(newer), 0
        unsaved.remove(self._file)  # A purge may have dropped all that was waiting.

    def _write(self, batch: Mapping[int, Ban | None]) -> Future[None]:
        def stamped(ban: Ban) -> Ban:
            is_timed = ban.id in self._deadlines
            left = max(0, math.ceil(-self.overdue(ban))) if is_timed else None
            return ban._replace(seconds_left=left)

        def follow_with_file() -> None:
            if written.error:
                unsaved.write(self._file, changes)
            else:
                unsaved.remove(self._file)

        changes = {key: ban and stamped(ban) for key, ban in batch.items()}
        deleted = [key for key, ban in changes.items() if not ban]
        written = self._bot.db.write(queries.save, list(filter(None, changes.values())), deleted)
        written.when_done(follow_with_file)
        return written
