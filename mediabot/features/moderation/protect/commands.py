"""`lockdown`, `mode` and `recover`."""

from mediabot.plugin import (
    DAY_SECONDS,
    Call,
    Channel,
    ModeChange,
    Refusal,
    Room,
    Text,
    User,
    format_modes,
    parse_duration,
    read_modes,
    shorten,
    span,
)
from mediabot.services import chanserv
from mediabot.services.alerts import name_some
from mediabot.services.channel_ops import channel_ops, report_outcome

from ..ranks import has_ops, is_operator, outranked
from . import PROTECT, lock, takeovers, watch
from .journal import set_status
from .roster import address_of
from .rules import NEWCOMER_SECONDS, Rules

LOCKDOWN_SECONDS = 600
LOCKDOWN_MAX_SECONDS = DAY_SECONDS


def _operated_channel(call: Call) -> Channel:
    room = call.room
    if room.channel is None:
        raise Refusal("I am not in {channel}.", channel=room.name)
    if not has_ops(room, "o"):
        raise Refusal("I am not an operator on {channel}.", channel=room.name)
    return room.channel


def _read_duration(word: str) -> int:
    try:
        seconds = parse_duration(f"{word}m" if word.isdecimal() else word)
    except ValueError:
        seconds = 0
    if not 0 < seconds <= LOCKDOWN_MAX_SECONDS:
        raise Refusal("Give a duration of up to a day, such as 90s, 10m or 2h, or else off.")
    return seconds


async def lockdown(call: Call, word: str | None) -> None:
    room, held = call.room, lock.of(call.room)
    if word and word.lower() == "off":
        if not held.is_on:
            raise Refusal("I have not locked {channel}.", channel=room.name)
        held.end()
        done = Text("{channel} is open again.", channel=room.name)
        later = Text("I will open {channel} as soon as I am an operator there.", channel=room.name)
        call.notice(done if has_ops(room, "o") else later)
        return
    seconds = _read_duration(word) if word else LOCKDOWN_SECONDS
    _operated_channel(call)
    seen = watch.of(room)
    if not room.has(PROTECT):
        await seen.roster.load_history()
    recently = call.bot.service(Rules).of(room)[NEWCOMER_SECONDS].most
    held.begin(seconds)
    held.close_door(to_everybody=False)
    held.mute(seen.defence.speakers(call.bot.loop.clock.monotonic() - recently), everybody=False)
    call.notice(
        Text("{channel} is locked for {duration}.", channel=room.name, duration=span(seconds))
    )


def mode(call: Call, text: str | None) -> None:
    room, isupport = call.room, call.network.state.isupport
    if not text:
        modes = room.channel.modes if room.channel else _operated_channel(call).modes
        shown = format_modes(ModeChange(True, *each) for each in sorted(modes.items()))
        call.notice(f"{room.name}: {' '.join(shown) or '+'}")
        return
    channel, ops, changes = _operated_channel(call), channel_ops(room), read_modes(isupport, text)
    words = room.registration.modes.split()
    for kept in isupport.parse_modes(words) if words else ():
        if any(each.letter == kept.letter and each != kept for each in changes):
            raise Refusal(
                "I keep {modes} here. Change that first, with: chanset chanmode",
                modes=room.registration.modes,
            )
    requests = []
    for change in changes:
        lock.of(room).cede(change.letter)
        if change.letter == "k":
            requests += ops.key(change.argument if change.adding else "")
        elif channel.modes.get(change.letter) != (change.argument if change.adding else None):
            requests.append(ops.mode(change, guard=call.lost_rights))
    report_outcome(call, requests)
    if not requests:
        call.notice(Text("That is already so."))


def recover(call: Call, nick: str | None) -> None:
    room, judge = call.room, takeovers.of(call.room)
    if not has_ops(room, "o") and _ask_services(room):
        raise Refusal(
            "I am asking services for my place on {channel} back. Then try again.",
            channel=room.name,
        )
    channel = _operated_channel(call)
    authors = {address_of(_rogue_named(call, nick))} if nick else judge.suspects()
    present = [user for user in channel.members if address_of(user) in authors]
    authors -= {address_of(user) for user in present if not call.outranks(user)}
    rogues = [user.nick for user in present if address_of(user) in authors]
    has_deeds, requests = judge.knows_deeds_of(authors), judge.recover(authors)
    if not (has_deeds or requests):
        call.notice(Text("I have seen nothing to undo on {channel}.", channel=room.name))
        return
    if call.user and call.user in channel.members and not is_operator(room, call.user):
        requests.append(set_status(room, call.user, "o", True))
    report_outcome(call, requests)
    who = name_some(rogues or sorted(authors))
    call.notice(Text("I am undoing what {nicks} did on {channel}.", nicks=who, channel=room.name))


def _ask_services(room: Room) -> bool:
    chanserv.reset(room)
    if room.channel:
        return chanserv.ask(room, "OP")
    return chanserv.ask(room, "UNBAN") | chanserv.ask(room, "INVITE")


def _rogue_named(call: Call, nick: str) -> User:
    user = call.network.state.user(nick)
    if user is None or call.room.channel not in user.channels:
        raise Refusal("{nick} is not in {channel}.", nick=shorten(nick, 40), channel=call.room.name)
    if user is call.network.state.me:
        raise Refusal("I will not do that to myself.")
    if not call.outranks(user):
        raise outranked(user.nick)
    return user
