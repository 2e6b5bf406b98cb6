"""Posts the digest and the reports, each once, in the channels that have asked for them."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial

from mediabot.plugin import (
    LOG,
    Asker,
    Bot,
    Chanset,
    Future,
    Lane,
    Room,
    Series,
    Text,
    Visit,
    has_open_history,
)
from mediabot.services.plugins.store import Store

from . import history
from .settings import DIGEST_HOUR, REPORT_DAY, REPORT_HOUR, WEEKDAYS

LATE_HOURS_MAX = 3  # A post is skipped once it is this late, or at midnight.
DIGEST_PARTS = 6  # The total, the quote and the newest years.


def _obstacle(room: Room) -> Text | None:
    if not room.has(LOG):
        return Text("+Log")
    return None if has_open_history(room) else Text("+OpenHistory, since the channel is not public")


DIGEST = Chanset("OnThisDayDigest", Text("Post each day what onthisday finds."), lacks=_obstacle)
DAILY = Chanset("DailyReport", Text("Post each day who spoke most."), lacks=_obstacle)
WEEKLY = Chanset("WeeklyReport", Text("Post each week who spoke most."), lacks=_obstacle)


async def post_what_is_due(bot: Bot) -> None:
    for room in list(bot.rooms()):
        for chanset, due in _due(bot, room):
            store, today = Store(bot, "onthisday", room=room), due.date().isoformat()
            if await store.get(chanset.name) != today and await _post(room, chanset, due):
                await store.put(chanset.name, today)


def _due(bot: Bot, room: Room) -> Iterator[tuple[Chanset, datetime]]:
    for chanset, hour in ((DIGEST, DIGEST_HOUR), (DAILY, REPORT_HOUR), (WEEKLY, REPORT_HOUR)):
        if room.has(chanset) and room.channel and not _obstacle(room):
            now = history.local_time(room)
            is_the_day = chanset is not WEEKLY or WEEKDAYS[now.weekday()] == bot.config[REPORT_DAY]
            if is_the_day and 0 <= now.hour - bot.config[hour] < LATE_HOURS_MAX:
                yield chanset, now.replace(hour=bot.config[hour], minute=0, second=0, microsecond=0)


async def _post(room: Room, chanset: Chanset, due: datetime) -> bool:
    """Make a post, and tell whether it was sent or had nothing to say."""
    visit = Visit(room, chanset)
    if chanset is DIGEST:
        parts = await history.on_this_day(room, due.date())
        post: Text | None = Series(parts[:DIGEST_PARTS], " | ") if parts else None
    else:
        post = await history.report(room, due, 1 if chanset is DAILY else 7)
    if post is None:
        return True
    failure: Future[str | None] = Future()
    # It stays out of the log, where `forgetme` would not find another person's quoted line.
    asker = Asker("onthisday", Lane.DELIVERIES, is_logged=False)
    visit.say(post, guard=partial(_veto, room), done=failure.succeed, asker=asker)
    return await failure is None


def _veto(room: Room) -> str | None:
    return "not_authorized" if _obstacle(room) else None
