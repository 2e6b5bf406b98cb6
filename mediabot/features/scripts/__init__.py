"""The script bridge. `[plugins] ENABLED` turns it on like a plugin, and its code loads then."""

from typing import TYPE_CHECKING

from mediabot.plugin import MASTER, Bot, Call, Choice, Feature, LazyModule, Text
from mediabot.services.plugins.settings import BRIDGE_NAME

from .settings import SECTIONS

if TYPE_CHECKING:
    from . import commands, routing
else:
    commands = LazyModule(".commands", __package__)
    routing = LazyModule(".routing", __package__)


def _make_bridge(bot: Bot) -> object:
    return routing.ScriptPlugin(bot)


feature = Feature(
    "scriptdryrun",
    Text("the script bridge"),
    plugins={BRIDGE_NAME: _make_bridge},
    settings=SECTIONS,
)
_VIEWS = ("status", "last", "config", "timers", "events", "canceltimers", "clearevents", "reload")


@feature.command(
    "scriptdryrun",
    Text("Inspect the script bridge, cancel its timers or clear its cooldowns."),
    example="scriptdryrun last",
    args=[Choice(*_VIEWS, optional=True)],
    needs=MASTER,
)
def scriptdryrun(call: Call, view: str | None) -> None:
    commands.scriptdryrun(call, view)
