"""`tell` and `remind`: whom a message is for, when it is due, and the confirmation."""

import re
from datetime import UTC, tzinfo

from mediabot.plugin import (
    Call,
    Plural,
    Refusal,
    Series,
    Signature,
    Text,
    UsageError,
    User,
    bare_nick,
    callers_signature,
    first_word,
    log_queries,
    plain,
    signature_of,
    span,
)
from mediabot.services.durations import fold_in_place

from . import dates, zones
from .queries import Reminder
from .schedule import Schedule, open_schedule
from .times import phrases, words
from .times.moments import When
from .times.pieces import piece_at
from .times.repeats import Repeat

NICKS_MAX = 5  # For one message. More are refused.

_ME = ("me", "moi")
_PREPOSITIONS = ("to", "à", "a")
_NICK = re.compile(r"[^\s#&,*?!@:.$]{1,64}")


async def tell(call: Call, mark: str | None, nick: str, text: str) -> None:
    schedule = await open_schedule(call)
    nick, text = await _past_preposition(call, plain(nick), plain(text), ("to", "à"))
    nicks, text = await _nicks(call, nick, text)
    await _leave(call, schedule, nicks, _draft(call, text, None, urgent=bool(mark)))
    word = first_word(text)[0].rstrip(",:")
    if nick.endswith(",") and len(nicks) == 1 and _NICK.fullmatch(word):
        advice = Text(
            'I took "{word}" for the start of the message. If it is a nick, write {nick},{word}.',
            word=word,
            nick=nicks[0],
        )
        call.notice(advice)


async def _past_preposition(
    call: Call, first: str, text: str, certain: tuple[str, ...] = ()
) -> tuple[str, str]:
    """Skip a preposition before the nick, so that `à zoe` reads as `zoe`.

    A preposition in `certain` is always skipped. Any other is skipped only before a known nick.
    """
    if first.lower() not in _PREPOSITIONS or call.network.state.user(first):
        return first, text
    nick, rest = first_word(text)
    is_a_nick = first.lower() in certain or await _is_known(call, _listed(nick)[0])
    return (nick, rest) if is_a_nick else (first, text)


async def _nicks(call: Call, first: str, text: str) -> tuple[list[str], str]:
    """Read `dora,cleo` or `dora, cleo and ben`. In `dora, lunch is here`, lunch is nobody."""
    nicks, last = _listed(first), first
    while not last.endswith(":"):
        joint = re.match("(?:and|et|&) ", text)
        word, rest = first_word(text[joint.end() if joint else 0 :])
        more = _listed(word)
        if not (rest and (joint or last.endswith(",")) and await _is_known(call, more[0])):
            break
        nicks, last, text = nicks + more, word, rest
    distinct = list({call.network.fold(nick): nick for nick in nicks}.values())
    if len(distinct) > NICKS_MAX:
        raise Refusal("One message can be for {most} people at most.", most=NICKS_MAX)
    return distinct, text


def _listed(word: str) -> list[str]:
    return list(map(bare_nick, word.rstrip(",:").split(",")))


async def _is_known(call: Call, nick: str) -> bool:
    """Tell whether a name is a nick seen in this channel or, in private, an account."""
    if not call.origin:
        return call.bot.directory.account_named(nick) is not None
    if (user := call.network.state.user(nick)) and call.origin.channel in user.channels:
        return True
    await call.bot.recorder.catch_up()
    seen = await call.db.read(log_queries.sightings, call.network.name, call.network.fold(nick))
    return any(each.channel_id == call.origin.id for each in seen)


async def remind(call: Call, mark: str | None, nick: str, text: str) -> None:
    schedule, zone, text = await open_schedule(call), await dates.own_zone(call), plain(text)
    if nick.lower() != "to":  # In `remind to call Ann`, a verb follows it.
        nick, text = await _past_preposition(call, plain(nick), text)
    if _is_left_out(call, nick, text):
        nick, text = "me", f"{plain(nick)} {text}"
    nicks, text = await _nicks(call, plain(nick), text)
    due, text = phrases.read(text, call.bot.now(), zone)
    await _leave(call, schedule, nicks, _draft(call, text, due, urgent=bool(mark)))


def _is_left_out(call: Call, nick: str, text: str) -> bool:
    """Tell whether the caller left the nick out, as in `remind in 10m tea`."""
    if call.network.state.user(nick):
        return False
    piece = piece_at(fold_in_place(f"{nick} {text}"), 0)
    is_opening = re.fullmatch("in|dans|at|à|on|to|de|d['’].+|[0-9].*", nick, re.IGNORECASE)
    return bool(is_opening or (piece and not piece.is_weak))


