"""The `rss` commands. Whatever fetches or announces is loaded with the first feed."""

from typing import TYPE_CHECKING

from mediabot.plugin import (
    LOGIN_OR_LEVEL,
    URL_SECRET,
    Bot,
    Call,
    Choice,
    Feature,
    LazyModule,
    Rest,
    Text,
    Where,
    channel_level,
    events,
    first_word,
    group_usage,
    migrations_beside,
)

from .arguments import (
    TEXT_MAX_BYTES,
    TEXT_SETTINGS,
    WORD_SETTINGS,
    Name,
    NameBeforeSetting,
    Options,
    Url,
)
from .personal import TABLES

if TYPE_CHECKING:
    from . import commands, pages
else:
    commands = LazyModule(".commands", __package__)
    pages = LazyModule(".pages", __package__)


MANAGER = channel_level(400)
READ_COOLDOWN_SECONDS = 15
DEFAULT_MINUTES = 30
DEFAULT_ITEMS = 5

feature = Feature(
    "rss",
    Text("news feeds"),
    pages=lambda: pages.PAGES,
    migrations=migrations_beside(__file__),
)
feature.stores(*TABLES)


@feature.on(events.Started)
async def resume(bot: Bot, _: events.Started) -> None:
    if await bot.db.has_rows("feed"):
        commands.resume(bot)


@feature.command(
    "rss",
    Text("Follow RSS, RDF, Atom and JSON feeds."),
    example="rss #lab list",
    args=[Rest("subcommand", optional=True).hiding(URL_SECRET)],
)
def rss(call: Call, text: str | None) -> None:
    channel, rest = first_word(text or "")
    command, rest = call.bot.commands.find(f"rss {rest}")
    is_channel = call.network.state.isupport.is_channel(channel) if channel else False
    if is_channel and command and command.where is Where.CHANNEL:
        call.bot.dispatcher.invoke(call, command, f"{channel} {rest}")
        return
    call.notice(group_usage(call, "rss"))


@feature.command("rss list", Text("List a channel's feeds."), where=Where.CHANNEL)
async def list_(call: Call) -> None:
    await commands.list_(call)


@feature.command(
    "rss info",
    Text("Show a feed's settings and health."),
    example="rss info Debian News",
    args=[Name()],
    where=Where.CHANNEL,
)
async def info(call: Call, name: str) -> None:
    await commands.info(call, name)


@feature.command(
    "rss add",
    Text("Follow a feed: every `interval` minutes, announce up to `max` new items."),
    example="rss add Debian News https://example.org/news.xml interval=60",
    args=[
        Name(),
        Url(),
        Options(f"[interval={DEFAULT_MINUTES}] [max={DEFAULT_ITEMS}] [encoding=NAME]"),
    ],
    needs=MANAGER,
    where=Where.CHANNEL,
)
async def add(call: Call, name: str, url: str, options: str | None) -> None:
    await commands.add(call, name, url, options)


@feature.command(
    "rss del",
    Text("Stop following a feed."),
    example="rss del Debian News",
    args=[Name()],
    aliases=["rss delete", "rss remove"],
    needs=MANAGER,
    where=Where.CHANNEL,
)
async def delete(call: Call, name: str) -> None:
    await commands.delete(call, name)


@feature.command(
    "rss set",
    Text(
        "Change a feed's setting. A format is like [{feed}] {title} {link}. A filter is like "
        "linux, bsd, -sponsored. `none` removes either."
    ),
    example="rss set Debian News enabled off",
    args=[
        NameBeforeSetting(),
        Choice(*WORD_SETTINGS, *TEXT_SETTINGS),
        Rest("value", max_bytes=TEXT_MAX_BYTES).audited_after(f".* ({'|'.join(WORD_SETTINGS)})"),
    ],
    needs=MANAGER,
    where=Where.CHANNEL,
)
async def set_(call: Call, name: str, setting: str, word: str) -> None:
    await commands.set_(call, name, setting, word)


@feature.command(
    "rss limit",
    Text("Show or set the limit on all feeds together: minutes between items, and items a day."),
    example="rss limit gap=60 daily=6",
    args=[Options("[gap=N] [daily=N]")],
    needs=MANAGER,
    where=Where.CHANNEL,
)
async def limit(call: Call, options: str | None) -> None:
    await commands.limit(call, options)


@feature.command(
    "rss probe",
    Text("Show the first item of any feed."),
    example="rss probe https://example.org/news.xml",
    args=[Url()],
    needs=LOGIN_OR_LEVEL,
    cooldown=READ_COOLDOWN_SECONDS,
)
async def probe(call: Call, url: str) -> None:
    await commands.probe(call, url)


@feature.command(
    "rss show",
    Text("Show a feed's current items."),
    example="rss show Debian News",
    args=[Name()],
    needs=LOGIN_OR_LEVEL,
    where=Where.CHANNEL,
    cooldown=READ_COOLDOWN_SECONDS,
)
async def show(call: Call, name: str) -> None:
    await commands.show(call, name)


@feature.command(
    "rss latest",
    Text("Show a feed's newest dated item."),
    example="rss latest Debian News",
    args=[Name()],
    needs=LOGIN_OR_LEVEL,
    where=Where.CHANNEL,
    cooldown=READ_COOLDOWN_SECONDS,
)
async def latest(call: Call, name: str) -> None:
    await commands.latest(call, name)
