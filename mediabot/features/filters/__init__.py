"""Each channel's banned words, and its rules on links, capitals and colours."""

from functools import partial
from typing import TYPE_CHECKING

from mediabot.plugin import (
    CHANNEL_MANAGER,
    Bot,
    Call,
    ChannelRows,
    Choice,
    Feature,
    Integer,
    LazyModule,
    Phrase,
    Rest,
    Table,
    Text,
    Where,
    events,
    migrations_beside,
)
from mediabot.services.enforcement import ACTIONS

if TYPE_CHECKING:
    from . import commands, pages, screen
else:
    pages = LazyModule(".pages", __package__)
    commands = LazyModule(".commands", __package__)
    screen = LazyModule(".screen", __package__)

DEFAULT_ACTION = "escalate"

feature = Feature(
    "filters",
    Text("banned words, links, capitals and colours"),
    migrations=migrations_beside(__file__),
    pages=lambda: pages.PAGES,
)
feature.stores(
    Table(
        "filter",
        "A channel's banned words and other filters, each with its action.",
        "Until changed.",
        person=None,
        channel=ChannelRows(),
    )
)


class _Patterns(Phrase):
    audited = True


class _Percent(Integer):
    def convert(self, call: Call, word: str) -> int:
        return super().convert(call, word.removesuffix("%"))


_ACTION = Choice("on", *ACTIONS, "off", optional=True)
_command = partial(feature.command, needs=CHANNEL_MANAGER, where=Where.CHANNEL)


@feature.on(events.Started)
async def resume(bot: Bot, _: events.Started) -> None:
    if await bot.db.has_rows("filter"):
        await bot.service(screen.Screens).load_all()


@_command("filter", Text("List a channel's filters."), aliases=["filters", "filter list"])
async def show(call: Call) -> None:
    await commands.show(call)


@_command(
    "filter add",
    Text(
        "Ban words, phrases or masks with * and ?, separated by commas. The action is report, "
        "warn, kick, ban, or by default escalate: a warning, then a kick, then a ban."
    ),
    example="filter add casino*, free money kick",
    args=[_Patterns("<words> [action]")],
)
async def add(call: Call, text: str) -> None:
    await commands.add(call, text)


@_command(
    "filter del",
    Text("Allow banned words again."),
    example="filter del casino*",
    args=[_Patterns("<words>")],
    aliases=["filter delete", "filter remove"],
)
async def delete(call: Call, text: str) -> None:
    await commands.delete(call, text)


@_command(
    "filter links",
    Text("Choose what happens to a stranger who posts a link."),
    example="filter links kick",
    args=[_ACTION],
)
async def links(call: Call, action: str | None) -> None:
    await commands.switch(call, "links", action)


@_command(
    "filter caps",
    Text("Choose what happens to somebody who writes mostly in capitals (by default, 70%)."),
    example="filter caps warn 80",
    args=[_ACTION, _Percent("percent", 50, 100, optional=True)],
    aliases=["filter capitals"],
)
async def caps(call: Call, action: str | None, percent: int | None) -> None:
    await commands.switch(call, "caps", action, percent)


@_command(
    "filter colours",
    Text("Choose what happens to somebody who writes in colours."),
    example="filter colours warn",
    args=[_ACTION],
    aliases=["filter colors"],
)
async def colours(call: Call, action: str | None) -> None:
    await commands.switch(call, "colours", action)


@_command(
    "filter test",
    Text("Tell what would happen if a stranger said this."),
    example="filter test visit my casino",
    args=[Rest("text")],
)
def try_out(call: Call, text: str) -> None:
    commands.try_out(call, text)
