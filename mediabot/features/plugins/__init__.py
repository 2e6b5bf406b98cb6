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
    migrations_beside,
)
from mediabot.services.plugins.settings import AUTOLOAD, PLUGINS

from .personal import TABLES

if TYPE_CHECKING:
    from mediabot.services.plugins import manager

    from . import commands
else:
    commands = LazyModule(".commands", __package__)
    manager = LazyModule("mediabot.services.plugins.manager")


feature = Feature(
    "plugins",
    Text("plugins and scripts"),
    settings=[PLUGINS],
    migrations=migrations_beside(__file__),
)
feature.stores(*TABLES)


@feature.on(events.Started)
async def load_enabled(bot: Bot, _: events.Started) -> None:
    if bot.config[AUTOLOAD]:
        await bot.service(manager.Plugins).follow_settings()
    if await bot.db.has_rows("plugin_table"):
        await bot.service(manager.Plugins).recall_tables()


@feature.on(events.Reloaded)
async def follow_settings(bot: Bot, _: events.Reloaded) -> None:
    await bot.service(manager.Plugins).follow_settings()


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
    async def change(call: Call, name: str) -> None:
        await commands.change(verb, call, name)


_declare_change("load", OWNER, Text("Load a plugin of ENABLED."))
_declare_change("unload", OWNER, Text("Unload a plugin."))
_declare_change("reload", OWNER, Text("Load a plugin again. If that fails, the old version stays."))
_declare_change("enable", MASTER, Text("Switch a plugin back on."))
_declare_change("disable", MASTER, Text("Switch a plugin off, but keep it loaded."))
