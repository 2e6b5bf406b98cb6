"""The commands that manage plugins. The manager loads when it is first needed."""

from typing import TYPE_CHECKING

from mediabot.plugin import (
    MASTER,
    OWNER,
    Bot,
    Call,
    Choice,
    Feature,
    LazyModule,
    Needs,
    Text,
    Word,
    events,
)
from mediabot.services.plugins.settings import AUTOLOAD, PLUGINS

if TYPE_CHECKING:
    from mediabot.services.plugins import manager

    from . import commands
else:
    commands = LazyModule(".commands", __package__)
    manager = LazyModule("mediabot.services.plugins.manager")


feature = Feature("plugins", Text("plugins and scripts"), settings=[PLUGINS])


@feature.on(events.Started)
def load_enabled(bot: Bot, _: events.Started) -> None:
    if bot.config[AUTOLOAD]:
        bot.service(manager.Plugins).follow_settings()


@feature.on(events.Reloaded)
def follow_settings(bot: Bot, _: events.Reloaded) -> None:
    bot.service(manager.Plugins).follow_settings()


@feature.command(
    "plugins",
    Text("List the plugins, or show their settings, or the `info` of one."),
    example="plugins config",
    args=[Choice("loaded", "config", "info", optional=True), Word("name", optional=True)],
    needs=MASTER,
)
def plugins(call: Call, view: str | None, name: str | None) -> None:
    commands.plugins(call, view, name)


def _declare_change(verb: str, needs: Needs, purpose: Text) -> None:
    @feature.command(
        f"plugins {verb}",
        purpose,
        example=f"plugins {verb} greeter",
        args=[Word("name")],
        needs=needs,
    )
    def change(call: Call, name: str) -> None:
        commands.change(verb, call, name)


_declare_change("load", OWNER, Text("Load a plugin of ENABLED."))
_declare_change("unload", OWNER, Text("Unload a plugin."))
_declare_change("reload", OWNER, Text("Load a plugin again. If that fails, the old version stays."))
_declare_change("enable", MASTER, Text("Switch a plugin back on."))
_declare_change("disable", MASTER, Text("Switch a plugin off, but keep it loaded."))
