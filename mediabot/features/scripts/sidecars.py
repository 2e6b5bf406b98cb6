"""A sidecar is a script loaded as a plugin: its manifest names its commands and its events.

Sidecars live only while the bridge is loaded, and obey its mode and its gates.
"""

import contextlib
import logging
from functools import partial

from mediabot.plugin import (
    TIME_ZONE,
    Bot,
    Call,
    Command,
    Feature,
    IrcCall,
    Needs,
    Network,
    Refusal,
    Rest,
    Room,
    Stage,
    Unavailable,
    any_done,
    events,
    first_word,
    fold_accents,
)
from mediabot.services.plugins.faults import PluginFault
from mediabot.services.plugins.manager import Plugin, Plugins
from mediabot.services.plugins.report import Lines
from mediabot.services.plugins.settings import BRIDGE_NAME, ENABLED

from . import attaching, manifests, observing, policy, report, settings
from .bridge import Bridge
from .jobs import Job
from .protocol import Data, data_of

log = logging.getLogger("mediabot.plugins")

SIDECARS_MAX = 64  # `loadscript` refuses more.
OBSERVED_ARGS_MAX = 64
CLOCK_CHECK_SECONDS = 1


def channel_of(call: Call) -> Room:
    if call.origin is None:
        raise Refusal("That works in a channel only.")
    return call.origin


