"""`mediabot run`."""

import argparse
import logging
import os
from functools import partial

from mediabot import app
from mediabot.adapters.system import real_world
from mediabot.config import reader
from mediabot.config.reader import ConfigError
from mediabot.config.schema import Config
from mediabot.config.sections.connection import CONNECTION
from mediabot.config.sections.main import DATA_DIR
from mediabot.store.files import lock_folder

log = logging.getLogger("mediabot")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", nargs="?", metavar="URL", help="ircs://[nick@]host[:port]/#channel")


def run(options: argparse.Namespace) -> int:
    app.start_logging()
    if options.url:
        from mediabot.cli.first_run import write_configuration

        write_configuration(options.conf, options.url)
    elif not os.path.exists(options.conf):
        advice = "give a URL such as ircs://irc.example.org/#channel, or use `mediabot try`"
        raise ConfigError([f"{options.conf} does not exist: {advice}"])
    config = load_for_irc(options.conf)
    for warning in config.warnings:
        log.warning("%s", warning)
    with lock_folder(config[DATA_DIR]):
        reactor, world = real_world()
        app.serve(reactor, app.build_bot(world, config, partial(load_for_irc, options.conf)))
    return 0


def load_for_irc(path: str) -> Config:
    config = reader.load(path)
    if not config.each(CONNECTION):
        raise ConfigError([f"{path}: there is no [connection] section"], list(config.warnings))
    return config
