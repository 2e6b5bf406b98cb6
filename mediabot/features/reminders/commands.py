"""`tell`, `remind` and their subcommands.

A reminder is listed only where it was left, or in private to somebody who may read that
channel. One left in private is shown only to a proven login, never to a nick.
"""

import re
from collections.abc import Iterable
from datetime import tzinfo

from mediabot.plugin import (
    Call,
    Plural,
    Refusal,
    Signature,
    Text,
    UsageError,
    User,
    callers_signature,
    first_word,
    log_queries,
    pack,
    plain,
    shorten,
    signature_of,
    span,
)

from . import STAFF, dates, when, zones
from .queries import Reminder
from .schedule import Schedule
from .when import When

LISTED_MAX_BYTES = 120

_ME = ("me", "moi")
_NICK = re.compile(r"[^\s#&,*?!@:.$]{1,64}")
# In a message, "friday is fine" and "in 2019 we met" are only words.
_TIMED_MESSAGE = re.compile(
    r"(?:in|dans) [0-9]+(?:[a-z]| (?:sec|min|hour|heure|day|jour|week|semaine))"
    r"|(?:at|à) [0-9]+(?:[:h]|[ap]m)|(?:tomorrow|demain) (?!is |est )",
    re.IGNORECASE,
)
_TIME_FOR_NICK = re.compile(r"in|dans|at|à|on|tomorrow|demain|today|[0-9].*", re.IGNORECASE)


async def tell(call: Call, mark: str | None, nick: str, text: str) -> None:
    schedule, text, due = await open_schedule(call), plain(text), None
    if _TIMED_MESSAGE.match(text):
        zone = await dates.own_zone(call)
        due, text = when.leading(text, call.bot.now(), zone)
    await _leave(call, schedule, nick, _draft(call, text, due, urgent=bool(mark), on_time=False))


async def remind(call: Call, mark: str | None, nick: str, text: str) -> None:
    if _TIME_FOR_NICK.fullmatch(nick) and not call.network.state.user(nick):
        nick, text = "me", f"{nick} {text}"
    schedule, zone = await open_schedule(call), await dates.own_zone(call)
    due, text = when.leading(plain(text), call.bot.now(), zone)
    if due is None:
        due, text = when.trailing(text, call.bot.now(), zone)
    await _leave(
        call, schedule, nick, _draft(call, text, due, urgent=bool(mark), on_time=bool(due))
    )


async def daily(call: Call, time: str, nick: str, text: str) -> None:
    await weekly(call, None, time, nick, text)


async def weekly(call: Call, day: str | None, time: str, nick: str, text: str) -> None:
    (minute, rest), weekday = when.clock(time), when.weekday(day or "")
    if minute is None or rest or (day and weekday is None):
        raise UsageError
    schedule, zone = await open_schedule(call), await dates.own_zone(call)
    first = When(when.next_time(call.bot.now(), zone, minute, weekday), False, zone)
    draft = _draft(call, plain(text), first, urgent=False, on_time=True)
    await _leave(call, schedule, nick, draft._replace(minute=minute, weekday=weekday))


async def list_sent(call: Call) -> None:
    await _list(call, sent=True)


async def list_received(call: Call) -> None:
    await _list(call, sent=False)


async def _list(call: Call, *, sent: bool) -> None:
    schedule, zone = await open_schedule(call), await dates.own_zone(call)
    own = _own(call, schedule, sent=sent, received=not sent)
    places = {each.channel_id for each in own}
    call.quoted = [room for room in call.network.rooms.values() if room.id in places]
    lines = []
    for each in sorted(own, key=lambda each: each.due_at):
        room = call.bot.room(each.channel_id) if each.channel_id and not call.origin else None
        who = f"→ {each.target.nick}" if sent else f"← {each.sender.nick}"
        due = call.render_private(_timing(each, zone))
        head = " ".join(
            filter(None, [str(each.id), who, room.name if room else "", due and f"({due})"])
        )
        lines.append(f"{head}: {shorten(each.text, LISTED_MAX_BYTES)}")
    nothing = Text("Nothing is waiting.")
    call.page(pack(lines, " | ") or [nothing], private=True)


async def cancel(call: Call, number: int | None) -> None:
    schedule = await open_schedule(call)
    if number is None:
        chosen = _own(call, schedule, sent=True, received=False)
    else:
        room = call.origin if call.has(STAFF) else None
        policed = (each for each in schedule if room and each.channel_id == room.id)
        chosen = [_numbered([*_own(call, schedule), *policed], number)]
    await cancel_these(call, chosen)


async def cancel_these(call: Call, chosen: list[Reminder]) -> None:
    await call.bot.service(Schedule).cancel([each.id for each in chosen])
    count = Plural("{count} reminder", "{count} reminders", count=len(chosen))
    call.notice(Text("Cancelled {reminders}.", reminders=count))