class Sidecar(Plugin):
    def __init__(self, name: str, script: str, bot: Bot) -> None:
        super().__init__(bot)
        try:
            self.manifest = attaching.sidecar_manifest(bot.config, name, script)
        except Unavailable as error:
            raise PluginFault(str(error)) from None
        self.name, self.source, self.version = name, script, self.manifest.version
        self.feature = Feature(f"script:{name}", self.manifest.description or script)
        arguments = [Rest("arguments", optional=True)]
        self.commands = {
            word: Command(
                word, partial(self._run, word), text, word, self.feature.name, arguments, (), needs
            )
            for word, (text, needs) in self.manifest.commands.items()
        }
        earlier = bot.service(Plugins).loaded.get(name)
        self._minute: int = earlier._minute if isinstance(earlier, Sidecar) else self._minute_now()
        observing.listen(self.feature, self._observe)
        if manifests.COMMAND_EVENT in self.manifest.events:
            self.feature.on(events.Said, stage=Stage.OBSERVE)(self._observe_command)
        if manifests.CLOCK_EVENT in self.manifest.events:
            self.feature.every(CLOCK_CHECK_SECONDS)(self._check_clock)

    def switch(self, on: bool) -> None:
        if on:
            self._refuse_clashes()
            # A command that hides a built-in one is left out here. `Sidecars.command` finds it, in
            # channels only.
            taken = words_taken(self._bot, self.feature.name)
            self.feature.commands = [each for w, each in self.commands.items() if w not in taken]
        super().switch(on)

    def take_place(self) -> None:
        for fault in attaching.faults_of_overrides(self._bot.config, self.name, self.manifest):
            log.warning("%s", fault)

    def details(self) -> Lines:
        return report.manifest(self._bot.config, self.name, self.manifest)

    async def forget_nicks(self, nicks: list[str]) -> None:
        """Run the script so that it can erase what it keeps of these nicks, if it asks for that."""
        bridge, event = self._bot.service(Bridge), manifests.FORGET_EVENT
        if event in self.manifest.events and self.enabled and bridge.enabled:
            data: Data = {"event_type": "forget", "nicks": nicks}
            network = next(iter(self._bot.networks.values()))
            await any_done([bridge.start(self._job(event, event, data, network, None))])

    def _refuse_clashes(self) -> None:
        for name, plugin in self._bot.service(Plugins).loaded.items():
            declared = {each.name.split()[0] for each in plugin.feature.commands}
            words = plugin.commands.keys() if isinstance(plugin, Sidecar) else declared
            if name != self.name and (shared := self.commands.keys() & words):
                raise PluginFault(f"the command name {min(shared)!r} belongs to {name}")

    def _run(self, word: str, call: Call, text: str | None) -> None:
        room = channel_of(call)
        data = data_of(room.name, call.nick, (text or "").split(), command=word)
        job = self._job(word, "public_command", data, room.network, room)
        withdrawn = partial(self._withdrawn, call, self.commands[word].needs)
        self._bot.service(Bridge).start(job._replace(caller=call, withdrawn=withdrawn))

    def _observe(self, event: str, data: Data, network: Network, room: Room | None) -> None:
        bridge = self._bot.service(Bridge)
        if event in self.manifest.events and bridge.enabled:
            bridge.start(self._job(event, event, data, network, room))

    def _observe_command(self, bot: Bot, said: events.Said) -> None:
        if not said.is_command or said.from_bot:
            return
        word, text = first_word(said.command)
        name, room = fold_accents(word), said.room
        # Hide the event if the user may not run the script's command of that name. A script that
        # looks only at `data.command` would take the event for a call.
        own = self.commands.get(name)
        if own and not IrcCall(room.network, said.user, room).has(own.needs):
            return
        known = bot.commands.find(said.command)[0]
        words = (known.masked(text) if known else text).split()[:OBSERVED_ARGS_MAX]
        data = data_of(room.name, said.user.nick, words, command=name)
        self._observe(manifests.COMMAND_EVENT, data, room.network, room)

    def _minute_now(self) -> int:
        return int(self._bot.now() // 60)

    def _check_clock(self, bot: Bot) -> None:
        """Send the clock event when the minute changes. Polled, since the clock can be set."""
        if self._minute != self._minute_now() and bot.networks:
            self._minute = self._minute_now()
            data = observing.clock_data(self._minute * 60, bot.config[TIME_ZONE])
            self._observe(manifests.CLOCK_EVENT, data, next(iter(bot.networks.values())), None)

    def _job(self, route: str, event: str, data: Data, network: Network, room: Room | None) -> Job:
        values = attaching.settings_of(self._bot.config, self.name, self.manifest)
        data = {**data, "config": values} if values else data
        return Job(self.source, route, event, data, network, room, self._withdrawn, self.name, True)

    def _withdrawn(self, call: Call | None = None, needs: Needs | None = None) -> str | None:
        present = self._bot.service(Plugins).loaded.get(self.name)
        if not (present and present.enabled and present.source == self.source):
            return f"{self.name} is switched off"
        return policy.lost_level(call, needs) if call and needs else None


def words_taken(bot: Bot, feature_name: str) -> set[str]:
    """Return the first word of each command that another feature has declared."""
    return {
        name.split()[0]
        for command in bot.commands
        if command.feature != feature_name
        for name in (command.name, *command.aliases)
    }


class Sidecars:
    """Which sidecars the plugin manager may load: those of SIDECARS, and of `loadscript`."""

    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._manager = bot.service(Plugins)
        self._by_hand: dict[str, str] = {}  # Each one's script, by name.
        self._attached: dict[str, str] = {}

    def command(self, word: str) -> Command | None:
        for name in self._attached:
            plugin = self._manager.loaded.get(name)
            if isinstance(plugin, Sidecar) and plugin.enabled and word in plugin.commands:
                return plugin.commands[word]
        return None

    async def follow_settings(self) -> None:
        """Load what is new, unload what is gone, and read each other manifest again."""
        config, loaded = self._bot.config, self._manager.loaded
        if BRIDGE_NAME not in loaded:
            self._by_hand.clear()
        listed = config[settings.SIDECARS] if BRIDGE_NAME in loaded else {}
        wanted = {**self._by_hand, **listed}
        for name in self._attached.keys() - wanted.keys():
            await self._detach(name)
        for name, script in wanted.items():
            if name in loaded or self._attached.get(name) != script:
                if name in config[ENABLED]:
                    log.error("%s is not loaded: a plugin in ENABLED has its name", script)
                    continue
                with contextlib.suppress(Refusal):  # The manager has logged why.
                    await self._attach(name, script)

    async def load(self, name: str, script: str) -> None:
        if BRIDGE_NAME not in self._manager.loaded:
            raise Refusal(
                "Scripts need the bridge: set AUTOLOAD=1 and ENABLED=ScriptDryRun in [plugins]."
            )
        if name in self._bot.config[ENABLED]:
            raise Refusal("A plugin in ENABLED has the name {name}. Give another.", name=name)
        if name in self._manager.loaded:
            raise Refusal("{name} is already loaded.", name=name)
        if len({*self._attached, name}) > SIDECARS_MAX:
            raise Refusal("There are {count} sidecars already.", count=SIDECARS_MAX)
        try:
            await self._attach(name, script)
        except Refusal:
            await self._detach(name)
            self._by_hand.pop(name, None)
            raise
        self._by_hand[name] = script

    async def _attach(self, name: str, script: str) -> None:
        self._attached[name] = script
        self._manager.attached[name] = partial(Sidecar, name, script)
        await self._manager.change("reload", name)

    async def _detach(self, name: str) -> None:
        if self._attached.pop(name, None) is not None:
            if name in self._manager.loaded:
                await self._manager.change("unload", name)
            self._manager.attached.pop(name)
            self._manager.faults.pop(name, None)
