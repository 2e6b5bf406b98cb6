"""`mediabot try`: the real bot in a practice channel on the terminal, with you as Owner.

Its data is thrown away afterwards. If there is a configuration file, its settings are used, except
for the networks, their statistics, the data folder and anything that opens a port.
"""

import argparse
import logging
import os
import sys
import tempfile
from functools import partial

from mediabot import app, built_in
from mediabot.adapters.system import real_world
from mediabot.cli import load_or_defaults
from mediabot.cli.practice_server import CHANNEL, YOU, PracticeServer
from mediabot.config.schema import UNNAMED, Config
from mediabot.config.sections import connection, main
from mediabot.core.accounts import passwords
from mediabot.core.bot import Bot
from mediabot.features import plugins
from mediabot.irc.message import LineReader
from mediabot.runtime.tasks import Scope, any_done, sleep
from mediabot.services.statistics import settings as stats_settings
from mediabot.store import accounts

ANSWER_WAIT_SECONDS = 90  # For piped input, before the next line is typed anyway.
POLL_SECONDS = 0.01


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none of its own."""


def run(options: argparse.Namespace) -> int:
    app.start_logging(logging.ERROR, may_quote=True)
    with tempfile.TemporaryDirectory(prefix="mediabot-") as folder:
        load = partial(_practice_config, options.conf, folder)
        reactor, world = real_world()
        server = PracticeServer(world.loop, partial(print, flush=True))
        bot = app.build_bot(world._replace(sockets=server), load(), load)
        Scope(world.loop, "practice").spawn(_converse(bot, server))
        app.serve(reactor, bot)
    return 0


def _practice_config(path: str, folder: str) -> Config:
    config = load_or_defaults(path)
    practice = built_in.parse_config(
        f"[connection]\nCONN_SERVER=practice\nCONN_CHANNELS={CHANNEL}", path, {}
    )
    kept_back = (connection.CONNECTION, stats_settings.NETWORK_STATS)
    blocks = {key: given for key, given in config.blocks.items() if key[0] not in kept_back}
    return config.with_values(
        {
            **{key: practice[key] for section in kept_back for key in section.settings.values()},
            main.DATA_DIR: folder,
            main.SEND_INTERVAL_MS: 0,
            main.NICKFLOOD_MAX_COMMANDS: 0,
            main.CHANFLOOD_MAX_COMMANDS: 0,
        },
        {**blocks, **practice.blocks},
    )


async def _converse(bot: Bot, server: PracticeServer) -> None:
    try:
        await server.joined
        for loading in list(bot.scope(plugins.feature.name).tasks):
            await any_done([loading])
        hashed = await bot.logins.hash(passwords.new_code())
        owner = await bot.directory.change(accounts.add_first_owner, YOU, bot.now(), hashed)
        await bot.directory.change(accounts.link, UNNAMED, YOU, owner)
        prefix = bot.config[main.COMMAND_CHAR]
        print(f"You are the Owner, in {CHANNEL}. Try {prefix}help, or {prefix}seen ann.")
        print("`/msg TEXT` is private, `/as NICK TEXT` speaks as a guest, `/quit` leaves.")
        await _read_terminal(bot, server)
    finally:
        bot.stop("Bye")


async def _read_terminal(bot: Bot, server: PracticeServer) -> None:
    keyboard, lines = bot.world.workers(1), LineReader()
    while True:
        data = await keyboard.run(partial(os.read, sys.stdin.fileno(), 1 << 16))
        for line in lines.feed(data or b"\n"):
            if line.strip().lower() == "/quit":
                return
            if not sys.stdin.isatty():
                print(f"<{YOU}> {line}")
            running = _tasks(bot)
            server.type(line)
            if not sys.stdin.isatty():
                await _wait_for_answer(bot, running)
        if not data:
            return


def _tasks(bot: Bot) -> set[object]:
    return {task for scope in bot.scopes.values() for task in scope.tasks}


async def _wait_for_answer(bot: Bot, already_running: set[object]) -> None:
    for _ in range(int(ANSWER_WAIT_SECONDS / POLL_SECONDS)):
        await sleep(bot.loop, POLL_SECONDS)
        if _tasks(bot) <= already_running:
            return
