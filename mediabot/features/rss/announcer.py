"""Empties each channel's queue of items, one line at a time and within its limit.

An item whose line is dropped before any of it has left goes back to the queue.
"""

from mediabot.core.bot import Bot
from mediabot.core.rooms import Room, Visit
from mediabot.features.rss.wording import announcement
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.tasks import Future, Scope, any_done, sleep
from mediabot.store import feed_queue

LINE_GAP_SECONDS = 2
LOOK_AGAIN_SECONDS = 300  # At the longest, while a limit holds an item back.
AFTER_FAULT_SECONDS = 60


class Announcer:
    def __init__(self, bot: Bot, scope: Scope) -> None:
        self._bot = bot
        self._scope = scope
        # One for each channel being served. It rings when the queue or its rules have changed.
        self._bells: dict[int, Future[None]] = {}

    def wake(self, channel_id: int) -> None:
        if bell := self._bells.get(channel_id):
            bell.succeed(None)
        elif room := self._bot.room(channel_id):
            self._scope.spawn(self._serve(room))

    async def _serve(self, room: Room) -> None:
        try:
            while True:
                bell = self._bells[room.id] = Future()
                try:
                    wait = await self._step(room, bell)
                except Unavailable as error:
                    self._bot.diagnose("rss", channel=room.id, outcome=error.reason)
                    wait = AFTER_FAULT_SECONDS
                if wait is None and not bell.done:
                    return
                alarm = sleep(self._bot.loop, min(wait or 0, LOOK_AGAIN_SECONDS))
                await any_done([bell, alarm])
                alarm.cancel()
        finally:
            del self._bells[room.id]

    async def _step(self, room: Room, bell: Future[None]) -> float | None:
        """Announce one item if possible. Return how long to wait, or None if nothing is left."""
        bot = self._bot
        pace, visit = await bot.db.read(feed_queue.pace, room.id), Visit(room)
        if not pace.waiting or visit.veto():
            return None
        if wait := pace.wait(bot.now()):
            return wait
        if news := await bot.db.write(feed_queue.take, room.id, bot.now()):
            await self._say(visit, news, bell)
            await sleep(bot.loop, LINE_GAP_SECONDS)
        return 0

    def _say(self, visit: Visit, news: feed_queue.News, bell: Future[None]) -> Future[None]:
        """Finish once the line has left, or the item is back in the queue."""
        left = False
        finished: Future[None] = Future()

        def guard() -> str | None:
            nonlocal left
            left = left or not bell.done
            return None if left else "feeds_changed"

        def done(_: str | None) -> None:  # Not in the task, which a shutdown cancels first.
            if left:
                finished.succeed(None)
            else:
                written = self._bot.db.write(feed_queue.put_back, visit.room.id, news)
                written.when_done(lambda: finished.succeed(None))

        line = announcement(news.feed_name, news.title, news.link)
        visit.say(line, action=True, guard=guard, done=done)
        return finished
