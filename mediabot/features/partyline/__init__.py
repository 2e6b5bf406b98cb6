"""The operators' console. With no PARTYLINE_PORT, nothing more is imported."""

from typing import TYPE_CHECKING

from mediabot.plugin import Bot, Feature, LazyModule, Text, events

from .settings import PARTYLINE_PORT, SECTIONS

if TYPE_CHECKING:
    from . import server
else:
    server = LazyModule(".server", __package__)


feature = Feature("partyline", Text("the operators' console"), settings=SECTIONS)


def open_if_wanted(bot: Bot, _: object) -> None:
    """Start the partyline if it has a port. From then on it follows the settings by itself."""
    if bot.config[PARTYLINE_PORT]:
        bot.service(server.Partyline)


feature.on(events.Started)(open_if_wanted)
feature.on(events.Reloaded)(open_if_wanted)
