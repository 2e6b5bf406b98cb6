"""The quote commands. A quote belongs to its channel, and only records who submitted it."""

import time
from functools import partial
from typing import TYPE_CHECKING

from mediabot.plugin import (
    LOG,
    LOGIN_OR_LEVEL,
    Call,
    Integer,
    LazyModule,
    LineKind,
    Nick,
    Plural,
    Refusal,
    Rest,
    Text,
    Where,
    Word,
    before_you_came,
    callers_signature,
    channel_level,
    events,
    group_usage,
    horizon_of,
    lazy_pattern,
    log_queries,
    one_line,
    pack,
    plain,
    require_whole_history,
    shorten,
    starts_command,
)

from .declaration import feature

if TYPE_CHECKING:
    from . import queries
else:
    queries = LazyModule(".queries", __package__)

QUOTE_MAX_BYTES = 512
MATCHES_MAX = 40  # Listed by a search. Add words to reach older ones.
EXCERPT_BYTES = 110
TOP = 5
GRABBED_AMONG = 50  # A nick's latest lines.
DELETES_ANY = channel_level(100)

_NUMBER = lazy_pattern(r"#?([0-9]{1,12})")


def a_number(call: Call, word: str) -> int:
    if found := _NUMBER.fullmatch(word):
        return int(found[1])
    raise ValueError


def _none_yet(call: Call) -> Text:
    add = f"{call.prefix}q add"
    return Text("No quotes here yet. Save one with {command} <text>", command=add)


_command = partial(feature.command, where=Where.HERE)
_ID = Word("id", a_number)


@_command(
    "q add",
    Text("Save a quote. Separate its lines with |."),
    example="q add <ben> it works on my machine | <ann> then we ship your machine",
    args=[Rest("text", max_bytes=QUOTE_MAX_BYTES)],
    aliases=["q a", "quote add"],
    stores=True,
)
async def add(call: Call, text: str) -> None:
    if not plain(text):
        raise Refusal("That quote has no words.")
    by, now = callers_signature(call), call.bot.now()
    number = await call.db.write(queries.add, call.room.id, one_line(text), by, now)
    call.reply(Text("Quote {number} saved.", number=number))


@_command(
    "grab",
    Text("Save somebody's last line as a quote, or their last with these words."),
    example="grab ben",
    args=[Nick(), Rest("words", optional=True)],
    aliases=["q grab", "quote grab"],
    chanset=LOG,
    stores=True,
)
async def grab(call: Call, nick: str, words: str | None) -> None:
    await call.bot.recorder.catch_up()
    found = await call.db.scan(
        log_queries.search,
        call.room.id,
        GRABBED_AMONG,
        words=words or "",
        nick_key=call.network.fold(nick),
        first_id=(await horizon_of(call)).first_id,
    )
    line = next((each for each in found if not starts_command(each.text, call.room.prefix)), None)
    if line is None:
        raise Refusal("I have no such line of {nick} here.", nick=shorten(nick, 64))
    speaker = f"* {line.nick}" if line.kind == LineKind.ACTION else f"<{line.nick}>"
    text = shorten(f"{speaker} {one_line(line.text)}", QUOTE_MAX_BYTES)
    by, now = callers_signature(call), call.bot.now()
    number = await call.db.write(queries.add, call.room.id, text, by, now)
    excerpt = shorten(plain(text), EXCERPT_BYTES)
    call.reply(Text("Quote {number} saved: {text}", number=number, text=excerpt))


async def _read(call: Call, number: int) -> "queries.Quote":
    if found := await call.db.read(queries.get, call.room.id, number):
        return found
    raise Refusal("There is no quote {number} here.", number=number)


@_command(
    "q del",
    Text("Delete a quote that you added, or any with level 100."),
    example="q del 1",
    args=[_ID],
    aliases=["q d", "quote del"],
    needs=LOGIN_OR_LEVEL,
    stores=True,
)
async def delete(call: Call, number: int) -> None:
    found = await _read(call, number)
    if not found.by.shares_proof(callers_signature(call)):
        call.require(DELETES_ANY)
        call.bot.dispatcher.audit(call, "q del", str(number))
    await call.db.write(queries.remove, call.room.id, number)
    call.bot.bus.emit(events.RowsErased("quote"))
    call.reply(Text("Quote {number} deleted.", number=number))


