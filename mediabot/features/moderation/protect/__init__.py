"""+Protect and the commands that guard a channel, as declared. The code loads at its first use.

`rules` holds every threshold, and `reports` hears of every automatic action. `watch` follows one
channel: it passes each person to `floods`, and strangers together to `waves`, which may call for
the `lock`. `takeovers` judges operators, and undoes what the `journal` has recorded.
"""

from functools import partial
from typing import TYPE_CHECKING

from mediabot.plugin import (
    CHANNEL_MANAGER,
    Bot,
    Call,
    Chanset,
    Feature,
    LazyModule,
    Nick,
    Rest,
    Room,
    Stage,
    Text,
    Where,
    Word,
    events,
    lazy_pattern,
    moderator_level,
)
from mediabot.services.enforcement import EnforcerWanted

if TYPE_CHECKING:
    from .. import ranks
    from . import commands, filtering, lock, takeovers, tuning, watch
else:
    ranks = LazyModule("..ranks", __package__)
    commands = LazyModule(".commands", __package__)
    filtering = LazyModule(".filtering", __package__)
    lock = LazyModule(".lock", __package__)
    takeovers = LazyModule(".takeovers", __package__)
    tuning = LazyModule(".tuning", __package__)
    watch = LazyModule(".watch", __package__)

AUTHOR = "+Protect"  # Of automatic bans and audit records.
LOCK_LEVEL = 75
OPERATOR_LEVEL = 100

_KEY = lazy_pattern(r"[-+][-+a-zA-Z]*k[-+a-zA-Z]* (.*)")


class _AuditedRest(Rest):
    audited = True


def _lacks_status(room: Room) -> Text | None:
    return None if ranks.has_ops(room) else Text("me to be an operator")


PROTECT = Chanset("Protect", Text("Stop floods, waves of spam and takeovers."), lacks=_lacks_status)


def is_guarded(room: Room) -> bool:
    """Filters use the roster and the sanctions too, with or without +Protect."""
    return room.has(PROTECT) or room.screen is not None


def declare(feature: Feature) -> None:
    _declare_commands(feature)
    _declare_listeners(feature)


def _declare_commands(feature: Feature) -> None:
    command = partial(feature.command, where=Where.CHANNEL)

    @command(
        "lockdown",
        Text("Keep strangers out and silent for a time (10 minutes by default), or end a lock."),
        example="lockdown 5m",
        args=[_AuditedRest("duration|off", optional=True)],
        needs=moderator_level(LOCK_LEVEL),
    )
    async def lockdown(call: Call, word: str | None) -> None:
        await commands.lockdown(call, word)

    @command(
        "mode",
        Text("Change the channel's modes, or show them."),
        example="mode +l 50",
        args=[_AuditedRest("modes", max_bytes=200, optional=True).hiding(_KEY)],
        needs=moderator_level(OPERATOR_LEVEL),
    )
    def mode(call: Call, text: str | None) -> None:
        commands.mode(call, text)

    @command(
        "recover",
        Text("Deop whoever has turned on the channel, or this nick, and undo what they did."),
        args=[Nick(optional=True)],
        needs=moderator_level(OPERATOR_LEVEL),
    )
    def recover(call: Call, nick: str | None) -> None:
        commands.recover(call, nick)

    @command(
        "protect",
        Text("Show the thresholds of +Protect, or set one with its action, or to its default."),
        example="protect lines 10 kick",
        args=[Word(name, optional=True) for name in ("rule", "number|default", "action")],
        needs=CHANNEL_MANAGER,
    )
    async def protect(call: Call, rule: str | None, first: str | None, second: str | None) -> None:
        await tuning.protect(call, rule, first, second)


def _declare_listeners(feature: Feature) -> None:
    on_protected = partial(feature.on, chanset=PROTECT, stage=Stage.PROTECT)

    feature.on_talk(chanset=PROTECT, stage=Stage.PROTECT)(lambda _, room: watch.of(room).hear)

    def spoke(bot: Bot, event: events.Noticed | events.Unheeded) -> None:
        watch.of(event.room).hear(event)

    on_protected(events.Noticed)(spoke)
    on_protected(events.Unheeded)(spoke)

    @on_protected(events.Joined)
    def joined(bot: Bot, event: events.Joined) -> None:
        watch.of(event.room).joined(event.user)

    @on_protected(events.Parted)
    def parted(bot: Bot, event: events.Parted) -> None:
        watch.of(event.room).left(event.user)

    @feature.on(events.Quit, stage=Stage.PROTECT)
    def quit_(bot: Bot, event: events.Quit) -> None:
        for room in event.rooms:
            if room.has(PROTECT):
                watch.of(room).left(event.user, event.reason)

    @feature.on(events.Renamed, stage=Stage.PROTECT)
    def renamed(bot: Bot, event: events.Renamed) -> None:
        for room in event.rooms:
            if room.has(PROTECT):
                watch.of(room).renamed(event.user)

    @feature.on(events.DirectoryChanged)
    def prepare(bot: Bot, _: events.DirectoryChanged) -> None:
        """An attack leaves no time to load code, bans or history."""
        for room in bot.rooms():
            if room.has(PROTECT):
                watch.of(room)

    @feature.on(EnforcerWanted)
    def lend(bot: Bot, event: EnforcerWanted) -> None:
        event.enforcer = filtering.FilterEnforcer(event.room)

    @feature.on(events.Started)
    async def resume(bot: Bot, _: events.Started) -> None:
        prepare(bot, events.DirectoryChanged())
        if await bot.db.has_rows("channel_lock"):
            await bot.service(lock.Locks).load()

    # Operators are followed in every channel, so that `recover` knows what to undo.
    @feature.on(events.ModesChanged, stage=Stage.PROTECT)
    def modes_changed(bot: Bot, event: events.ModesChanged) -> None:
        room, by = event.room, event.by
        if room.has(PROTECT):
            watch.of(room).modes_changed(event)
        if room.has(PROTECT) or (room.channel in by.channels and by is not room.network.state.me):
            takeovers.of(room).modes_changed(event)

    @feature.on(events.Kicked, stage=Stage.PROTECT)
    def kicked(bot: Bot, event: events.Kicked) -> None:
        takeovers.of(event.room).kicked(event)

    @feature.on(events.TopicChanged, stage=Stage.PROTECT)
    def topic_changed(bot: Bot, event: events.TopicChanged) -> None:
        takeovers.of(event.room).topic_changed(event)

    @on_protected(events.Surveyed)
    def surveyed(bot: Bot, event: events.Surveyed) -> None:
        takeovers.of(event.room).review()
