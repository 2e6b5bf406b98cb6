"""Tools for a channel's staff, as declared. Their code loads at its first use."""

from functools import partial
from typing import TYPE_CHECKING

from mediabot.plugin import (
    CHANNEL_MANAGER,
    DAY_SECONDS,
    Bot,
    Call,
    Feature,
    Integer,
    LazyModule,
    Nick,
    Rest,
    Text,
    Where,
    Word,
    events,
    migrations_beside,
    moderator_level,
)
from mediabot.services.alerts import STAFF_LEVEL, Acted, author_of

from .personal import TABLES

if TYPE_CHECKING:
    from . import news, pages, people, queries, reports
else:
    news = LazyModule(".news", __package__)
    pages = LazyModule(".pages", __package__)
    people = LazyModule(".people", __package__)
    queries = LazyModule(".queries", __package__)
    reports = LazyModule(".reports", __package__)

STAFF = moderator_level(STAFF_LEVEL)
TEXT_MAX_BYTES = 250

feature = Feature(
    "staff",
    Text("warnings, notes, reports and alerts"),
    pages=lambda: pages.PAGES,
    migrations=migrations_beside(__file__),
)
feature.stores(*TABLES)

_command = partial(feature.command, where=Where.CHANNEL)
_PERSON = Nick("nick|$a:account")


@_command(
    "warn",
    Text("Warn a member, and add that to their history."),
    example="warn ben no adverts here",
    args=[Nick(), Rest("reason", max_bytes=TEXT_MAX_BYTES)],
    needs=STAFF,
)
async def warn(call: Call, nick: str, reason: str) -> None:
    await people.warn(call, nick, reason)


@_command(
    "note",
    Text("Keep a note on somebody, for this channel's staff. Send it in private."),
    example="note #lab ben asked twice about adverts",
    args=[_PERSON, Rest("text", max_bytes=TEXT_MAX_BYTES)],
    needs=STAFF,
)
async def note(call: Call, word: str, text: str) -> None:
    await people.add_note(call, word, text)


@_command(
    "delnote",
    Text("Erase a note. Another's note needs level 400."),
    example="delnote #lab 1",
    args=[Integer("number", 1, 2**31)],
    needs=STAFF,
)
async def delete_note(call: Call, number: int) -> None:
    await people.delete_note(call, number)


@_command(
    "history",
    Text("Show somebody's nicks, hosts, notes and sanctions on a channel."),
    example="history #lab ben",
    args=[_PERSON],
    aliases=["notes"],
    needs=STAFF,
)
async def history(call: Call, word: str) -> None:
    await people.history(call, word)


class _Complaint(Rest):
    screened = False  # It may have to quote what the channel forbids.


@_command(
    "report",
    Text("Tell a channel's staff of a problem. In private, nobody else sees that you did."),
    example="report #lab ben is sending adverts in private",
    args=[_Complaint("text", max_bytes=TEXT_MAX_BYTES)],
)
async def report(call: Call, text: str) -> None:
    await reports.report(call, text)


@_command("alerts", Text("List the recent reports, and what I did by myself."), needs=STAFF)
async def list_alerts(call: Call) -> None:
    await reports.list_alerts(call)


@_command(
    "staffchan",
    Text("Show or choose the channel that hears this one's alerts. It takes the level on both."),
    example="staffchan #lab #other",
    args=[Word("#staff|none", optional=True)],
    needs=CHANNEL_MANAGER,
)
async def staff_channel(call: Call, word: str | None) -> None:
    await reports.staff_channel(call, word)


@feature.on(Acted)
def acted(bot: Bot, event: Acted) -> None:
    bot.service(news.News).add(event)


@feature.on(events.Kicked)
def kicked_by_hand(bot: Bot, event: events.Kicked) -> None:
    room, me = event.room, event.room.network.state.me
    if me not in (event.by, event.user):
        author = author_of(room, event.by)
        acted(bot, Acted(room, author, "kick", [event.user], event.reason, is_order=True))


@feature.every(DAY_SECONDS / 4)
async def expire(bot: Bot) -> None:
    if await bot.db.has_rows("alert") or await bot.db.has_rows("person_record"):
        await bot.db.write(queries.expire, bot.now())
