"""`mediabot check`."""

import argparse

from mediabot import built_in
from mediabot.cli import plugins
from mediabot.cli.doctor import sources
from mediabot.cli.owner import become_owner
from mediabot.config import ini, reader
from mediabot.config.sections.connection import CHANNELS, CONNECTION, NICK, SERVERS, TLS
from mediabot.config.sections.main import DATA_DIR
from mediabot.features.scripts import attaching
from mediabot.services.plugins.settings import AUTOLOAD


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none of its own."""


def run(options: argparse.Namespace) -> int:
    refuse_the_perl_bots(options.conf)
    config = built_in.load_config(options.conf, secrets="files")
    found: list[str] = []
    if config[AUTOLOAD]:
        become_owner(config[DATA_DIR])  # A plugin is code, and must not run as root.
        config, _, found, faults = plugins.read_all(config)
        if faults:
            raise reader.ConfigError(faults, list(config.warnings))
        found += attaching.faults(config)
    for finding in sources.check(config):
        found.append(f"{finding.check}: {'; '.join(filter(None, [finding.message, finding.fix]))}")
    for line in [*config.warnings, *found]:
        print(line)
    networks = config.each(CONNECTION)
    for name, network in networks.items():
        hosts = ", ".join(host for host, _ in network[SERVERS])
        how = "with TLS" if network[TLS] else "without TLS"
        channels = " ".join(network[CHANNELS]) or "only channels that are already registered"
        print(f"network {name}: {network[NICK]} on {hosts} {how}, joining {channels}")
    if not networks:
        print("no [connection] section: `mediabot run` needs one")
    print(f"{options.conf} is valid")
    return 0


def refuse_the_perl_bots(path: str) -> None:
    """Refuse a Perl Mediabot's file, which has [mysql], or names a network but no server."""
    blocks = ini.parse(reader.read_text(path))[0]
    keys = {entry.key for block in blocks for entry in block.entries}
    has_database = any(block.name.lower() == "mysql" for block in blocks)
    if has_database or ("CONN_SERVER_NETWORK" in keys and "CONN_SERVER" not in keys):
        advice = f"mediabot import perl --old-conf {path} --conf NEW_FILE"
        raise reader.ConfigError([f"{path} is the Perl Mediabot's. To convert it: {advice}"])
