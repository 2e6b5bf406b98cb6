"""How a channel's managers fit the bot's commands to their channel."""

from typing import TYPE_CHECKING

from mediabot.plugin import (
    CHANNEL_MANAGER,
    Call,
    ChannelRows,
    Feature,
    LazyModule,
    Phrase,
    Table,
    Text,
    Where,
    Word,
)

if TYPE_CHECKING:
    from . import commands, options, pages
else:
    pages = LazyModule(".pages", __package__)
    commands = LazyModule(".commands", __package__)
    options = LazyModule(".options", __package__)

feature = Feature("rules", Text("fitting my commands to your channel"), pages=lambda: pages.PAGES)
feature.stores(
    Table(
        "channel_option",
        "A channel's own prefix and time zone.",
        "Until changed.",
        person=None,
        channel=ChannelRows(),
    ),
    Table(
        "command_rule",
        "The commands that a channel has switched off or given another level.",
        "Until changed.",
        person=None,
        channel=ChannelRows(),
    ),
)


class _Rule(Phrase):
    audited = True


_WHAT = _Rule("<command|topic NAME>")


@feature.command(
    "disable",
    Text("Switch a command, or all those of a topic, off in a channel."),
    example="disable 8ball",
    args=[_WHAT],
    needs=CHANNEL_MANAGER,
    where=Where.CHANNEL,
    essential=True,
)
async def disable(call: Call, what: str) -> None:
    await commands.disable(call, what)


@feature.command(
    "enable",
    Text("Switch a command or a topic back on, at its usual level."),
    example="enable topic games",
    args=[_WHAT],
    needs=CHANNEL_MANAGER,
    where=Where.CHANNEL,
    essential=True,
)
async def enable(call: Call, what: str) -> None:
    await commands.enable(call, what)


@feature.command(
    "cmdlevel",
    Text("Set who may use a command or a topic in a channel. Alone, it lists the channel's rules."),
    example="cmdlevel topic 25",
    args=[_Rule("[command|topic NAME] [anyone|login|0-500]", optional=True)],
    needs=CHANNEL_MANAGER,
    where=Where.CHANNEL,
    essential=True,
)
async def set_level(call: Call, words: str | None) -> None:
    if words:
        await commands.set_level(call, words)
    else:
        commands.list_rules(call)


@feature.command(
    "chanprefix",
    Text("Show or set what starts a command in a channel. `default` goes back to the bot's."),
    example="chanprefix #lab .",
    args=[Word("mark", optional=True)],
    needs=CHANNEL_MANAGER,
    where=Where.CHANNEL,
    essential=True,
)
async def set_prefix(call: Call, mark: str | None) -> None:
    await options.set_prefix(call, mark)


@feature.command(
    "chanzone",
    Text("Show or set a channel's time zone. `default` goes back to the bot's."),
    example="chanzone #lab Europe/Paris",
    args=[Word("zone", optional=True)],
    needs=CHANNEL_MANAGER,
    where=Where.CHANNEL,
    essential=True,
)
async def set_time_zone(call: Call, zone: str | None) -> None:
    await options.set_time_zone(call, zone)
