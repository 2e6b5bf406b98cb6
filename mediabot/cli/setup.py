"""`mediabot setup hub` and `mediabot setup publisher`.

A token is shown once, alone on standard output, and is never an argument. The hub keeps its digest.
"""

import argparse
import getpass
import os
import re
import secrets
import sys

from mediabot.cli.setup_host import Host
from mediabot.config.schema import Setting
from mediabot.config.sections.connection import CONNECTION
from mediabot.core.accounts.passwords import token_digest
from mediabot.runtime.errors import Unavailable
from mediabot.services.statistics import settings as stats_settings
from mediabot.services.statistics.settings import INGEST_PATH
from mediabot.web import settings
from mediabot.web.settings import SLUG


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("role", choices=["hub", "publisher"])
    parser.add_argument(
        "--root",
        default="/",
        metavar="DIR",
        help="work on the system in this folder; start nothing",
    )
    hub = parser.add_argument_group("hub")
    hub.add_argument("--stream", default="", metavar="SLUG", help="shown at /SLUG")
    hub.add_argument("--label", help="the dashboard's title")
    hub.add_argument("--rotate", action="store_true", help="replace the stream's token")
    publisher = parser.add_argument_group("publisher")
    publisher.add_argument("--url", help=f"https://HUB{INGEST_PATH}SLUG; by default, unchanged")
    publisher.add_argument("--network", metavar="NAME", help="for [connection.NAME]")
    publisher.add_argument("--ca-file", metavar="FILE", help="trust this authority for the hub")


def run(options: argparse.Namespace) -> int:
    host = Host(options.root, options.conf)
    is_hub = options.role == "hub"
    (_set_up_hub if is_hub else _set_up_publisher)(host, options)
    if host.packaged:
        unit = f"{'mediabot-web' if is_hub else 'mediabot'}@{host.instance}.service"
        host.start(unit)
        _tell(f"{unit} is enabled" + (" and running" if host.is_running else ""))
    else:
        _tell(f"start `mediabot {'web' if is_hub else 'run'}`, or send it SIGHUP if it is running")
    return 0


def _set_up_hub(host: Host, options: argparse.Namespace) -> None:
    slug = options.stream
    if not re.fullmatch(SLUG, slug):
        raise Unavailable("usage", "--stream needs a slug: a to z, then up to 39 of a-z, 0-9 and -")
    known = host.settings().each(settings.STREAM).get(slug)
    if options.rotate and known is None:
        raise Unavailable("usage", f"there is no stream {slug} to rotate")
    values = _given("--label", settings.STREAM_LABEL, options.label)
    token = ""
    if options.rotate or known is None or not known[settings.TOKEN_SHA256]:
        token = secrets.token_urlsafe(32)
        values[settings.TOKEN_SHA256.key] = token_digest(token)
    host.set_keys(f"stream.{slug}", values)
    if token:  # Print it now, so that it is not lost if the service fails to start.
        _tell(f"wrote {host.conf}; this token for {INGEST_PATH}{slug} will not be shown again")
        print(token, flush=True)
    else:
        _tell(f"the stream {slug} keeps its token; --rotate makes a new one")


def _set_up_publisher(host: Host, options: argparse.Namespace) -> None:
    config = host.settings()
    first = stats_settings.first_network(config)
    network = (options.network or first).lower()
    if network not in config.each(CONNECTION):
        header = f"[connection.{network}]" if options.network else "[connection]"
        raise Unavailable("usage", f"{host.conf} has no {header} section")
    known = stats_settings.observed_networks(config).get(network)
    if not options.url and not (known and known[stats_settings.PUBLISH_URL]):
        raise Unavailable("usage", f"give the hub's address: --url https://HUB{INGEST_PATH}SLUG")
    if options.url and not re.search(f"{INGEST_PATH}{SLUG}/?$", options.url):
        raise Unavailable("usage", f"--url must end in {INGEST_PATH}SLUG")
    values = _given("--url", stats_settings.PUBLISH_URL, options.url)
    values |= _given(
        "--ca-file",
        stats_settings.PUBLISH_CA_FILE,
        options.ca_file and os.path.abspath(options.ca_file),
    )
    values |= _given("the token", stats_settings.PUBLISH_TOKEN, _read_token())
    values |= {f"{stats_settings.PUBLISH_TOKEN.key}_FILE": None, stats_settings.ENABLED.key: "1"}
    has_own = network != first or (stats_settings.NETWORK_STATS, network) in config.blocks
    host.set_keys(f"network_stats.{network}" if has_own else "network_stats", values)
    _tell(f"wrote {host.conf}")


def _read_token() -> str:
    token = getpass.getpass("The hub's token: ") if sys.stdin.isatty() else sys.stdin.readline()
    if token := token.removeprefix("\ufeff").strip():
        return token
    raise Unavailable("usage", "expected the hub's token on standard input")


def _given(name: str, setting: Setting[str], value: str | None) -> dict[str, str | None]:
    """Check a value before it becomes a line of the file."""
    if value is None:
        return {}
    try:
        if "\n" in value or "\r" in value:
            raise ValueError
        setting.kind.read(value, "")
    except ValueError:
        raise Unavailable("usage", f"{name}: expected {setting.kind.expects}") from None
    return {setting.key: value}


def _tell(note: str) -> None:
    print(note, file=sys.stderr)
