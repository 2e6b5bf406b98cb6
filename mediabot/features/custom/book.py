"""The custom commands and aliases in memory, served through the one registry.

Memory changes only after the database has. A declared command wins over a channel's own, which
wins over one of the whole bot. An alias never leads to another, so none can loop.
"""

from collections.abc import Callable
from functools import partial
from sqlite3 import Connection

from mediabot.plugin import (
    Bot,
    Call,
    Command,
    Refusal,
    Rest,
    Room,
    Subscription,
    Text,
    Visit,
    Where,
    events,
    first_word,
    search,
)

from . import aliases, queries, template
from .declaration import feature
from .queries import CustomCommand

_ARGUMENTS = [Rest("arguments", optional=True)]


class Book:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._commands: dict[tuple[int | None, str], CustomCommand] = {}  # By channel and key.
        bot.commands.fallback = self._find
        bot.commands.fallback_names = self._names
        scope = bot.scope(feature.name)
        bot.bus.add(Subscription(events.DirectoryChanged, self._forget_purged, scope))

    async def load(self) -> None:
        stored = await self._bot.db.read(queries.everything)
        self._commands = {(each.channel_id, each.key): each for each in stored} | self._commands

    async def change(
        self,
        channel_id: int | None,
        name: str,
        decide: Callable[[CustomCommand | None], CustomCommand | None],
    ) -> None:
        """Pass a command, or None, to `decide` and store the result, in one transaction.

        If `decide` returns None, the command is deleted.
        """
        key = search.fold(name)

        def write(db: Connection) -> CustomCommand | None:
            if wanted := decide(queries.get(db, name, channel_id)):
                return queries.put(db, wanted)
            queries.remove(db, key, channel_id)
            return None

        if stored := await self._bot.db.write(write):
            self._commands[channel_id, key] = stored
        else:
            self._commands.pop((channel_id, key), None)

    def get(self, name: str, room: Room | None) -> CustomCommand | None:
        key = search.fold(name)
        own = self._commands.get((room.id, key)) if room else None
        return own or self._commands.get((None, key))

    def target_of(self, call: Call, line: str) -> tuple[Command, str]:
        """Return the command that an alias's line starts with, and the text after its name."""
        command, rest = self._bot.commands.find(line, call.room)
        custom = self.get(first_word(line)[0], call.room)
        if command and custom and custom.is_alias and command.feature == feature.name:
            raise Refusal("An alias cannot stand for another alias.")
        if command is None:
            raise aliases.unknown_target(line)
        return command, rest

    def _forget_purged(self, _: events.DirectoryChanged) -> None:
        places = {None, *(each.id for each in self._bot.directory.snapshot.channels)}
        self._commands = {key: each for key, each in self._commands.items() if key[0] in places}

    def _names(self, room: Room | None) -> list[str]:
        places = (None, room.id if room else None)
        return [key for channel_id, key in self._commands if channel_id in places]

    def _find(self, key: str, room: Room | None) -> Command | None:
        custom = self.get(key, room)
        if custom is None:
            return None
        help_ = Text(
            "A custom command ({category}): {template}",
            category=custom.category,
            template=custom.template,
        )
        handler = partial(self._run, custom)
        command = Command(key, handler, help_, key, feature.name, _ARGUMENTS, where=Where.HERE)
        if not custom.is_alias:
            return command
        help_ = Text("An alias of: {command}", command=custom.template)
        target = self._bot.commands.find(custom.template)[0] or command
        return command._replace(
            help=help_, never_skipped=target.never_skipped, stores=target.stores
        )

    def _run(self, custom: CustomCommand, call: Call, arguments: str | None) -> None:
        if custom.held:
            raise Refusal("{name} is suspended.", name=custom.name)
        if custom.is_alias:
            fixed_words = self.target_of(call, custom.template)[1]
            command, rest = self.target_of(call, f"{custom.template} {arguments or ''}")
            aliases.require_harmless(call, command, fixed_words)
            call.bot.dispatcher.invoke(call, command, rest)
        elif call.origin:
            Visit(call.origin).say(_expand(custom, call, arguments), action=custom.is_action)
        else:
            call.notice(preview(custom, call, arguments))
        call.db.write(queries.count_hit, custom)  # A lost count is no failure to report.


def _expand(custom: CustomCommand, call: Call, arguments: str | None) -> str:
    bot, facts = call.bot, (custom.name, call.nick)
    if call.subject:
        scene = template.scene_in(call.subject, *facts)
    else:
        scene = template.Scene(
            *facts, "#channel", "", list, bot.now(), call.language, bot.world.random, call.time_zone
        )
    scene = scene._replace(arguments=arguments or "", language=call.language)
    return template.expand(custom.template, scene)


def preview(custom: CustomCommand, call: Call, arguments: str | None) -> str:
    if custom.is_alias:
        return f"{call.prefix}{custom.template} {arguments or ''}".strip()
    text = _expand(custom, call, arguments)
    return f"* {call.network.state.me.nick} {text}" if custom.is_action else text
