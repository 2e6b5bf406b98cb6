"""Looks back over a channel's log: this date in earlier years, and who spoke most of late."""

import re
from datetime import date

from mediabot.plugin import (
    LOG,
    LOG_DAYS,
    Call,
    Chanset,
    Feature,
    Refusal,
    Text,
    Where,
    Word,
    require_whole_history,
)

from . import history, posts, settings

ASKING_SECONDS = 20  # Between one person's requests.
CHECK_SECONDS = 60
_LEAP_YEAR = 2000

ON_THIS_DAY = Chanset("OnThisDay", Text("Allow onthisday."), default=True)

feature = Feature(
    "onthisday",
    Text("this date in earlier years, and reports"),
    chansets=[ON_THIS_DAY, posts.DIGEST, posts.DAILY, posts.WEEKLY],
    settings=[settings.ON_THIS_DAY],
)
feature.every(CHECK_SECONDS)(posts.post_what_is_due)


def _a_day(_: Call, word: str) -> date:
    if form := re.fullmatch(r"(\d\d?)-(\d\d?)", word):
        return date(_LEAP_YEAR, int(form[1]), int(form[2]))
    raise ValueError


@feature.command(
    "onthisday",
    Text("Show what was said here on this date, or another, in earlier years."),
    example="onthisday 12-25",
    args=[Word("MM-DD", _a_day, optional=True)],
    aliases=["otd"],
    where=Where.CHANNEL,
    chanset=ON_THIS_DAY,
)
async def on_this_day(call: Call, day: date | None) -> None:
    room = call.room
    if not room.has(LOG):
        raise Refusal("This channel keeps no log.")
    await require_whole_history(call)
    call.bot.limits.require(("onthisday", call.caller_key), 1, ASKING_SECONDS)
    lines = await history.on_this_day(room, day or history.local_time(room).date())
    await require_whole_history(call)  # The channel may have been closed meanwhile.
    if lines:
        call.page(lines, private=True)
    elif 0 < (days := call.bot.config[LOG_DAYS]) <= 366:
        raise Refusal("I have nothing from that day: the log is kept for {days} days.", days=days)
    else:
        raise Refusal("I have nothing from that day in earlier years.")
