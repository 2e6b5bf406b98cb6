"""The commands that set, lift and list bans, as declared."""

from typing import TYPE_CHECKING

from mediabot.plugin import Call, LazyModule, Nick, Text, Word, moderator_level

from .declaration import BAN_LEVEL, REASON, channel_command

if TYPE_CHECKING:
    from . import bans, lifting, terms
else:
    bans = LazyModule(".bans", __package__)
    terms = LazyModule(".terms", __package__)
    lifting = LazyModule(".lifting", __package__)

_BAN = [
    Word("nick|mask|$a:account"),  # A comma after a nick may begin a list.
    Word("duration", lambda call, word: terms.a_duration(call, word), optional=True),
    Word("level", lambda call, word: terms.a_level(call, word), optional=True),
    REASON,
]


@channel_command(
    "ban",
    Text(
        "Ban for a time (10m, 2h, 3d, 1w) or for good. Lifting it takes its level: 75 by default."
    ),
    example="ban *!*@spam.example 2h adverts",
    args=_BAN,
    needs=moderator_level(BAN_LEVEL),
)
async def ban(
    call: Call, word: str, seconds: int | None, level: int | None, reason: str | None
) -> None:
    await bans.ban(call, word, seconds, level, reason)


@channel_command(
    "kickban",
    Text("Ban, and kick whoever that hits."),
    example="kickban ben 10m cool off",
    args=_BAN,
    aliases=["kb"],
    needs=moderator_level(BAN_LEVEL),
)
async def kickban(
    call: Call, word: str, seconds: int | None, level: int | None, reason: str | None
) -> None:
    await bans.kickban(call, word, seconds, level, reason)


@channel_command(
    "quiet",
    Text("Let somebody stay but not speak, where the server can. `unban` lifts it."),
    example="quiet ben 30m",
    args=_BAN,
    needs=moderator_level(BAN_LEVEL),
)
async def quiet(
    call: Call, word: str, seconds: int | None, level: int | None, reason: str | None
) -> None:
    await bans.quiet(call, word, seconds, level, reason)


@channel_command(
    "unban",
    Text("Lift a ban or a quiet."),
    example="unban *!*@spam.example",
    args=[Nick("id|nick|mask")],
    aliases=["unquiet"],
    needs=moderator_level(BAN_LEVEL),
)
async def unban(call: Call, word: str) -> None:
    await lifting.unban(call, word)


@channel_command(
    "bans", Text("List the bans and quiets in force."), needs=moderator_level(BAN_LEVEL)
)
async def list_bans(call: Call) -> None:
    await bans.list_bans(call)
