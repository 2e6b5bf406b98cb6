"""Wires the bot to the real world, and runs it as a process."""

import contextlib
import gc
import logging
import os
import signal
import time
from collections.abc import Callable

from mediabot.adapters.reactor import Reactor
from mediabot.config.reader import ConfigError
from mediabot.config.schema import Config
from mediabot.config.sections.main import DATA_DIR
from mediabot.core.bot import Bot
from mediabot.core.feature import Feature
from mediabot.runtime.discovery import import_members
from mediabot.runtime.ports import World
from mediabot.store.database import Database
from mediabot.store.files import DATABASE_NAME

# Log lines wait in their thousands for a batch. At the default of 700, the collector
# would walk them all again and again, and find nothing.
YOUNG_OBJECTS_BEFORE_COLLECTION = 20_000


def built_in_features() -> list[Feature]:
    return [module.feature for module in import_members("mediabot.features")]


def database_path(config: Config) -> str:
    return os.path.join(config[DATA_DIR], DATABASE_NAME)


def build_bot(world: World, config: Config, load_config: Callable[[], Config]) -> Bot:
    bot = Bot(world, config, Database(database_path(config), world.workers), load_config)
    for feature in built_in_features():
        bot.install(feature)
    return bot


def start_logging(least_shown: int = logging.DEBUG) -> None:
    formatter = logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s")
    formatter.converter = time.gmtime
    formatter.default_time_format, formatter.default_msec_format = "%Y-%m-%dT%H:%M:%SZ", None
    handler = logging.StreamHandler()
    handler.setFormatter(formatter)
    handler.setLevel(least_shown)
    logging.basicConfig(handlers=[handler], level=logging.INFO)


def serve(reactor: Reactor, bot: Bot) -> None:
    """Run until a signal or a command stops the bot."""

    def reload() -> None:
        with contextlib.suppress(ConfigError):  # Already logged.
            bot.reload()

    reactor.on_signal(signal.SIGHUP, reload)
    for number in (signal.SIGTERM, signal.SIGINT):
        reactor.on_signal(number, lambda: bot.stop("Shutting down"))
    gc.freeze()
    gc.set_threshold(YOUNG_OBJECTS_BEFORE_COLLECTION)
    reactor.run(bot.run())
