"""Which plugins are loaded, and their life while the bot runs.

Only a name in ENABLED is ever loaded, and only with AUTOLOAD on. A change that fails leaves
everything as it was.
"""

import logging
from collections.abc import Callable
from typing import cast

from mediabot.core import events
from mediabot.core.bot import Bot
from mediabot.core.feature import Feature
from mediabot.core.personal import Purging
from mediabot.i18n import Text
from mediabot.runtime.errors import Refusal
from mediabot.services.plugins import checks, loader, tables
from mediabot.services.plugins.faults import PluginFault
from mediabot.services.plugins.report import Lines, keys
from mediabot.services.plugins.settings import (
    AUTOLOAD,
    BRIDGE_NAME,
    ENABLED,
    PLUGIN_DIR,
    ROUTES_FEATURE,
)
from mediabot.text import shorten

log = logging.getLogger("mediabot.plugins")

_DONE = {
    "load": Text("loaded"),
    "unload": Text("unloaded"),
    "reload": Text("reloaded"),
    "enable": Text("enabled"),
    "disable": Text("disabled"),
}


def canonical(name: str) -> str:
    return BRIDGE_NAME if name.lower() in {BRIDGE_NAME.lower(), "scriptdryrun"} else name


class Plugin:
    """One version of a plugin, read but not yet in place."""

    feature: Feature
    source: str
    version = ""
    takes_from: frozenset[str] = frozenset()  # The features whose names it may take.

    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self.enabled = False

    def switch(self, on: bool) -> None:
        if on:
            try:
                self._bot.install(self.feature, self.takes_from)
            except ValueError as clash:
                raise PluginFault(str(clash)) from clash
        else:
            self._bot.uninstall(self.feature.name)
        self.enabled = on

    async def prepare(self) -> None:
        """Do whatever may wait or fail, while any earlier version still runs."""

    def succeed(self, old: "Plugin | None") -> None:
        """Take over from any earlier version. Stay switched off if that version was off."""
        self.switch(old is None or old.enabled)
        self.take_place()

    def take_place(self) -> None:
        """Finish taking over, once nothing can fail."""

    def details(self) -> Lines:
        """Return more lines for `plugins info`."""
        return []

    def forget(self) -> None:
        """Leave nothing behind, once switched off."""


class PythonPlugin(Plugin):
    def __init__(self, bot: Bot, name: str) -> None:
        super().__init__(bot)
        self._code = loader.read(bot.config[PLUGIN_DIR], name)
        self.feature, self.source = self._code.feature, self._code.source
        self.version = self._code.version
        self.takes_from = checks.built_in_names()
        self._replaced: Feature | None = None

    async def prepare(self) -> None:
        self._check()  # So that a plugin which cannot run changes no table.
        if self.feature.migrations or self.feature.tables:
            await tables.bring_up_to_date(self._bot, self.feature)
            self._check()

    def succeed(self, old: Plugin | None) -> None:
        was_on = old is not None and old.enabled
        if old and was_on:
            old.switch(False)
        self._bot.drop_services(self._code.module_name)
        self._code.activate()
        config = checks.settings_of(self._bot.config, self.feature)
        for warning in config.warnings[len(self._bot.config.warnings) :]:
            log.warning("%s", warning)
        self._bot.plugin_settings[self.feature.name] = self.feature.settings
        self._bot.use_settings(config)
        if old is None or was_on:
            self.switch(True)

    def switch(self, on: bool) -> None:
        if on:
            for taken in self._check():
                log.warning("%s %s", self.feature.name, taken)
            self._replaced = self._bot.features.get(self.feature.replaces)
        if on and self._replaced:
            self._bot.install(_only_erasing(self._replaced))
        super().switch(on)
        if not on and self._replaced:
            self._give_back(self._replaced)

    def forget(self) -> None:
        self._code.deactivate()
        self._bot.plugin_settings.pop(self.feature.name, None)
        self._bot.drop_services(self._code.module_name)

    def details(self) -> Lines:
        return [line for each in self.feature.settings for line in keys(self._bot.config, each)]

    def _check(self) -> list[str]:
        checks.settings_of(self._bot.config, self.feature)
        return checks.check_fit(self.feature, self._bot.features.values())

    def _give_back(self, built_in: Feature) -> None:
        self._replaced = None
        # Its services still hold the feature's old scope.
        self._bot.drop_services(f"mediabot.features.{built_in.name}")
        try:
            self._bot.install(built_in)
        except ValueError as clash:
            log.error("%s stays off until a restart: %s", built_in.name, clash)


def _only_erasing(built_in: Feature) -> Feature:
    """Return a stand-in for a replaced feature, through which its data can still be erased."""
    rest = Feature(built_in.name, built_in.summary)
    rest.stores(*built_in.tables)
    erasures = (events.Forgetting, Purging)
    rest.listeners = [each for each in built_in.listeners if each.topic in erasures]
    return rest


