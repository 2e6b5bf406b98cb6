"""Which search engine the settings choose."""

from collections.abc import Callable

from mediabot.plugin import Config, World

from . import settings
from .search import Engine, Tavily
from .searxng import Searxng
from .wikipedia import Wikipedia

ENGINES: dict[str, Callable[[World, Config], Engine]] = {
    Tavily.name: Tavily,
    Searxng.name: Searxng,
    Wikipedia.name: Wikipedia,
}


def engine_name(config: Config) -> str:
    if config.has(settings.TAVILY) and config[settings.TAVILY_KEY]:
        return Tavily.name
    if config[settings.SEARXNG_URL]:
        return Searxng.name
    return Wikipedia.name if config[settings.WIKIPEDIA] else ""
