"""`warn`, notes and `history`. All that they show is of one channel, and for its staff alone."""

from collections.abc import Iterable

from mediabot.plugin import (
    Call,
    Refusal,
    Text,
    UsageError,
    User,
    Visit,
    a_holder,
    channel_level,
    log_queries,
    pack,
    plain,
    shorten,
    span,
    split_source,
)
from mediabot.services import alerts

from . import queries
from .news import News, identity_of
from .queries import Identity, Record

ERASES_ANY = channel_level(400)
NAMES_MAX = 12  # Nicks, hosts or accounts shown of one person, latest first.


def _member(call: Call, nick: str) -> User | None:
    user = call.network.state.user(nick)
    return user if user and call.room.channel in user.channels else None


async def _identify(call: Call, word: str) -> tuple[Identity, str]:
    """Return who a word stands for on this channel, and their host if it is known."""
    if word.lower().startswith("$a:"):
        holder = a_holder(call, word)
        return Identity(holder.name, services=str(holder.id)), ""
    if not set(word).isdisjoint("!@*?,$"):
        raise UsageError
    user, key = _member(call, word), call.network.fold(word)
    await call.bot.recorder.catch_up()
    for line in () if user else await call.db.read(log_queries.sightings, call.network.name, key):
        if line.channel_id == call.room.id:
            user = User(line.nick, key, line.source)
            user.account = line.services
    return (identity_of(call.room, user), user.host) if user else (Identity(word, key), "")


async def warn(call: Call, nick: str, reason: str) -> None:
    room, user, reason = call.room, _member(call, nick), plain(reason)
    if user is None:
        raise Refusal("{nick} is not in {channel}.", nick=shorten(nick, 40), channel=room.name)
    if user is call.network.state.me:
        raise Refusal("I will not do that to myself.")
    if not call.outranks(user):
        raise Refusal("That would hit {name}, who does not rank below you.", name=user.nick)
    warning = Text("{nick}: a warning from the staff: {reason}", nick=user.nick, reason=reason)
    if call.origin is room:
        Visit(room).say(warning, guard=call.lost_rights)
    else:
        alerts.notify(room, user, Text("[{channel}] {news}", channel=room.name, news=warning))
    alerts.note_order(room, call.author, "warn", [user], reason)
    await call.bot.service(News).store()
    records = await call.db.read(queries.records_of, room.id, identity_of(room, user))
    count = sum(each.action == "warn" for each in records)
    call.notice(Text("Warned {nick}. Warnings on record: {count}.", nick=user.nick, count=count))


async def add_note(call: Call, word: str, text: str) -> None:
    who, _ = await _identify(call, word)
    call.require(call.needs)
    note = Record(call.room.id, int(call.bot.now()), "note", "note", *who, call.author, plain(text))
    number = await call.db.write(queries.add_note, note)
    call.notice(Text("Note {number} on {nick} is saved.", number=number, nick=who.nick))


async def delete_note(call: Call, number: int) -> None:
    only_by = None if call.has(ERASES_ANY) else call.author
    await call.db.write(queries.delete_note, call.room.id, number, only_by)
    call.notice(Text("Note {number} is erased.", number=number))


async def history(call: Call, word: str) -> None:
    room, (who, host) = call.room, await _identify(call, word)
    await call.bot.service(News).store()
    records = await call.db.scan(queries.records_of, room.id, who)
    seen = await call.db.scan(queries.sightings, room.id, who, host)
    if present := _member(call, word):
        seen.insert(0, (present.source, who.services))
    nicks = _some([*(split_source(source)[0] for source, _ in seen), *(r.nick for r in records)])
    hosts = _some(source.partition("!")[2] for source, _ in seen)
    accounts = _some(services for _, services in seen)
    lines = [
        *(Text("Nicks: {names}", names=line) for line in nicks),
        *(Text("Hosts: {names}", names=line) for line in hosts),
        *(Text("Services accounts: {accounts}", accounts=line) for line in accounts),
        *(_describe(call, record) for record in records),
    ]
    nothing = Text("I know nothing of {nick} on {channel}.", nick=who.nick, channel=room.name)
    call.page(lines or [nothing], private=True)


def _some(names: Iterable[str]) -> list[str]:
    return pack(list(dict.fromkeys(filter(None, names)))[:NAMES_MAX])


def _describe(call: Call, record: Record) -> Text:
    """Word a record. It shows the nick, since it may be of somebody else at the same address."""
    is_note = record.origin == "note"
    what = Text("note {number}", number=record.id) if is_note else alerts.action_name(record.action)
    return Text(
        "[{duration} ago] {action} ({nick}) by {author}{reason}",
        duration=span(call.bot.now() - record.at),
        action=what,
        nick=record.nick,
        author=record.author,
        reason=f": {record.text}" if record.text else "",
    )