async def repeat(call: Call, day: str | None, time: str, nick: str, text: str) -> None:
    """`remind daily` and `remind weekly`, whose time is on a 24-hour clock."""
    if day and words.weekday(day) is None:
        raise UsageError
    schedule, zone = await open_schedule(call), await dates.own_zone(call)
    time = time.zfill(5) if re.fullmatch("[0-9]:[0-9]{2}", time) else time
    every = zones.DAYS_EN[words.weekday(day) or 0] if day else "day"
    time = "00:00" if time.lower() in {"midnight", "minuit"} else time
    due, rest = phrases.read(f"every {every} at {time}", call.bot.now(), zone)
    if rest:
        raise UsageError
    await _leave(call, schedule, [nick], _draft(call, plain(text), due, urgent=False))


def _draft(call: Call, text: str, due: When | None, *, urgent: bool) -> Reminder:
    if not text:
        raise UsageError
    now, sender = call.bot.now(), callers_signature(call)
    at, is_delay, zone, repeat = due or When(now, True, UTC)
    minute, weekday, rule = repeat.columns() if repeat else (None, None, "")
    return Reminder(
        id=0,
        network=call.network.name,
        channel_id=call.origin.id if call.origin else None,
        text=text,
        urgent=urgent,
        on_time=due is not None,
        created_at=now,
        due_at=at,
        is_delay=is_delay,
        zone=str(zone),
        minute=minute,
        weekday=weekday,
        rule=rule,
        sender=sender,
        target=sender,
        sender_address=call.user.source.partition("!")[2].lower() if call.user else "",
    )


async def _leave(call: Call, schedule: Schedule, nicks: list[str], draft: Reminder) -> None:
    targets = [_target(call, bare_nick(nick), draft) for nick in nicks]
    parts: list[Text] = []
    try:
        for target, client in targets:
            saved = await schedule.save(draft._replace(target=target), client)
            parts.append(_promise(call, saved))
            if call.origin and not client and not await _is_known(call, target.nick):
                parts.append(Text("I have never seen that nick here."))
    finally:  # If a limit stops the rest, those that were saved are still confirmed.
        if parts:
            call.reply(Series(parts))


def _target(call: Call, nick: str, draft: Reminder) -> tuple[Signature, User | None]:
    if nick.lower() not in _ME and call.network.fold(nick) != draft.sender.nick_key:
        return _somebody(call, nick)
    if call.is_relayed:
        raise Refusal("I cannot tell when you are here, since you write through a bridge.")
    if draft.is_plain:
        raise Refusal("Say when, too: in 30m, at 18:00, tomorrow morning, March 19 at 4pm.")
    return _oneself(call), call.user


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


def _promise(call: Call, saved: Reminder) -> Text:
    nick, number = saved.target.nick, saved.id
    due = timing(saved, zones.stored(saved.zone))
    if saved.on_time:
        wait = span(saved.due_at - saved.created_at + 0.5)
        whom = "" if saved.target == saved.sender else Text(" for {nick}", nick=nick)
        return Text(
            "Reminder {number}{for_whom}: {timing}, in {duration}.",
            number=number,
            for_whom=whom,
            timing=due,
            duration=wait,
        )
    sign = Text("next seen here")
    if call.origin is None:
        sign = Text("logged in")
    return Text(
        "I will tell {nick} when {event} (message {number}).", nick=nick, event=sign, number=number
    )


def timing(reminder: Reminder, zone: tzinfo) -> Text | str:
    if reminder.is_plain:
        return ""
    due = zones.describe(reminder.due_at, zone)
    if reminder.minute is None:
        return due
    repeat = Repeat.from_columns(reminder.minute, reminder.weekday, reminder.rule)
    if repeat.months:
        often: Text = Plural("monthly", "every {count} months", count=repeat.months)
    elif repeat.days % 7:
        often = Plural("daily", "every {count} days", count=repeat.days)
    else:
        often = Plural("weekly", "every {count} weeks", count=repeat.days // 7)
    if len(repeat.weekdays) > 1:
        days = Series((zones.SHORT_DAYS[day] for day in repeat.weekdays), " ")
        often = Text("{often} on {days}", often=often, days=days)
    return Text("{often}, next {due}", often=often, due=due)
