"""Status, kicks, invitations, the topic and `modinfo`.

Nobody acts against the bot, or against another who ranks as high as they do. The caller's
rights are checked again as each line leaves.
"""

from functools import partial

from mediabot.plugin import (
    Account,
    Call,
    ModeChange,
    Refusal,
    ServicesAccount,
    Text,
    UsageError,
    User,
    bare_nick,
    channel_level,
    channel_queries,
    channel_rank,
    shorten,
)
from mediabot.services import alerts
from mediabot.services.channel_ops import ChannelOps, channel_ops, report_outcome

from . import targets
from .ranks import has_ops, is_callers_own, outranked

NICKS_MAX = 20  # In one command. More are refused.
MANAGES_MEMBERS = channel_level(400)

_AUTOMODES = {"OP": "o", "VOICE": "v", "NONE": ""}


def _ops(call: Call, status: str = "ho") -> ChannelOps:
    """The bot must be in the caller's channel, with one of these statuses if any is given."""
    room, name = call.room, call.room.name
    if room.channel is None:
        raise Refusal("I am not in {channel}.", channel=name)
    if status and not has_ops(room, status):
        raise Refusal("I am not an operator on {channel}.", channel=name)
    return channel_ops(room)


def _member(call: Call, nick: str) -> User:
    user, name = call.network.state.user(nick), call.room.name
    if user is None or call.room.channel not in user.channels:
        nick = shorten(nick, 40)
        raise Refusal("{nick} is not in {channel}.", nick=nick, channel=name)
    return user


def _may_act_against(call: Call, user: User) -> bool:
    return is_callers_own(call, user) or call.outranks(user)


def split_nicks(text: str) -> list[str]:
    """Read `ann,ben` or `ann ben`, with any marks of completion."""
    nicks = list(dict.fromkeys(filter(None, map(bare_nick, text.replace(",", " ").split()))))
    if not nicks:
        raise UsageError
    if len(nicks) > NICKS_MAX:
        raise Refusal("Name up to {most} nicks.", most=NICKS_MAX)
    return nicks


def _lower_member(call: Call, nick: str) -> User:
    user = _member(call, nick)
    if user is call.network.state.me:
        raise Refusal("I will not do that to myself.")
    if not _may_act_against(call, user):
        raise outranked(user.nick)
    return user


def _set_status(adding: bool, letter: str, call: Call, nicks: str | None) -> None:
    ops, names = _ops(call, "o" if letter == "o" else "ho"), split_nicks(nicks or call.nick)
    if not nicks and not call.user:  # Away from IRC, the caller's name is nobody's nick.
        raise UsageError
    users = [(_member if adding else _lower_member)(call, name) for name in names]

    def needed(user: User) -> ModeChange | None:
        channel = call.room.channel
        status = channel.members.get(user) if channel else None
        if status is None or call.lost_rights() or not (adding or _may_act_against(call, user)):
            return None
        undoing = ops.unanswered.find(ModeChange(not adding, letter, user.nick))
        is_due = undoing or (letter in status) != adding
        return ModeChange(adding, letter, user.nick) if is_due else None

    requests = [ops.update_mode((letter, user), partial(needed, user)) for user in users]
    report_outcome(call, requests)
    if not any(map(needed, users)):
        call.notice(Text("That is already so."))


def op(call: Call, nicks: str | None) -> None:
    _set_status(True, "o", call, nicks)


def deop(call: Call, nicks: str | None) -> None:
    _set_status(False, "o", call, nicks)


def voice(call: Call, nicks: str | None) -> None:
    _set_status(True, "v", call, nicks)


def devoice(call: Call, nicks: str | None) -> None:
    _set_status(False, "v", call, nicks)


