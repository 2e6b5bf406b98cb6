"""Moderation, as declared. Its code loads when a channel first has a use for it."""

from functools import partial

from mediabot.core import events
from mediabot.core.arguments import Choice, Rest, Word, an_account
from mediabot.core.bot import Bot
from mediabot.core.commands import Where
from mediabot.core.feature import Feature
from mediabot.core.personal import Purging
from mediabot.core.rights import channel_level
from mediabot.core.rooms import Chanset, Room
from mediabot.features.moderation.personal import TABLES
from mediabot.i18n import Text
from mediabot.runtime.discovery import Deferred

BAN_LEVEL = 75
PROTECT_ORDER = -50  # After the log, and before anything answers.


def _lacks_status(room: Room) -> Text | None:
    from mediabot.features.moderation.ranks import has_ops

    if has_ops(room):
        return None
    return Text("me to be an operator", "que je sois opérateur")


PROTECT = Chanset(
    "Protect",
    Text("Warn, kick, then ban flooders.", "Avertir, expulser puis bannir les floodeurs."),
    lacks=_lacks_status,
)
feature = Feature(
    "moderation", Text("keeping order in a channel", "modérer un salon"), chansets=[PROTECT]
)
feature.stores(*TABLES)

_code = partial(Deferred, __name__)
_command = partial(feature.command, where=Where.CHANNEL)


class _Nicks(Rest):
    audited = True


_NICKS = [_Nicks("nick...", optional=True)]
_REASON = Rest("reason", max_bytes=200, optional=True)
_BAN = [
    Word("nick|mask|$a:account"),
    Word("duration", _code("bans.a_duration"), optional=True),
    Word("level", _code("bans.a_level"), optional=True),
    _REASON,
]

_command(
    "op",
    Text(
        "Give operator status to members, or else to you.",
        "Donner le statut d'opérateur à des membres (à vous, par défaut).",
    ),
    example="op ben",
    args=_NICKS,
    needs=channel_level(100),
)(_code("members.op"))

_command(
    "deop",
    Text("Take operator status away.", "Retirer le statut d'opérateur."),
    example="deop ben",
    args=_NICKS,
    needs=channel_level(100),
)(_code("members.deop"))

_command(
    "voice",
    Text(
        "Give voice to members, or else to you.",
        "Donner le voice (+v) à des membres (à vous, par défaut).",
    ),
    example="voice ben",
    args=_NICKS,
    needs=channel_level(25),
)(_code("members.voice"))

_command(
    "devoice",
    Text("Take voice away.", "Retirer le voice (+v)."),
    example="devoice ben",
    args=_NICKS,
    needs=channel_level(25),
)(_code("members.devoice"))

_command(
    "kick",
    Text("Put a member out of the channel.", "Expulser un membre du salon."),
    example="kick ben take a break",
    args=[Word("nick"), _REASON],
    needs=channel_level(50),
)(_code("members.kick"))

_command(
    "invite",
    Text("Invite somebody, or yourself.", "Inviter quelqu'un (vous, par défaut)."),
    example="invite olga",
    args=[Word("nick", optional=True)],
    needs=channel_level(100),
)(_code("members.invite"))

_command(
    "topic",
    Text("Set the topic, or show it.", "Changer le sujet, ou l'afficher."),
    example="topic #lab Owls welcome",
    args=[Rest("text", optional=True)],
    needs=channel_level(50),
)(_code("members.topic"))

_command(
    "modinfo",
    Text(
        "Show or set a member's automode (OP, VOICE, NONE), greeting (text, none) or level. They "
        "apply once logged in. Anything but your own greeting needs level 400.",
        "Afficher ou régler l'automode (OP, VOICE, NONE), l'accueil (texte, none) ou le niveau "
        "d'un membre, valables une fois connecté. Hors votre accueil, il faut le niveau 400.",
    ),
    example="modinfo #lab automode ben VOICE",
    args=[
        Choice("automode", "greet", "level"),
        Word("user", an_account),
        Rest("value", max_bytes=300, optional=True),
    ],
    needs=channel_level(1),
)(_code("members.modinfo"))

_command(
    "ban",
    Text(
        "Ban for a time (10m, 2h, 3d, 1w) or for good. Lifting it takes its level: "
        "yours by default.",
        "Bannir un temps (10m, 2h, 3j, 1w) ou pour de bon. Pour lever le ban, il faut son niveau : "
        "le vôtre par défaut.",
    ),
    example="ban *!*@spam.example 2h adverts",
    args=_BAN,
    needs=channel_level(BAN_LEVEL),
)(_code("bans.ban"))

_command(
    "kickban",
    Text("Ban, and kick whoever that hits.", "Bannir, et expulser ceux que cela vise."),
    example="kickban ben 10m cool off",
    args=_BAN,
    aliases=["kb"],
    needs=channel_level(BAN_LEVEL),
)(_code("bans.kickban"))

_command(
    "quiet",
    Text(
        "Let somebody stay but not speak, where the server can. `unban` lifts it.",
        "Faire taire sans expulser, si le serveur le permet. `unban` y met fin.",
    ),
    example="quiet ben 30m",
    args=_BAN,
    needs=channel_level(BAN_LEVEL),
)(_code("bans.quiet"))

_command(
    "unban",
    Text("Lift a ban or a quiet.", "Lever un ban ou un silence."),
    example="unban *!*@spam.example",
    args=[Word("id|nick|mask")],
    aliases=["unquiet"],
    needs=channel_level(BAN_LEVEL),
)(_code("lifting.unban"))

_command(
    "bans",
    Text("List the bans and quiets in force.", "Lister les bans et silences en vigueur."),
    needs=channel_level(BAN_LEVEL),
)(_code("bans.list_bans"))

feature.on(Purging)(_code("lifting.before_purge"))

_on_protected = partial(feature.on, chanset=PROTECT, order=PROTECT_ORDER)
_on_protected(events.Said)(_code("protect.said"))
_on_protected(events.Noticed)(_code("protect.spoke"))
_on_protected(events.Unheeded)(_code("protect.spoke"))
_on_protected(events.Joined)(_code("protect.joined"))
_protect_renamed = _code("protect.renamed")
_protect_quit = _code("protect.quit_")
_start_moderator = _code("moderator.start")


@feature.on(events.Renamed, order=PROTECT_ORDER)
def renamed(bot: Bot, event: events.Renamed) -> None:
    for room in event.rooms:
        if room.has(PROTECT):
            _protect_renamed(bot, room, event.user)


@feature.on(events.Quit)
def quit_(bot: Bot, event: events.Quit) -> None:
    for room in event.rooms:
        if room.has(PROTECT):
            _protect_quit(bot, room, event)


@feature.on(events.Started)
async def resume_bans(bot: Bot, _: events.Started) -> None:
    if await bot.db.has_rows("ban"):
        _start_moderator(bot)


@feature.on(events.DirectoryChanged)
def follow_settings(bot: Bot, _: events.DirectoryChanged) -> None:
    if any(
        each.modes or each.automodes or each.greetings for each in bot.directory.snapshot.channels
    ):
        _start_moderator(bot)
