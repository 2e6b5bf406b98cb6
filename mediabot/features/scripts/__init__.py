"""The script bridge. `[plugins] ENABLED` turns it on like a plugin, and its code loads then."""

from typing import TYPE_CHECKING

from mediabot.plugin import (
    MASTER,
    OWNER,
    Bot,
    Call,
    Choice,
    Feature,
    LazyModule,
    Purging,
    Text,
    Word,
    events,
    migrations_beside,
)
from mediabot.services.plugins.settings import BRIDGE_NAME

from .personal import TABLES
from .settings import SECTIONS

if TYPE_CHECKING:
    from . import commands, erasing, routing
else:
    commands = LazyModule(".commands", __package__)
    erasing = LazyModule(".erasing", __package__)
    routing = LazyModule(".routing", __package__)


def _make_bridge(bot: Bot) -> object:
    return routing.ScriptPlugin(bot)


feature = Feature(
    "scriptdryrun",
    Text("the script bridge"),
    plugins={BRIDGE_NAME: _make_bridge},
    settings=SECTIONS,
    migrations=migrations_beside(__file__),
)
feature.stores(*TABLES)
_VIEWS = ("status", "last", "config", "timers", "events", "canceltimers", "clearevents", "reload")


@feature.on(events.Forgetting)
async def forget(bot: Bot, event: events.Forgetting) -> None:
    if await bot.db.has_rows("script_document"):
        await erasing.forget(bot, event.person)


@feature.on(Purging)
async def note_channel(bot: Bot, event: Purging) -> None:
    if await bot.db.has_rows("script_document"):
        await erasing.note_channel(bot, event)


@feature.command(
    "scriptdryrun",
    Text("Inspect the script bridge, cancel its timers or clear its cooldowns."),
    example="scriptdryrun last",
    args=[Choice(*_VIEWS, optional=True)],
    needs=MASTER,
)
def scriptdryrun(call: Call, view: str | None) -> None:
    commands.scriptdryrun(call, view)


@feature.command(
    "plugins loadscript",
    Text("Load a script that has a manifest as a plugin, until the bot restarts."),
    example="plugins loadscript examples/tally.py",
    args=[Word("path"), Word("name", optional=True)],
    needs=OWNER,
)
async def load_script(call: Call, script: str, name: str | None) -> None:
    await commands.load_script(call, script, name)


@feature.command(
    "plugins cleardata",
    Text("Delete what a script or a plugin has put in its store."),
    example="plugins cleardata tally",
    args=[Word("name")],
    needs=OWNER,
)
async def clear_data(call: Call, name: str) -> None:
    await commands.clear_data(call, name)
