"""Polls the feeds that are due, a few at once, for the channels that the bot is in."""

from collections.abc import Callable

from mediabot.plugin import Bot, Future, Response, Scope, Timer, Unavailable, sleep
from mediabot.services.markup import fetch
from mediabot.services.markup.runner import Contents

from . import polls, queries

POLLS_AT_ONCE = 4  # The others wait their turn.
LOOK_AGAIN_SECONDS = 300  # The longest wait between checks, since the wall clock may jump.
AFTER_FAULT_SECONDS = 60  # When the outcome of a poll could not be saved.


class Poller:
    def __init__(self, bot: Bot, scope: Scope, on_news: Callable[[int], None]) -> None:
        self._bot = bot
        self._scope = scope
        self._on_news = on_news
        self._timer = Timer()
        self._polling: set[int] = set()
        self._last_parse: Future[None] | None = None

    def wake(self) -> None:
        """Look at the schedule again: feeds, or the bot's channels, have changed."""
        self._look_in(0)

    def _look_in(self, seconds: float) -> None:
        self._timer.cancel()
        self._timer = self._scope.later(seconds, self._look)

    async def _look(self) -> None:
        self._look_in(LOOK_AGAIN_SECONDS)
        fallback, now = self._timer, self._bot.now()
        schedule = await self._bot.db.read(queries.schedule, now)
        if self._timer is not fallback:  # Another look has been asked for since.
            return
        joined = {room.id for room in self._bot.rooms() if room.channel}
        idle = [
            (due_at, feed_id)
            for due_at, feed_id, channel_id in schedule
            if channel_id in joined and feed_id not in self._polling
        ]
        if idle:
            waits = (due_at - now for due_at, _ in idle if due_at > now)
            self._look_in(min(next(waits, LOOK_AGAIN_SECONDS), LOOK_AGAIN_SECONDS))
        else:
            self._timer.cancel()
        for due_at, feed_id in idle[: POLLS_AT_ONCE - len(self._polling)]:
            if due_at <= now:
                self._polling.add(feed_id)
                self._scope.spawn(self._take_turn(feed_id))

    async def _take_turn(self, feed_id: int) -> None:
        try:
            await self._poll(feed_id)
        except Exception:
            # The feed is still due, so pause before polling it again.
            await sleep(self._bot.loop, AFTER_FAULT_SECONDS)
            raise
        finally:
            self._polling.discard(feed_id)
            self.wake()

    async def _poll(self, feed_id: int) -> None:
        bot = self._bot
        feed = await bot.db.read(queries.by_id, feed_id)
        if feed is None or not feed.enabled:
            return
        headers: polls.Headers = {}
        try:
            conditions = (feed.etag, feed.last_modified)
            response = await fetch.get_feed(bot.world, bot.config, feed.url, *conditions)
            headers, unchanged = response.headers, response.status == 304 and any(conditions)
            contents = None if unchanged else await self._parse(response, feed.encoding)
        except Unavailable as error:
            bot.diagnose("rss", feed=feed_id, outcome=error.reason, failures=feed.failures + 1)
            await bot.db.write(polls.record_failure, feed_id, error.reason, headers, bot.now())
        else:
            if await bot.db.write(polls.record_success, feed_id, contents, headers, bot.now()):
                self._on_news(feed.channel_id)

    async def _parse(self, response: Response, encoding: str) -> Contents:
        """One at a time: several children at once would take the processors from the bot."""
        done: Future[None] = Future()
        before, self._last_parse = self._last_parse, done
        try:
            if before:
                await before
            return await fetch.read_feed(self._bot.world, response, encoding)
        finally:
            done.succeed(None)