def kick(call: Call, nicks: str, reason: str | None) -> None:
    ops, state = _ops(call), call.network.state
    if nicks.endswith(",") and reason and all(map(state.user, reason.replace(",", " ").split())):
        nicks, reason = nicks + reason, None  # `kick ann, ben` is a list, with no reason.
    users = [_lower_member(call, nick) for nick in split_nicks(nicks)]
    signed = f"{reason} ({call.author})" if reason else f"({call.author})"

    def guard(user: User) -> str | None:
        return call.lost_rights() if _may_act_against(call, user) else "outranked"

    requests = [ops.kick(user, signed, guard=partial(guard, user)) for user in users]
    report_outcome(call, requests)
    alerts.note_order(call.room, call.author, "kick", users, reason or "")


def _status_if_mode(call: Call, letter: str) -> str:
    channel = call.room.channel
    return "ho" if channel and letter in channel.modes else ""


def invite(call: Call, nick: str | None) -> None:
    if not nick and not call.user:
        raise UsageError
    nick, name = nick or call.nick, call.room.name
    if not targets.is_nick(nick) or "," in nick or len(nick) > 64:
        raise UsageError
    ops, user = _ops(call, _status_if_mode(call, "i")), call.network.state.user(nick)
    if user and call.room.channel in user.channels:
        raise Refusal("{nick} is already in {channel}.", nick=nick, channel=name)
    report_outcome(call, [ops.invite(nick, guard=call.lost_rights)])
    call.notice(Text("Inviting {nick} to {channel}.", nick=nick, channel=name))


def topic(call: Call, text: str | None) -> None:
    ops, channel = _ops(call, "" if text is None else _status_if_mode(call, "t")), call.room.channel
    if text is None:
        call.notice((channel and channel.topic) or Text("No topic is set."))
        return
    if (size := len(text.encode())) > (most := ops.topic_max_bytes):
        raise Refusal(
            "That topic has {size} bytes, and this server keeps {most}.", size=size, most=most
        )
    report_outcome(call, [ops.topic(text, guard=call.lost_rights)])


async def modinfo(
    call: Call, setting: str, account: Account | ServicesAccount, value: str | None
) -> None:
    room, name = call.room, account.name
    if setting == "level":
        _as_command(call, f"add {name} {value}" if value else f"access {name}")
        return
    if value is not None:
        await _set_welcome(call, setting, account, value)
    record = room.registration
    if setting == "automode":
        letter = record.automodes.get(account.id, "")
        shown = next(word for word, each in _AUTOMODES.items() if each == letter)
    else:
        shown = record.greetings.get(account.id, "none")
    call.notice(
        Text(
            "{name} on {channel}, {setting}: {shown}",
            name=name,
            channel=room.name,
            setting=setting,
            shown=shown,
        )
    )


def _as_command(call: Call, line: str) -> None:
    command, rest = call.bot.commands.find(line)
    if command:
        call.bot.dispatcher.invoke(call, command, rest)


async def _set_welcome(
    call: Call, setting: str, account: Account | ServicesAccount, value: str
) -> None:
    room, name = call.room, account.name
    is_own, member = account.id in call.holders, (room.id, account.id)
    if setting == "automode" or not is_own:
        call.require(MANAGES_MEMBERS)
    proof = (account, "") if isinstance(account, Account) else (None, account.id)
    if not is_own and channel_rank(proof[0], room.registration.levels, proof[1]) >= call.rank():
        raise outranked(name)
    if setting == "greet":
        greeting = "" if value.lower() == "none" else value
        saved = await call.change_over(
            account, channel_queries.set_welcome, *member, "greeting", greeting
        )
    elif (letter := _AUTOMODES.get(value.upper())) is None:
        raise Refusal("An automode is OP, VOICE or NONE.")
    else:
        saved = await call.change_over(
            account, channel_queries.set_welcome, *member, "automode", letter
        )
    if not saved:
        add = f"{call.prefix}add {room.name} {name} 1"
        raise Refusal(
            "{name} needs a level on {channel} first: {command}",
            name=name,
            channel=room.name,
            command=add,
        )
