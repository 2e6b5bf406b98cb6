"""Listing, cancelling and snoozing reminders.

A reminder is listed only where it was left, or in private to somebody who may read that
channel. One left in private is shown only to a proven login, never to a nick.
"""

import re
from collections.abc import Iterable

from mediabot.plugin import (
    Call,
    Plural,
    Refusal,
    Signature,
    Text,
    callers_signature,
    first_word,
    pack,
    plain,
    shorten,
)
from mediabot.services.durations import fold_in_place

from . import STAFF, dates, zones
from .leaving import timing
from .queries import Reminder
from .schedule import Schedule, open_schedule
from .times import phrases
from .times.moments import check_range
from .times.pieces import piece_at

LISTED_MAX_BYTES = 120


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
        due = call.render_private(timing(each, zone))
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
    """Postpone a reminder.

    A delay is added to the due time of a reminder that still waits, and otherwise to now.
    """
    word, rest = first_word(text := plain(text))
    numbered = rest and re.fullmatch(r"#?[0-9]{1,18}", word) and not _is_amount(text)
    schedule, zone = await open_schedule(call), await dates.own_zone(call)
    due = phrases.read_alone(rest if numbered else text, now := call.bot.now(), zone)
    got = _own(call, schedule.delivered.values(), sent=False)
    if not numbered and not got:
        raise Refusal("I have reminded you of nothing lately.")
    number = int(word.lstrip("#")) if numbered else got[-1].id
    reminder = _numbered([*_own(call, schedule), *got], number)
    if due.is_delay and reminder.minute is None and reminder.due_at > now:
        due = due._replace(at=due.at - now + reminder.due_at, is_delay=reminder.is_delay)
        check_range(due, now)
    later = reminder._replace(due_at=due.at, is_delay=due.is_delay, on_time=True)
    await schedule.save(later, call.user if reminder in got else None)
    moment = zones.describe(due.at, zone)
    call.notice(Text("Reminder {number} is put off to {moment}.", number=number, moment=moment))


def _is_amount(text: str) -> bool:
    """Tell whether the first number starts a time, as in `10 minutes`, and so is not an id."""
    piece = piece_at(fold_in_place(text), 0)
    return piece is not None and piece.end > text.index(" ")


def _own(
    call: Call, reminders: Iterable[Reminder], *, sent: bool = True, received: bool = True
) -> list[Reminder]:
    """Return the reminders from or for the caller that may be shown where they asked."""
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
