"""The custom commands in memory, served through the one registry.

Memory changes only after the database has. A declared command always wins over a custom one.
"""

from collections.abc import Callable
from functools import partial
from sqlite3 import Connection

from mediabot.plugin import (
    TIME_ZONE,
    Bot,
    Call,
    Command,
    Refusal,
    Rest,
    Room,
    Text,
    Visit,
    Where,
    search,
)

from . import queries, template
from .declaration import feature
from .queries import CustomCommand

_ARGUMENTS = [Rest("arguments", optional=True)]


async def open_book(bot: Bot) -> None:
    await bot.service(Book).load()


class Book:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._commands: dict[str, CustomCommand] = {}
        bot.commands.fallback = self._find
        bot.commands.fallback_names = lambda _: self._commands

    async def load(self) -> None:
        self._commands = await self._bot.db.read(queries.everything) | self._commands

    async def change(
        self, name: str, decide: Callable[[CustomCommand | None], CustomCommand | None]
    ) -> None:
        """Replace a command, or its absence, by what `decide` makes of it, in one transaction."""
        key = search.fold(name)

        def write(db: Connection) -> CustomCommand | None:
            if wanted := decide(queries.get(db, name)):
                return queries.put(db, wanted)
            queries.remove(db, key)
            return None

        if stored := await self._bot.db.write(write):
            self._commands[key] = stored
        else:
            self._commands.pop(key, None)

    def _find(self, key: str, room: Room | None) -> Command | None:
        custom = self._commands.get(key)
        if custom is None:
            return None
        help_ = Text(
            "A custom command ({category}): {template}",
            category=custom.category,
            template=custom.template,
        )
        handler = partial(_run, custom)
        return Command(key, handler, help_, key, feature.name, _ARGUMENTS, where=Where.HERE)


def expand(custom: CustomCommand, call: Call, arguments: str | None) -> str:
    room, bot, me = call.subject, call.bot, call.network.state.me
    members = room.channel.members if room and room.channel else {}
    scene = template.Scene(
        custom.name,
        call.nick,
        room.name if room else "#channel",
        arguments or "",
        lambda: [user.nick for user in members if user is not me],
        bot.now(),
        call.language,
        bot.world.random,
        room.time_zone if room else bot.config[TIME_ZONE],
    )
    return template.expand(custom.template, scene)


def preview(custom: CustomCommand, call: Call, arguments: str | None) -> str:
    text = expand(custom, call, arguments)
    return f"* {call.network.state.me.nick} {text}" if custom.is_action else text


def _run(custom: CustomCommand, call: Call, arguments: str | None) -> None:
    if custom.held:
        raise Refusal("{name} is suspended.", name=custom.name)
    if call.origin:
        Visit(call.origin).say(expand(custom, call, arguments), action=custom.is_action)
    else:
        call.notice(preview(custom, call, arguments))
    call.db.write(queries.count_hit, custom.key)  # A lost count is no failure to report.
