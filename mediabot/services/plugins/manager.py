"""Which plugins are loaded, and their life while the bot runs.

Only a name in ENABLED is ever loaded, and only with AUTOLOAD on. A change that fails leaves
everything as it was.
"""

import abc
import logging
import sys
from typing import cast

from mediabot.core.bot import Bot
from mediabot.core.feature import Feature
from mediabot.i18n import Text
from mediabot.i18n.catalogues import set_plugin_home
from mediabot.runtime.errors import Refusal
from mediabot.services.plugins import loader
from mediabot.services.plugins.loader import PluginFault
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


class Plugin(abc.ABC):
    """One version of a plugin, read but not yet in place."""

    feature: Feature
    source: str
    version = ""

    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self.enabled = False

    def switch(self, on: bool) -> None:
        if on:
            try:
                self._bot.install(self.feature)
            except ValueError as clash:
                raise PluginFault(str(clash)) from clash
        else:
            self._bot.uninstall(self.feature.name)
        self.enabled = on

    @abc.abstractmethod
    def take_place(self) -> None:
        """Succeed any earlier version."""

    @abc.abstractmethod
    def forget(self) -> None:
        """Leave nothing behind, once switched off."""


class PythonPlugin(Plugin):
    def __init__(self, bot: Bot, name: str) -> None:
        super().__init__(bot)
        self._module = loader.read(bot.config[PLUGIN_DIR], name)
        self.feature = self._module.feature
        self.source = str(self._module.__file__)
        self.version = str(getattr(self._module, "__version__", ""))

    def take_place(self) -> None:
        self.forget()
        sys.modules[self._module.__name__] = self._module
        set_plugin_home(self.feature.name, self.source.removesuffix(".py"))

    def forget(self) -> None:
        sys.modules.pop(self._module.__name__, None)
        set_plugin_home(self.feature.name, None)
        self._bot.drop_services(self._module.__name__)


class Plugins:
    def __init__(self, bot: Bot) -> None:
        self.loaded: dict[str, Plugin] = {}
        self.faults: dict[str, str] = {}  # Why a name of ENABLED is not loaded.
        self.reported = bot.config  # As of the last `scriptdryrun reload`.
        self._bot = bot
        self._unloaded: set[str] = set()  # By an operator: a rehash does not bring them back.
        self._reserved = {*bot.scopes, ROUTES_FEATURE}

    @property
    def allowed(self) -> list[str]:
        config = self._bot.config
        return list(dict.fromkeys(map(canonical, config[ENABLED] if config[AUTOLOAD] else ())))

    def follow_settings(self) -> None:
        allowed = self.allowed
        for name in self.loaded.keys() - allowed:
            self._unload(name)
        self._unloaded &= {*allowed}
        for name in self.faults:
            if self._bot.inactive.get(name) is None:
                self._bot.inactive.pop(name, None)
        self.faults.clear()
        # The bridge last: a route may hide a plugin's command, and must not keep it from loading.
        for name in sorted(allowed, key=lambda name: name == BRIDGE_NAME):
            is_due = name not in self.loaded or name == BRIDGE_NAME
            if is_due and name not in self._unloaded:
                try:
                    self._load(name)
                except PluginFault as fault:
                    log.error("%s is not loaded: %s", name, fault)

    def get(self, word: str) -> Plugin:
        if plugin := self.loaded.get(canonical(word)):
            return plugin
        name = shorten(word, 60)
        raise Refusal("{name} is not loaded.", name=name)

    def change(self, verb: str, word: str) -> Text:
        name = canonical(word)
        try:
            self._change(verb, name)
        except PluginFault as fault:
            log.error("cannot %s %s: %s", verb, name, fault)
            if name in self.loaded:
                raise Refusal("{name} stays as it was: {fault}", name=name, fault=fault) from fault
            raise Refusal("{name} is not loaded: {fault}", name=name, fault=fault) from fault
        return Text("{name} is {state}.", name=name, state=_DONE[verb])

    def _change(self, verb: str, name: str) -> None:
        if verb == "load" and name in self.loaded:
            raise Refusal("{name} is already loaded.", name=name)
        if verb in {"load", "reload"}:
            if name not in self.allowed:
                raise Refusal(
                    "A plugin loads only with AUTOLOAD=1 and its name in ENABLED, in [plugins]."
                )
            self._load(name)
            self._unloaded.discard(name)
            return
        plugin = self.get(name)
        if verb == "unload":
            self._unload(name)
            self._unloaded.add(name)
        elif plugin.enabled != (verb == "enable"):
            plugin.switch(verb == "enable")

    def _load(self, name: str) -> None:
        old = self.loaded.get(name)
        try:
            if name in self._reserved:
                raise PluginFault("a built-in feature has that name")
            new = self._read(name)
            new.switch(old is None or old.enabled)
        except PluginFault as fault:
            if old is None:
                self.faults[name] = str(fault)
                if fault.__cause__:  # Its file exists, so it may have run and stored data before.
                    self._bot.inactive.setdefault(name, None)
            raise
        new.take_place()
        self.loaded[name] = new
        self.faults.pop(name, None)
        if old is None:
            log.info("loaded %s", name)

    def _read(self, name: str) -> Plugin:
        for feature in self._bot.features.values():
            if make := feature.plugins.get(name):
                return cast(Plugin, make(self._bot))
        return PythonPlugin(self._bot, name)

    def _unload(self, name: str) -> None:
        plugin = self.loaded.pop(name)
        plugin.switch(False)
        plugin.forget()
        log.info("unloaded %s", name)
