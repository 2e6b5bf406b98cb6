"""The AI providers and their budget. Only this file and the settings are loaded at start."""

import functools

from mediabot.config.schema import Config
from mediabot.core.bot import Bot
from mediabot.core.rooms import Chanset, Room
from mediabot.i18n import Text
from mediabot.runtime.imports import import_in_turns
from mediabot.services.ai import settings
from mediabot.store.migration import migrations_beside

MIGRATIONS = migrations_beside(__file__)


def has_provider(bot: Bot) -> bool:
    """Tell whether a model can be asked. The providers' code loads only if the file names one."""
    if not _names_a_provider(bot.config):
        return False
    from mediabot.services.ai.models import Models

    return bot.service(Models).configured


@functools.lru_cache(maxsize=1)  # Wit asks for every line.
def _names_a_provider(config: Config) -> bool:
    return bool(settings.providers_asked(config))


def lacks_provider(room: Room) -> Text | None:
    return None if has_provider(room.network.bot) else Text("an AI provider in my configuration")


META_AI = Chanset(
    "MetaAI",
    Text("Send what is addressed to the bot to the AI providers, and answer it."),
    lacks=lacks_provider,
)


async def load_providers(bot: Bot) -> None:
    """Load the providers' code without holding up the loop."""
    parts = ("cleaning", "wire", "vendors", "providers", "models")
    await import_in_turns(bot.loop, "json", *(f"{__name__}.{part}" for part in parts))