def _show(call: Call, found: "queries.Quote") -> None:
    call.reply(f"[{found.number}] {found.text}")
    call.db.write(queries.count_hit, call.room.id, found.number)  # Not worth an error if lost.


@_command(
    "q view",
    Text("Show a quote."),
    example="q view 1",
    args=[_ID],
    aliases=["q v", "quote view"],
)
async def view(call: Call, number: int) -> None:
    found = await _read(call, number)
    if (await horizon_of(call)).hides(found.added_at):
        raise before_you_came()
    _show(call, found)


@_command("q", Text("Show a quote by its number."), example="q 1", args=[Rest("id", optional=True)])
async def by_number(call: Call, text: str | None) -> None:
    if text and _NUMBER.fullmatch(text):
        await view(call, a_number(call, text))
    else:
        call.notice(group_usage(call, "q"), private=False)


@_command("q random", Text("Show a quote at random."), aliases=["q r", "quote random"])
async def at_random(call: Call, nick: str = "") -> None:
    place, came_at = call.bot.world.random.random(), (await horizon_of(call)).at
    if found := await call.db.read(
        queries.pick, call.room.id, place, call.network.fold(nick), came_at
    ):
        _show(call, found)
    elif came_at:
        call.reply(Text("No such quote since you came."))
    elif nick:
        nick, advice = shorten(plain(nick), 40), f"{call.prefix}q search"
        call.reply(
            Text("No quote was added by {nick}. Try {command} {nick}", nick=nick, command=advice)
        )
    else:
        call.reply(_none_yet(call))


@_command(
    "quote",
    Text("Show a quote: any, one that a nick added, or one by its number."),
    example="quote ben",
    args=[Nick("nick|id", optional=True)],
)
async def quote(call: Call, word: str | None) -> None:
    if word and _NUMBER.fullmatch(word):
        await view(call, a_number(call, word))
    else:
        await at_random(call, word or "")


def _excerpt(found: "queries.Quote") -> str:
    return f"[{found.number}] {shorten(plain(found.text), EXCERPT_BYTES)}"


@_command(
    "q search",
    Text("Find the quotes with all these words."),
    example="q search machine",
    args=[Rest("words")],
    aliases=["q s", "quote search"],
)
async def search(call: Call, words: str) -> None:
    found = await call.db.read(queries.page, call.room.id, MATCHES_MAX + 1, words=words)
    horizon = await horizon_of(call)
    found = [each for each in found if not horizon.hides(each.added_at)]
    if not found:
        call.reply(Text("No quote has those words."))
        return
    newest, others = found[0], ", ".join(str(each.number) for each in found[1:MATCHES_MAX])
    others += ", …" if found[MATCHES_MAX:] else ""
    call.reply(f"[{newest.number}] {newest.text}")
    if others:
        call.reply(Text("Other matches: {others}", others=others))


@_command("q stats", Text("Count the quotes, and who added them."), aliases=["quote stats"])
async def statistics(call: Call) -> None:
    await require_whole_history(call)
    summary = await call.db.read(queries.summarise, call.room.id, TOP)
    if summary is None:
        call.reply(_none_yet(call))
        return
    total = Plural("{count} quote", "{count} quotes", count=summary.total)
    first, last = (
        time.strftime("%Y-%m-%d", time.gmtime(at))
        for at in sorted([summary.first_at, summary.last_at])
    )
    parts = [Text("{quotes}, from {first} to {last}.", quotes=total, first=first, last=last)]
    if names := ", ".join(f"{nick} ({given})" for nick, given in summary.submitters):
        parts.append(Text("Most added by {names}.", names=names))
    call.reply(" ".join(map(call.render, parts)))


@_command(
    "topquote",
    Text("List the quotes shown most."),
    args=[Integer("n", 1, 10, optional=True)],
    aliases=["halloffame"],
)
async def top(call: Call, count: int | None) -> None:
    came_at = (await horizon_of(call)).at
    found = await call.db.read(queries.most_seen, call.room.id, count or TOP, came_at)
    lines = pack((f"{_excerpt(each)} (×{each.hits})" for each in found), " ")
    call.page(lines or [Text("No quote has been shown yet.")])
