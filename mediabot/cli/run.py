"""`mediabot run`."""

import logging
import os
from functools import partial
from typing import TYPE_CHECKING

from mediabot import app, built_in
from mediabot.adapters.system import real_world
from mediabot.cli.owner import become_owner
from mediabot.config.reader import ConfigError
from mediabot.config.schema import Config
from mediabot.config.sections.connection import CA_FILE, CERT_FILE, CONNECTION, KEY_FILE
from mediabot.config.sections.main import DATA_DIR
from mediabot.store.files import lock_folder

if TYPE_CHECKING:
    import argparse

log = logging.getLogger("mediabot")


def add_arguments(parser: "argparse.ArgumentParser") -> None:
    parser.add_argument("url", nargs="?", metavar="URL", help="ircs://[nick@]host[:port]/#channel")


def run(options: "argparse.Namespace") -> int:
    app.start_logging()
    if options.url:
        from mediabot.cli.first_run import write_configuration

        write_configuration(options.conf, options.url)
    elif not os.path.exists(options.conf):
        advice = "give a URL such as ircs://irc.example.org/#channel, or use `mediabot try`"
        raise ConfigError([f"{options.conf} does not exist: {advice}"])
    config = _load_at_start(options.conf)
    for warning in config.warnings:
        log.warning("%s", warning)
    become_owner(config[DATA_DIR])
    if os.geteuid() == 0:
        log.warning("running as root: a user of its own would be safer")
    with lock_folder(config[DATA_DIR]):
        reactor, world = real_world()
        bot = app.build_bot(world, config, partial(reload_for_irc, options.conf))
        app.report_to_systemd(bot)
        app.serve(reactor, bot)
    return 0


def _load_at_start(path: str) -> Config:
    try:
        return load_for_irc(path)
    except ConfigError:
        from mediabot.cli.check import refuse_the_perl_bots

        refuse_the_perl_bots(path)
        raise


def load_for_irc(path: str) -> Config:
    config = built_in.load_config(path)
    if not config.each(CONNECTION):
        raise ConfigError([f"{path}: there is no [connection] section"], list(config.warnings))
    return config


def reload_for_irc(path: str) -> Config:
    """Refuse settings for which the bot might leave a network, and could not come back."""
    config = load_for_irc(path)
    faults = [
        f"{path}: {setting.key}: cannot read {network[setting]}"
        for network in config.each(CONNECTION).values()
        for setting in (CA_FILE, CERT_FILE, KEY_FILE)
        if network[setting] and not os.access(network[setting], os.R_OK)
    ]
    if faults:
        raise ConfigError(faults, list(config.warnings), config.values)
    return config
