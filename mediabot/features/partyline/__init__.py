"""The operators' console. With no PARTYLINE_PORT, nothing more is imported."""

from mediabot.config.sections.partyline import PARTYLINE_PORT
from mediabot.core.bot import Bot
from mediabot.core.events import Reloaded, Started
from mediabot.core.feature import Feature
from mediabot.i18n import Text

feature = Feature("partyline", Text("the operators' console", "la console des opérateurs"))


def open_if_wanted(bot: Bot, _: object) -> None:
    """Once made, the partyline follows the settings by itself."""
    if bot.config[PARTYLINE_PORT]:
        from mediabot.features.partyline.server import Partyline

        bot.service(Partyline)


feature.on(Started)(open_if_wanted)
feature.on(Reloaded)(open_if_wanted)
