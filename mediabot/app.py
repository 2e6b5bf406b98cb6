"""Wires the bot to the real world, and runs it as a process."""

import contextlib
import gc
import logging
import os
import signal
import sys
import time
import traceback
from collections.abc import Callable
from functools import partial

from mediabot import built_in
from mediabot.adapters import folders, systemd
from mediabot.adapters.reactor import Reactor
from mediabot.config.reader import ConfigError
from mediabot.config.schema import Config
from mediabot.config.sections.main import DATA_DIR
from mediabot.core import events
from mediabot.core.bot import Bot
from mediabot.core.bus import Subscription
from mediabot.core.network.connection import Connection
from mediabot.runtime.ports import World
from mediabot.services.control import ControlSocket
from mediabot.store.database import Database
from mediabot.store.files import DATABASE_NAME
from mediabot.web.settings import CONSOLE

# A thread that writes a console page keeps the loop waiting so long, several times for each line.
# Python's default is 5 ms.
THREAD_TURN_SECONDS = 0.0002


def database_path(config: Config) -> str:
    return os.path.join(config[DATA_DIR], DATABASE_NAME)


def build_bot(world: World, config: Config, load_config: Callable[[], Config]) -> Bot:
    db = Database(database_path(config), world.workers, built_in.schema())
    bot = Bot(world, config, db, load_config, Connection)
    bot.install_built_in(built_in.features())
    ControlSocket(bot, CONSOLE)
    return bot


def _hide_error_messages(record: logging.LogRecord) -> bool:
    """Give a traceback's places and types alone: a message may quote what somebody typed."""
    error = record.exc_info[1] if record.exc_info else None
    chain: list[BaseException] = []
    while error is not None and error not in chain:
        chain.append(error)
        error = error.__cause__ or error.__context__
    if chain:
        record.exc_text = "\nWhich came from:\n".join(
            "Traceback (most recent call last):\n"
            + "".join(traceback.format_tb(each.__traceback__))
            + type(each).__name__
            for each in chain
        )
    return True


def start_logging(least_shown: int = logging.DEBUG, *, may_quote: bool = False) -> None:
    formatter = logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s")
    formatter.converter = time.gmtime
    formatter.default_time_format, formatter.default_msec_format = "%Y-%m-%dT%H:%M:%SZ", None
    handler = logging.StreamHandler()
    handler.setFormatter(systemd.JournalFormatter() if systemd.logs_to_journal() else formatter)
    handler.setLevel(least_shown)
    if not may_quote:
        handler.addFilter(_hide_error_messages)
    logging.basicConfig(handlers=[handler], level=logging.INFO)


def report_to_systemd(bot: Bot) -> None:
    """Ready means that the data is open. A network that is down is no reason to fail a boot."""

    def tell(state: str, _: object) -> None:
        links = ", ".join(
            f"{name}: {'connected' if network.ready else 'not connected'}"
            for name, network in bot.networks.items()
        )
        systemd.notify(f"{state}STATUS={links}")

    states: dict[type, str] = {events.Started: "READY=1\n", events.Stopping: "STOPPING=1\n"}
    for event in (*states, events.Connected, events.Disconnected, events.Reloaded):
        bot.bus.add(Subscription(event, partial(tell, states.get(event, "")), bot.scope("core")))
    if seconds := systemd.watchdog_seconds():
        bot.scope("core").every(seconds / 3, partial(systemd.notify, "WATCHDOG=1"))


def collect_garbage_regularly(bot: Bot) -> None:
    """A quiet bot seldom reaches the threshold, and a failed task's traceback is a cycle."""

    def collect(generation: int) -> None:
        gc.collect(generation)  # Its count is dropped: `every` would take it for a flow.

    bot.scope("core").every(60, partial(collect, 1))  # Only what is new, so it is quick.
    bot.scope("core").every(3600, partial(collect, 2))


def serve(reactor: Reactor, bot: Bot) -> None:
    """Run until a signal or a command stops the bot."""

    def reload() -> None:
        with contextlib.suppress(ConfigError):  # Already logged.
            bot.reload()

    reactor.on_signal(signal.SIGHUP, reload)
    for number in (signal.SIGTERM, signal.SIGINT):
        reactor.on_signal(number, lambda: bot.stop("Shutting down"))
    sys.setswitchinterval(THREAD_TURN_SECONDS)
    gc.freeze()
    collect_garbage_regularly(bot)
    folder = os.path.dirname(os.path.realpath(bot.db.path))
    with folders.watching(reactor, folder, bot.look_at_database_soon) as is_watching:
        reactor.run(bot.run(hears_of_changes=is_watching))
