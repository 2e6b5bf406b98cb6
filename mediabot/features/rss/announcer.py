"""Empties each channel's queue of items, one line at a time and within its limit."""

from functools import partial

from mediabot.plugin import Bot, Future, Promise, Room, Scope, Unavailable, Visit, any_done, sleep

from . import feed_queue
from .wording import announcement

LINE_GAP_SECONDS = 2
LOOK_AGAIN_SECONDS = 300  # The longest wait between checks, while a limit holds an item back.
AFTER_FAULT_SECONDS = 60


class Announcer:
    def __init__(self, bot: Bot, scope: Scope) -> None:
        self._bot = bot
        self._scope = scope
        # By channel id: a future that completes when that channel's queue or limit changes.
        self._changed: dict[int, Future[None]] = {}

    def wake(self, channel_id: int) -> None:
        if changed := self._changed.get(channel_id):
            changed.succeed(None)
        elif room := self._bot.room(channel_id):
            self._scope.spawn(self._serve(room))

    async def _serve(self, room: Room) -> None:
        try:
            while True:
                changed = self._changed[room.id] = Future()
                try:
                    wait = await self._step(room, changed)
                except Unavailable as error:
                    self._bot.diagnose("rss", channel=room.id, outcome=error.reason)
                    wait = AFTER_FAULT_SECONDS
                if wait is None and not changed.done:
                    return
                alarm = sleep(self._bot.loop, min(wait or 0, LOOK_AGAIN_SECONDS))
                await any_done([changed, alarm])
                alarm.cancel()
        finally:
            del self._changed[room.id]

    async def _step(self, room: Room, changed: Future[None]) -> float | None:
        """Announce one item if possible. Return how long to wait, or None if nothing is left."""
        bot = self._bot
        pace, news = await bot.db.read(feed_queue.upcoming, room.id)
        if news is None or Visit(room).veto():
            return None
        if wait := pace.wait(bot.now()):
            return wait
        promise = Promise(f"feed item {news.token}", partial(feed_queue.strike_off, news))
        if await bot.deliveries.send(
            promise,
            room,
            lambda: [announcement(news, room.language)],
            guard=lambda: "feeds_changed" if changed.done else None,
            action=True,
        ):
            await sleep(bot.loop, LINE_GAP_SECONDS)
        return 0
