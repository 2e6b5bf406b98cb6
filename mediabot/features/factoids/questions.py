"""Recalling, listing and searching factoids. `?keyword` is silent unless the keyword is known."""

from sqlite3 import Connection
from typing import TYPE_CHECKING

from mediabot.plugin import (
    Bot,
    Call,
    IrcCall,
    LazyModule,
    Outcome,
    Rest,
    Text,
    before_you_came,
    events,
    horizon_of,
    pack,
    plain,
    shorten,
)

from .commands import command, unknown

if TYPE_CHECKING:
    from . import keywords, queries
else:
    keywords = LazyModule(".keywords", __package__)
    queries = LazyModule(".queries", __package__)

LISTED_MAX = 500  # Use a mask to reach the others.
MATCHES_MAX = 20  # Listed by a search. Add words to reach the others.
EXCERPT_BYTES = 80
TOP = 10


def _look_up(
    db: Connection, room_id: int, readings: list[tuple[str, str]]
) -> "tuple[queries.Factoid, str] | None":
    found = ((queries.get(db, room_id, keyword), nick) for keyword, nick in readings)
    return next(((factoid, nick) for factoid, nick in found if factoid), None)


async def _recite(call: Call, factoid: "queries.Factoid", nick: str) -> None:
    if (await horizon_of(call)).hides(factoid.learnt_at):
        call.notice(before_you_came().text, private=False)
        return
    reader = call.network.state.user(nick)
    address = f"{reader.nick}: " if reader and call.room.channel in reader.channels else ""
    call.reply(f"{address}{factoid.keyword}: {factoid.value}")
    call.db.write(queries.count_hit, call.room.id, factoid.keyword)  # Not worth an error if lost.


@command(
    "whatis",
    Text("Recall a factoid, for somebody if you add their nick. ?keyword does too."),
    example="whatis rules",
    args=[Rest("keyword")],
)
async def what_is(call: Call, question: str) -> None:
    found = await call.db.read(_look_up, call.room.id, keywords.readings(question))
    if found is None:
        raise unknown(question.strip("?"))
    await _recite(call, *found)


def hear_question(bot: Bot, said: events.Said) -> Outcome:
    if said.is_command or said.from_bot or said.claimed or said.is_action:
        return None
    readings = keywords.readings(said.text) if said.text[1:2].strip(" ?") else []
    call, what_is = IrcCall(said.room.network, said.user, said.room), bot.commands.find("whatis")[0]
    if not (readings and what_is and call.may_use(what_is)):
        return None
    said.claimed = " " not in said.text.strip()  # Several words are more often talk.
    return _answer_if_known(call, readings)


async def _answer_if_known(call: Call, readings: list[tuple[str, str]]) -> None:
    found = await call.db.read(_look_up, call.room.id, readings)
    if found and call.bot.dispatcher.admit(call):
        await _recite(call, *found)


@command(
    "factoid search",
    Text("Find the factoids with all these words in their keyword or their text."),
    example="factoid search kind",
    args=[Rest("words")],
    aliases=["factoids search"],
)
async def search(call: Call, words: str) -> None:
    came_at = (await horizon_of(call)).at
    found = await call.db.read(queries.page, call.room.id, MATCHES_MAX + 1, 0, words, came_at)
    items = [
        f"\x02{each.keyword}\x02 {shorten(plain(each.value), EXCERPT_BYTES)}" for each in found
    ]
    items[MATCHES_MAX:] = ["…"] if items[MATCHES_MAX:] else []
    _list(call, pack(items, " | "))


@command(
    "factoids",
    Text("List the keywords: all, those that match a mask, or the `top`."),
    example="factoids ru*",
    args=[Rest("mask|top", optional=True)],
)
async def list_keywords(call: Call, mask: str | None) -> None:
    came_at = (await horizon_of(call)).at
    if mask and mask.lower() == "top":
        found = await call.db.read(queries.most_asked, call.room.id, TOP, came_at)
        items = [f"{each.keyword} ({each.hits})" for each in found]
    else:
        mask = mask if mask and {"*", "?"} & set(mask) else f"*{mask or ''}*"
        items = await call.db.read(queries.keywords, call.room.id, mask, LISTED_MAX + 1, came_at)
        items[LISTED_MAX:] = ["…"] if items[LISTED_MAX:] else []
    _list(call, pack(items))


def _list(call: Call, lines: list[str]) -> None:
    call.page(lines or [Text("No factoid found.")], private=len(lines) > 1)
