"""The bridge as a feature: how commands and events reach it.

A route is taken as its line is heard in a channel, after the checks for ignores and leaked
passwords. So it can hide a built-in command there, but never in private or on the partyline.
"""

import logging
from functools import partial

from mediabot.plugin import (
    Bot,
    Call,
    Command,
    Feature,
    IrcCall,
    Needs,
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
from mediabot.services.plugins.manager import Plugin
from mediabot.services.plugins.settings import ROUTES_FEATURE

from . import attaching, policy, settings
from .bridge import Bridge
from .jobs import Job
from .manifests import Manifest
from .protocol import Data, data_of
from .sidecars import Sidecars, channel_of, words_taken

_HELP = Text("Run a script of this bot's own.")


def make_feature(bot: Bot) -> Feature:
    """Declare the present routes, so that `help` and `commands` know them."""
    feature = Feature(ROUTES_FEATURE, Text("commands run by scripts"))
    taken = words_taken(bot, ROUTES_FEATURE)
    for name in {*bot.config[settings.ROUTES], *bot.config[settings.COMMANDS]} - taken:
        if name[0].isalnum() and policy.script_for(bot.config, name):
            feature.commands.append(_command(bot, name))
    feature.on(events.Said, stage=Stage.FALLBACK)(_hear)
    feature.on(events.Joined)(lambda bot, e: _moved(bot, "join", e.room, e.user))
    feature.on(events.Parted)(lambda bot, e: _moved(bot, "part", e.room, e.user, message=e.reason))
    feature.on(events.TopicChanged)(
        lambda bot, e: _moved(bot, "topic", e.room, e.by, topic=e.topic)
    )
    feature.on(events.Kicked)(_kicked)
    return feature


def _command(bot: Bot, name: str) -> Command:
    """Return a route's command as its manifest has it now. `_start` reports a bad manifest."""
    try:
        manifest = attaching.manifest_of(bot.config, policy.script_for(bot.config, name))
    except Unavailable:
        manifest = None
    text = manifest.commands[name].help if manifest and name in manifest.commands else _HELP
    arguments, needs = [Rest("arguments", optional=True)], _needs(manifest, name)
    return Command(name, partial(_run, name), text, name, ROUTES_FEATURE, arguments, needs=needs)


def _needs(manifest: Manifest | None, command: str) -> Needs:
    return manifest.needs(command) if manifest else Needs()


def _run(name: str, call: Call, text: str | None) -> None:
    room = channel_of(call)
    _start(room, name, data_of(room.name, call.nick, (text or "").split(), command=name), call)


def _script_of(bot: Bot, route: str, call: Call | None) -> str:
    config = bot.config
    return policy.script_for(config, route) if call else config[settings.EVENTS].get(route, "")


def _start(room: Room, route: str, data: Data, call: Call | None = None) -> None:
    """Run the script of a command, which has a `call`, or of an event."""
    bot = room.network.bot
    bridge, script, manifest = bot.service(Bridge), _script_of(bot, route, call), None
    try:
        manifest = attaching.manifest_of(bot.config, script)
    except Unavailable as error:
        if error.reason != "bad_path":  # A bad path is recorded by the run itself.
            bridge.note_error(script, str(error))
            return
    needs = _needs(manifest, route)
    if call:
        call.require(needs)

    def withdrawn() -> str | None:
        if _script_of(bot, route, call) != script:
            return "its route is gone"
        return policy.lost_level(call, needs) if call else None

    event, document = "public_command" if call else route, manifest.name if manifest else ""
    data = {**data, **attaching.route_settings(bot.config, route, manifest)}
    bridge.start(Job(script, route, event, data, room.network, room, withdrawn, document))


def _hear(bot: Bot, said: events.Said) -> None:
    if not said.is_command or said.from_bot or said.claimed:
        return
    line, config, counts = said.command, bot.config, bot.service(Bridge).counts
    word, text = first_word(line)
    name = fold_accents(word)
    counts["observed"] += 1
    offered = None if policy.is_scoped(config, name) else bot.service(Sidecars).command(name)
    if not offered and not policy.script_for(config, name):
        is_filtered = config[settings.COMMANDS] and not policy.is_scoped(config, name)
        counts["filtered" if is_filtered else "skipped"] += 1
        return
    call = IrcCall(said.room.network, said.user, said.room)
    owned = bool(offered) or policy.owns(config, name)
    own, rest = (None, "") if owned else bot.commands.find(line)
    # Both commands run from here, so that the line counts once against the flood limits.
    said.claimed = owned or own is not None
    if bot.dispatcher.admit(call):
        command = offered or _command(bot, name)
        if owned or call.has(command.needs):
            bot.dispatcher.invoke(call, command, text)
        if own:
            bot.dispatcher.invoke(call, own, rest)


def _admit(bot: Bot, name: str, room: Room, *people: User) -> bool:
    is_wanted = name in bot.config[settings.EVENTS] and room.network.state.me not in people
    return is_wanted and bot.service(Bridge).admit_event(room, name)


def _moved(bot: Bot, name: str, room: Room, user: User, **fields: str) -> None:
    if _admit(bot, name, room, user):
        data = data_of(room.name, user.nick, (), ident=user.ident, host=user.host, **fields)
        _start(room, name, data)


def _kicked(bot: Bot, kick: events.Kicked) -> None:
    if _admit(bot, "kick", kick.room, kick.user, kick.by):
        data = data_of(kick.room.name, kick.by.nick, kicked=kick.user.nick, message=kick.reason)
        _start(kick.room, "kick", data)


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
        for fault in attaching.faults_of_routes(self._bot.config):
            logging.getLogger("mediabot.plugins").error("%s", fault)
        self._update_sidecars()

    def forget(self) -> None:
        self._bot.service(Bridge).close()
        self._bot.drop_services(Bridge.__module__)
        self._update_sidecars()

    def _update_sidecars(self) -> None:
        """Wait for the manager to finish with the bridge itself."""
        self._bot.scope("core").later(0, self._bot.service(Sidecars).follow_settings)
