"""The commands of `members`, as declared."""

from typing import TYPE_CHECKING

from mediabot.plugin import (
    Account,
    Call,
    Choice,
    LazyModule,
    Nick,
    Rest,
    ServicesAccount,
    Text,
    Word,
    a_holder,
    channel_level,
    moderator_level,
)

from .declaration import REASON, channel_command

if TYPE_CHECKING:
    from . import members
else:
    members = LazyModule(".members", __package__)


class _Nicks(Rest):
    audited = True


_NICKS = [_Nicks("nick...", optional=True)]


@channel_command(
    "op",
    Text("Give operator status to members, or else to you."),
    example="op ben",
    args=_NICKS,
    needs=moderator_level(100),
)
def op(call: Call, nicks: str | None) -> None:
    members.op(call, nicks)


@channel_command(
    "deop",
    Text("Take operator status away."),
    example="deop ben",
    args=_NICKS,
    needs=moderator_level(100),
)
def deop(call: Call, nicks: str | None) -> None:
    members.deop(call, nicks)


@channel_command(
    "voice",
    Text("Give voice to members, or else to you."),
    example="voice ben",
    args=_NICKS,
    needs=moderator_level(25),
)
def voice(call: Call, nicks: str | None) -> None:
    members.voice(call, nicks)


@channel_command(
    "devoice",
    Text("Take voice away."),
    example="devoice ben",
    args=_NICKS,
    needs=moderator_level(25),
)
def devoice(call: Call, nicks: str | None) -> None:
    members.devoice(call, nicks)


@channel_command(
    "kick",
    Text("Put a member out of the channel."),
    example="kick ben take a break",
    args=[Word("nick,..."), REASON],
    needs=moderator_level(50),
)
def kick(call: Call, nicks: str, reason: str | None) -> None:
    members.kick(call, nicks, reason)


@channel_command(
    "invite",
    Text("Invite somebody, or yourself."),
    example="invite olga",
    args=[Nick(optional=True)],
    needs=moderator_level(100),
)
def invite(call: Call, nick: str | None) -> None:
    members.invite(call, nick)


@channel_command(
    "topic",
    Text("Set the topic, or show it."),
    example="topic #lab Owls welcome",
    args=[Rest("text", optional=True)],
    needs=moderator_level(50),
)
def topic(call: Call, text: str | None) -> None:
    members.topic(call, text)


@channel_command(
    "modinfo",
    Text(
        "Show or set a member's automode (OP, VOICE, NONE), greeting (text, none) or level. They "
        "apply once logged in. Anything but your own greeting needs level 400."
    ),
    example="modinfo #lab automode ben VOICE",
    args=[
        Choice("automode", "greet", "level"),
        Word("user|$a:account", a_holder),
        Rest("value", max_bytes=300, optional=True).audited_after("(automode|level) .*"),
    ],
    needs=channel_level(1),
)
async def modinfo(
    call: Call, setting: str, holder: Account | ServicesAccount, value: str | None
) -> None:
    await members.modinfo(call, setting, holder, value)
