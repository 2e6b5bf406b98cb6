"""`mediabot check`."""

import argparse

from mediabot.config import reader
from mediabot.config.sections.connection import CHANNELS, CONNECTION, NICK, SERVERS, TLS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none of its own."""


def run(options: argparse.Namespace) -> int:
    config = reader.load(options.conf, secrets="files")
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
