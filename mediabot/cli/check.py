"""`mediabot check`."""

import argparse

from mediabot import built_in
from mediabot.cli import EXIT_BAD_SETUP, perl_settings
from mediabot.config import ini, reader
from mediabot.config.sections.connection import CHANNELS, CONNECTION, NICK, SERVERS, TLS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none of its own."""


def run(options: argparse.Namespace) -> int:
    blocks = ini.parse(reader.read_text(options.conf))[0]
    if perl_settings.is_perl(blocks):
        return _report_on_perl(options.conf, blocks)
    config = built_in.load_config(options.conf, secrets="files")
    for warning in config.warnings:
        print(warning)
    networks = config.each(CONNECTION)
    for name, network in networks.items():
        hosts = ", ".join(host for host, _ in network[SERVERS])
        how = "with TLS" if network[TLS] else "without TLS"
        channels = " ".join(network[CHANNELS]) or "no channel"
        print(f"network {name}: {network[NICK]} on {hosts} {how}, joining {channels}")
    if not networks:
        print("no [connection] section: `mediabot run` needs one")
    print(f"{options.conf} is valid")
    return 0


def _report_on_perl(path: str, blocks: list[ini.Block]) -> int:
    try:
        config = built_in.load_config(path, secrets="files")
        faults, warnings, can_run = [], list(config.warnings), bool(config.each(CONNECTION))
    except reader.ConfigError as error:
        faults, warnings, can_run = error.faults, error.warnings, False
    repairs = [warning for warning in warnings if ": unknown " not in warning]
    print(perl_settings.report(path, blocks, faults + repairs))
    print(f"The bot {'can' if can_run else 'cannot yet'} run with this file.")
    return 0 if can_run else EXIT_BAD_SETUP
