"""Moderation, as declared. Its code loads when a channel first has a use for it."""

from functools import partial
from typing import TYPE_CHECKING

from mediabot.plugin import (
    Account,
    Bot,
    Call,
    Choice,
    Feature,
    LazyModule,
    Purging,
    Rest,
    Text,
    Where,
    Word,
    an_account,
    channel_level,
    events,
    migrations_beside,
)

from . import protect
from .personal import TABLES
from .settings import SECTIONS

if TYPE_CHECKING:
    from . import (
        bans,
        lifting,
        members,
        moderator,
        pages,
    )
else:
    bans = LazyModule(".bans", __package__)
    lifting = LazyModule(".lifting", __package__)
    members = LazyModule(".members", __package__)
    moderator = LazyModule(".moderator", __package__)
    pages = LazyModule(".pages", __package__)


BAN_LEVEL = 75


feature = Feature(
    "moderation",
    Text("keeping order in a channel"),
    chansets=[protect.PROTECT],
    settings=SECTIONS,
    pages=lambda: pages.PAGES,
    migrations=migrations_beside(__file__),
)
feature.stores(*TABLES)

_command = partial(feature.command, where=Where.CHANNEL)


class _Nicks(Rest):
    audited = True


_NICKS = [_Nicks("nick...", optional=True)]
_REASON = Rest("reason", max_bytes=200, optional=True)
_BAN = [
    Word("nick|mask|$a:account"),
    Word("duration", lambda call, word: bans.a_duration(call, word), optional=True),
    Word("level", lambda call, word: bans.a_level(call, word), optional=True),
    _REASON,
]


@_command(
    "op",
    Text("Give operator status to members, or else to you."),
    example="op ben",
    args=_NICKS,
    needs=channel_level(100),
)
def op(call: Call, nicks: str | None) -> None:
    members.op(call, nicks)


@_command(
    "deop",
    Text("Take operator status away."),
    example="deop ben",
    args=_NICKS,
    needs=channel_level(100),
)
def deop(call: Call, nicks: str | None) -> None:
    members.deop(call, nicks)


@_command(
    "voice",
    Text("Give voice to members, or else to you."),
    example="voice ben",
    args=_NICKS,
    needs=channel_level(25),
)
def voice(call: Call, nicks: str | None) -> None:
    members.voice(call, nicks)


@_command(
    "devoice",
    Text("Take voice away."),
    example="devoice ben",
    args=_NICKS,
    needs=channel_level(25),
)
def devoice(call: Call, nicks: str | None) -> None:
    members.devoice(call, nicks)


@_command(
    "kick",
    Text("Put a member out of the channel."),
    example="kick ben take a break",
    args=[Word("nick"), _REASON],
    needs=channel_level(50),
)
def kick(call: Call, nick: str, reason: str | None) -> None:
    members.kick(call, nick, reason)


@_command(
    "invite",
    Text("Invite somebody, or yourself."),
    example="invite olga",
    args=[Word("nick", optional=True)],
    needs=channel_level(100),
)
def invite(call: Call, nick: str | None) -> None:
    members.invite(call, nick)


@_command(
    "topic",
    Text("Set the topic, or show it."),
    example="topic #lab Owls welcome",
    args=[Rest("text", optional=True)],
    needs=channel_level(50),
)
def topic(call: Call, text: str | None) -> None:
    members.topic(call, text)


@_command(
    "modinfo",
    Text(
        "Show or set a member's automode (OP, VOICE, NONE), greeting (text, none) or level. They "
        "apply once logged in. Anything but your own greeting needs level 400."
    ),
    example="modinfo #lab automode ben VOICE",
    args=[
        Choice("automode", "greet", "level"),
        Word("user", an_account),
        Rest("value", max_bytes=300, optional=True),
    ],
    needs=channel_level(1),
)
async def modinfo(call: Call, setting: str, account: Account, value: str | None) -> None:
    await members.modinfo(call, setting, account, value)


@_command(
    "ban",
    Text(
        "Ban for a time (10m, 2h, 3d, 1w) or for good. Lifting it takes its level: yours by "
        "default."
    ),
    example="ban *!*@spam.example 2h adverts",
    args=_BAN,
    needs=channel_level(BAN_LEVEL),
)
async def ban(
    call: Call, word: str, seconds: int | None, level: int | None, reason: str | None
) -> None:
    await bans.ban(call, word, seconds, level, reason)


@_command(
    "kickban",
    Text("Ban, and kick whoever that hits."),
    example="kickban ben 10m cool off",
    args=_BAN,
    aliases=["kb"],
    needs=channel_level(BAN_LEVEL),
)
async def kickban(
    call: Call, word: str, seconds: int | None, level: int | None, reason: str | None
) -> None:
    await bans.kickban(call, word, seconds, level, reason)


@_command(
    "quiet",
    Text("Let somebody stay but not speak, where the server can. `unban` lifts it."),
    example="quiet ben 30m",
    args=_BAN,
    needs=channel_level(BAN_LEVEL),
)
async def quiet(
    call: Call, word: str, seconds: int | None, level: int | None, reason: str | None
) -> None:
    await bans.quiet(call, word, seconds, level, reason)


@_command(
    "unban",
    Text("Lift a ban or a quiet."),
    example="unban *!*@spam.example",
    args=[Word("id|nick|mask")],
    aliases=["unquiet"],
    needs=channel_level(BAN_LEVEL),
)
async def unban(call: Call, word: str) -> None:
    await lifting.unban(call, word)


@_command("bans", Text("List the bans and quiets in force."), needs=channel_level(BAN_LEVEL))
async def list_bans(call: Call) -> None:
    await bans.list_bans(call)


@feature.on(Purging)
async def before_purge(bot: Bot, event: Purging) -> None:
    await lifting.before_purge(bot, event)


protect.declare(feature)


@feature.on(events.Started)
async def resume_bans(bot: Bot, _: events.Started) -> None:
    if await bot.db.has_rows("ban"):
        moderator.start(bot)


@feature.on(events.DirectoryChanged)
def follow_settings(bot: Bot, _: events.DirectoryChanged) -> None:
    if any(
        each.modes or each.automodes or each.greetings for each in bot.directory.snapshot.channels
    ):
        moderator.start(bot)