class Plugins:
    def __init__(self, bot: Bot) -> None:
        self.loaded: dict[str, Plugin] = {}
        self.faults: dict[str, str] = {}  # Why a name of ENABLED is not loaded.
        self.reported = bot.config  # The settings as of the last `scriptdryrun reload`.
        self.attached: dict[str, Callable[[Bot], Plugin]] = {}  # Supplied by another feature.
        self._bot = bot
        self._loading: set[str] = set()  # Plugins whose loading waits for the database.
        self._unloaded: set[str] = set()  # By an operator: a rehash does not bring them back.
        self._reserved = {*bot.scopes, ROUTES_FEATURE}

    @property
    def allowed(self) -> list[str]:
        config = self._bot.config
        named = map(canonical, config[ENABLED] if config[AUTOLOAD] else ())
        return list(dict.fromkeys([*named, *self.attached]))

    async def recall_tables(self) -> None:
        """Let `forgetme` and `purge` reach the tables of plugins that are off or gone."""
        self._bot.dormant = await self._bot.db.read(tables.dormant) | self._bot.dormant

    async def follow_settings(self) -> None:
        allowed = self.allowed
        for name in self.loaded.keys() - allowed:
            self._unload(name)
        self._unloaded &= {*allowed}
        for name in self.faults:
            if self._bot.inactive.get(name) is None:
                self._bot.inactive.pop(name, None)
        self.faults.clear()
        # Load the script bridge last. A route may hide a plugin's command, but must not stop that
        # plugin from loading.
        for name in sorted(allowed, key=lambda name: name == BRIDGE_NAME):
            is_due = name not in self.loaded or name == BRIDGE_NAME
            if is_due and name in self.allowed and name not in self._unloaded | self._loading:
                try:
                    await self._load(name)
                except PluginFault as fault:
                    log.error("%s is not loaded: %s", name, fault)

    def get(self, word: str) -> Plugin:
        if plugin := self.loaded.get(canonical(word)):
            return plugin
        name = shorten(word, 60)
        raise Refusal("{name} is not loaded.", name=name)

    async def change(self, verb: str, word: str) -> Text:
        name = canonical(word)
        try:
            await self._change(verb, name)
        except PluginFault as fault:
            log.error("cannot %s %s: %s", verb, name, fault)
            if name in self.loaded:
                raise Refusal("{name} stays as it was: {fault}", name=name, fault=fault) from fault
            raise Refusal("{name} is not loaded: {fault}", name=name, fault=fault) from fault
        return Text("{name} is {state}.", name=name, state=_DONE[verb])

    async def _change(self, verb: str, name: str) -> None:
        if name in self._loading:
            raise Refusal("{name} is being loaded. Try again in a moment.", name=name)
        if verb == "load" and name in self.loaded:
            raise Refusal("{name} is already loaded.", name=name)
        if verb in {"load", "reload"}:
            if name not in self.allowed:
                raise Refusal(
                    "A plugin loads only with AUTOLOAD=1 and its name in ENABLED, in [plugins]."
                )
            await self._load(name)
            self._unloaded.discard(name)
            return
        plugin = self.get(name)
        if verb == "unload":
            self._unload(name)
            self._unloaded.add(name)
        elif plugin.enabled != (verb == "enable"):
            plugin.switch(verb == "enable")

    async def _load(self, name: str) -> None:
        self._loading.add(name)
        new = None
        try:
            if name in self._reserved and name not in self.attached:
                raise PluginFault("a built-in feature has that name")
            new = self._read(name)
            await new.prepare()
            if name not in self.allowed:
                raise PluginFault("it left ENABLED while it was being loaded")
            new.succeed(old := self.loaded.get(name))
        except PluginFault as fault:
            if name not in self.loaded:
                self.faults[name] = str(fault)
                # A plugin that fails now may have stored data in an earlier run.
                if new:
                    self._bot.note_inactive(new.feature)
                elif fault.__cause__:
                    self._bot.inactive.setdefault(name, None)
            raise
        finally:
            self._loading.remove(name)
        self.loaded[name] = new
        self.faults.pop(name, None)
        if old is None:
            log.info("loaded %s", name)

    def _read(self, name: str) -> Plugin:
        if name in self.attached:
            return self.attached[name](self._bot)
        for feature in self._bot.features.values():
            if make := feature.plugins.get(name):
                return cast(Plugin, make(self._bot))
        return PythonPlugin(self._bot, name)

    def _unload(self, name: str) -> None:
        plugin = self.loaded.pop(name)
        plugin.switch(False)
        plugin.forget()
        log.info("unloaded %s", name)
