"""The bridge as a feature: how commands and events reach it.

A route is taken as its line is heard in a channel, after the checks for ignores and leaked
passwords. So it can hide a built-in command there, but never in private or on the partyline.
"""

import logging
from collections.abc import Iterator
from functools import partial

from mediabot.plugin import (
    Bot,
    Call,
    Command,
    Feature,
    IrcCall,
    Refusal,
    Rest,
    Room,
    Stage,
    Text,
    Unavailable,
    User,
    events,
    first_word,
    fold_accents,
)
from mediabot.services.plugins import settings as plugin_settings
from mediabot.services.plugins.manager import Plugin
from mediabot.services.plugins.settings import (
    ROUTES_FEATURE,
)

from . import paths, policy, settings
from .bridge import Bridge
from .protocol import data_of

_HELP = Text("Run a script of this bot's own.")


def make_feature(bot: Bot) -> Feature:
    """Declare the present routes, so that `help` and `commands` know them."""
    feature = Feature(ROUTES_FEATURE, Text("commands run by scripts"))
    taken = {
        name.split()[0]
        for command in bot.commands
        if command.feature != ROUTES_FEATURE
        for name in (command.name, *command.aliases)
    }
    for name in {*bot.config[settings.ROUTES], *bot.config[settings.COMMANDS]} - taken:
        if name[0].isalnum() and policy.script_for(bot.config, name):
            feature.commands.append(_command(name))
    feature.on(events.Said, stage=Stage.FALLBACK)(_hear)
    feature.on(events.Joined)(lambda bot, e: _moved(bot, "join", e.room, e.user))
    feature.on(events.Parted)(lambda bot, e: _moved(bot, "part", e.room, e.user, message=e.reason))
    feature.on(events.TopicChanged)(
        lambda bot, e: _moved(bot, "topic", e.room, e.by, topic=e.topic)
    )
    feature.on(events.Kicked)(_kicked)
    return feature


def faults_of_routes(bot: Bot) -> Iterator[str]:
    config = bot.config
    scripts = [*config[settings.ROUTES].values(), *config[settings.EVENTS].values()]
    for script in dict.fromkeys(filter(None, [*scripts, config[settings.SCRIPT]])):
        try:
            paths.argv_of(config[plugin_settings.SCRIPT_DIR], script)
        except Unavailable as error:
            yield str(error)


def _command(name: str) -> Command:
    arguments = [Rest("arguments", optional=True)]
    return Command(name, partial(_run, name), _HELP, name, ROUTES_FEATURE, arguments)


def _run(name: str, call: Call, text: str | None) -> None:
    if call.origin is None:
        raise Refusal("That works in a channel only.")
    data = data_of(call.origin.name, call.nick, (text or "").split(), command=name)
    call.bot.service(Bridge).on_command(call.origin, name, data)


def _hear(bot: Bot, said: events.Said) -> None:
    if not said.is_command or said.from_bot or said.claimed:
        return
    line, config, counts = said.command, bot.config, bot.service(Bridge).counts
    word, text = first_word(line)
    name = fold_accents(word)
    counts["observed"] += 1
    if not policy.script_for(config, name):
        is_filtered = config[settings.COMMANDS] and not policy.is_scoped(config, name)
        counts["filtered" if is_filtered else "skipped"] += 1
        return
    call = IrcCall(said.room.network, said.user, said.room)
    owned = policy.owns(config, name)
    own, rest = (None, "") if owned else bot.commands.find(line)
    # Both commands run from here, so that the line counts once against the flood limits.
    said.claimed = owned or own is not None
    if bot.dispatcher.admit(call):
        bot.dispatcher.invoke(call, _command(name), text)
        if own:
            bot.dispatcher.invoke(call, own, rest)


def _is_routed(bot: Bot, name: str, room: Room, *people: User) -> bool:
    return name in bot.config[settings.EVENTS] and room.network.state.me not in people


def _moved(bot: Bot, name: str, room: Room, user: User, **fields: str) -> None:
    if _is_routed(bot, name, room, user):
        data = data_of(room.name, user.nick, (), ident=user.ident, host=user.host, **fields)
        bot.service(Bridge).on_event(room, name, data)


def _kicked(bot: Bot, kick: events.Kicked) -> None:
    if _is_routed(bot, "kick", kick.room, kick.user, kick.by):
        data = data_of(kick.room.name, kick.by.nick, kicked=kick.user.nick, message=kick.reason)
        bot.service(Bridge).on_event(kick.room, "kick", data)


class ScriptPlugin(Plugin):
    source = "mediabot-script-v1"

    def __init__(self, bot: Bot) -> None:
        super().__init__(bot)
        self.feature = make_feature(bot)

    def switch(self, on: bool) -> None:
        self.feature = make_feature(self._bot)  # Other plugins' commands come and go.
        super().switch(on)
        self._bot.service(Bridge).enabled = on

    def take_place(self) -> None:
        for fault in faults_of_routes(self._bot):
            logging.getLogger("mediabot.plugins").error("%s", fault)

    def forget(self) -> None:
        self._bot.service(Bridge).close()
        self._bot.drop_services(Bridge.__module__)