async def snooze(call: Call, text: str) -> None:
    """A waiting one is put off from when it was due; any other, from now."""
    word, rest = first_word(text := plain(text))
    numbered = re.fullmatch(r"#?[0-9]{1,18}", word) and when.delay(text)[1]
    seconds, left = when.delay(rest if numbered else text)
    if not seconds or left:
        raise when.not_understood(rest if numbered and rest else text)
    schedule, zone = await open_schedule(call), await dates.own_zone(call)
    got = _own(call, schedule.delivered.values(), sent=False)
    if not numbered and not got:
        raise Refusal("I have reminded you of nothing lately.")
    number = int(word.lstrip("#")) if numbered else got[-1].id
    reminder, now = _numbered([*_own(call, schedule), *got], number), call.bot.now()
    start = max(now, reminder.due_at) if reminder.minute is None else now
    due = When(start + seconds, reminder.is_delay or start == now, zone)
    when.check_range(due, now)
    later = reminder._replace(due_at=due.at, is_delay=due.is_delay, on_time=True)
    await schedule.save(later, call.user if reminder in got else None)
    moment = zones.describe(due.at, zone)
    call.notice(Text("Reminder {number} is put off to {moment}.", number=number, moment=moment))


async def open_schedule(call: Call) -> Schedule:
    return await call.bot.service(Schedule).opened()


def _draft(call: Call, text: str, due: When | None, *, urgent: bool, on_time: bool) -> Reminder:
    if not text:
        raise UsageError
    now, sender = call.bot.now(), callers_signature(call)
    at, is_delay, zone = due or (now, True, "UTC")
    return Reminder(
        id=0,
        network=call.network.name,
        channel_id=call.origin.id if call.origin else None,
        text=text,
        urgent=urgent,
        on_time=on_time,
        created_at=now,
        due_at=at,
        is_delay=is_delay,
        zone=str(zone),
        minute=None,
        weekday=None,
        sender=sender,
        target=sender,
        sender_address=call.user.source.partition("!")[2].lower() if call.user else "",
    )


async def _leave(call: Call, schedule: Schedule, nick: str, draft: Reminder) -> None:
    nick, room = plain(nick).rstrip(",:"), call.origin
    for_self = nick.lower() in _ME or call.network.fold(nick) == draft.sender.nick_key
    if for_self and draft.is_plain:
        raise when.missing()
    target, client = (_oneself(call), call.user) if for_self else _somebody(call, nick)
    saved = await schedule.save(draft._replace(target=target), client)
    parts = [_promise(call, saved, for_self)]
    if room and not client:
        await call.bot.recorder.catch_up()
        sightings = await call.db.read(log_queries.sightings, call.network.name, target.nick_key)
        if not any(each.channel_id == room.id for each in sightings):
            parts.append(Text("I have never seen that nick here."))
    call.reply(" ".join(map(call.render, parts)))


def _oneself(call: Call) -> Signature:
    party = callers_signature(call)
    if not call.origin and not party.is_proven:
        raise Refusal("A private reminder needs a login, to me or to services.")
    return party


def _somebody(call: Call, nick: str) -> tuple[Signature, User | None]:
    network = call.network
    if not _NICK.fullmatch(nick):
        raise UsageError
    if call.origin is None:
        if account := call.bot.directory.account_named(nick):
            return Signature(account.name, network.fold(account.name), "", account.id), None
        raise Refusal(
            "In private, a message is for an account, and none is called {nick}. For a nick, ask "
            "in a channel.",
            nick=nick,
        )
    user = network.state.user(nick)
    if user is network.state.me:
        raise Refusal("I am right here.")
    if user and call.origin.channel in user.channels:
        return signature_of(network, user), user
    return Signature(nick, network.fold(nick)), None


def _promise(call: Call, saved: Reminder, for_self: bool) -> Text:
    nick, number = saved.target.nick, saved.id
    timing = _timing(saved, zones.stored(saved.zone))
    if saved.on_time:
        wait = span(saved.due_at - saved.created_at + 0.5)
        whom = "" if for_self else Text(" for {nick}", nick=nick)
        return Text(
            "Reminder {number}{for_whom}: {timing}, in {duration}.",
            number=number,
            for_whom=whom,
            timing=timing,
            duration=wait,
        )
    sign = Text("next seen here")
    if call.origin is None:
        sign = Text("logged in")
    after = "" if saved.is_plain else Text(" after {timing}", timing=timing)
    return Text(
        "I will tell {nick} when {event}{after} (message {number}).",
        nick=nick,
        event=sign,
        after=after,
        number=number,
    )


def _timing(reminder: Reminder, zone: tzinfo) -> Text | str:
    if reminder.is_plain:
        return ""
    due = zones.describe(reminder.due_at, zone)
    if reminder.minute is None:
        return due
    if reminder.weekday is None:
        return Text("daily, next {due}", due=due)
    return Text("weekly, next {due}", due=due)


def _own(
    call: Call, reminders: Iterable[Reminder], *, sent: bool = True, received: bool = True
) -> list[Reminder]:
    """Return those from or for the caller that may be shown where they asked."""
    caller = callers_signature(call)
    readable = {room.id for room in call.network.rooms.values() if call.may_read(room)}
    places = {call.origin.id} if call.origin else {None, *readable}

    def is_caller(party: Signature, reminder: Reminder) -> bool:
        if party.is_proven:
            return reminder.proves(party, call.network.name, caller)
        return party.nick_key == caller.nick_key and reminder.channel_id is not None

    return [
        each
        for each in reminders
        if each.channel_id in places
        and ((sent and is_caller(each.sender, each)) or (received and is_caller(each.target, each)))
    ]


def _numbered(reminders: list[Reminder], number: int) -> Reminder:
    for reminder in reminders:
        if reminder.id == number:
            return reminder
    raise Refusal(
        "You have no reminder {number} here. If you set it while logged in, log in again.",
        number=number,
    )
