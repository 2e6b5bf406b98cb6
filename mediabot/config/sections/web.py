"""`[network_stats]`, `[web]`, and a hub's `[stream.SLUG]`."""

import re
from collections.abc import Iterator
from typing import Any

from mediabot.config.kinds import (
    FLAG,
    PATH,
    SERVICE_URL,
    Kind,
    integer,
    is_loopback,
    list_of,
    matching,
)
from mediabot.config.schema import UNNAMED, Config, Section, Setting
from mediabot.config.sections.connection import CONNECTION

STREAMS_MAX = 16
SLUG = r"[a-z][a-z0-9-]{0,39}"
INGEST_PATH = "/network-stats-api/ingest/"
RESERVED_SLUGS = ("console", "health", "network-stats-api", "network-stats-assets")

_LABEL = matching(r"[^\x00-\x1f\x7f]{1,80}", "text of at most 80 characters")
Faults = Iterator[tuple[Setting[Any], str]]


def _address_range(text: str) -> str:
    import ipaddress

    return str(ipaddress.ip_network(text, strict=False))


NETWORK_STATS = Section(
    "network_stats",
    "Keep 90 days of each network's LUSERS counts. ENABLED holds for every network; the other "
    "keys are for [connection], or else the first network. [network_stats.NAME] sets any of "
    "them for [connection.NAME].",
    repeated=True,
)
ENABLED = Setting(NETWORK_STATS, "ENABLED", FLAG, "0", "Poll, and keep the history.", switch=True)
NETWORK_LABEL = Setting(
    NETWORK_STATS, "LABEL", _LABEL, "", "The network's name. By default, the one its server gives."
)
OUTPUT_FILE = Setting(
    NETWORK_STATS,
    "OUTPUT_FILE",
    PATH,
    "",
    "Where the latest snapshot goes. By default network-stats.json in DATA_DIR, or "
    "network-stats.NAME.json for a further network.",
)
PUBLISH_URL = Setting(
    NETWORK_STATS,
    "PUBLISH_URL",
    SERVICE_URL,
    "",
    f"Send snapshots to this hub address, which ends in {INGEST_PATH}SLUG.",
)
PUBLISH_TOKEN = Setting(
    NETWORK_STATS,
    "PUBLISH_TOKEN",
    matching(r"[A-Za-z0-9_-]{40,128}", "the hub's token: 40 to 128 letters, digits, - and _"),
    "",
    "The stream's token, from `mediabot setup hub`.",
    secret=True,
)
PUBLISH_CA_FILE = Setting(
    NETWORK_STATS, "PUBLISH_CA_FILE", PATH, "", "Trust these certificates instead of the system's."
)

WEB = Section("web", "The dashboard and the console, which `mediabot web` serves.")
BIND = Setting(
    WEB,
    "BIND",
    matching(r"localhost|[0-9a-fA-F:.]+", "an IPv4 or IPv6 address"),
    "127.0.0.1",
    "The address to listen on. Any but loopback needs CERT_FILE.",
)
WEB_PORT = Setting(WEB, "PORT", integer(1, 65535), "9409", "The port to listen on.")
CERT_FILE = Setting(WEB, "CERT_FILE", PATH, "", "Serve HTTPS with this certificate, in PEM.")
KEY_FILE = Setting(WEB, "KEY_FILE", PATH, "", "Its key, if that is a separate file.")
CONSOLE = Setting(WEB, "CONSOLE", FLAG, "0", "Let bot accounts log in at /console/.", switch=True)
HOSTS = Setting(
    WEB,
    "HOSTS",
    list_of(matching(r"[\w.-]+|\[[0-9a-fA-F:.]+\]", "a host name with no port")),
    "",
    "The names under which browsers reach the console, besides localhost.",
)
TRUSTED_PROXIES = Setting(
    WEB,
    "TRUSTED_PROXIES",
    list_of(Kind("an address or a range such as 10.0.0.0/24", _address_range)),
    "",
    "The proxies whose X-Forwarded-For is believed.",
)
EMBED_IN = Setting(
    WEB,
    "EMBED_IN",
    list_of(matching(r"https?://[A-Za-z0-9.-]+(:\d+)?/?", "an origin such as https://example.org")),
    "",
    "Other sites that may show the dashboard in a frame.",
)
HUB_DATABASE = Setting(
    WEB,
    "HUB_DATABASE",
    PATH,
    "",
    "A hub's history. By default hub.db in DATA_DIR.",
    packaged="/var/lib/mediabot/NAME/web/hub.db",
)

STREAM = Section(
    "stream",
    "On a hub, each [stream.SLUG] takes one publisher's snapshots and shows them at /SLUG. "
    "`mediabot setup hub` writes it.",
    repeated=True,
)
STREAM_LABEL = Setting(STREAM, "LABEL", _LABEL, "", "The title. By default, the publisher's.")
TOKEN_SHA256 = Setting(
    STREAM,
    "TOKEN_SHA256",
    matching(r"[0-9a-fA-F]{64}", "a SHA-256 digest of 64 hex digits"),
    "",
    "The digest of the publisher's token. With none, the stream takes no more snapshots.",
)


def first_network(config: Config) -> str:
    """Name the network that a plain `[network_stats]` is about."""
    names = [name or UNNAMED for section, name in config.blocks if section is CONNECTION]
    return UNNAMED if UNNAMED in names or not names else names[0]


def observed_networks(config: Config) -> dict[str, Config]:
    """Return the `[network_stats]` settings of each network whose counts are kept."""
    first, views = first_network(config), {}
    unset = {
        each: each.kind.read("", "") for each in NETWORK_STATS.settings.values() if not each.default
    }
    for name in config.each(CONNECTION):
        own = config.blocks.get((NETWORK_STATS, name), {})
        view = config.with_values({**({} if name == first else unset), **own})
        if view[ENABLED]:
            views[name] = view
    return views


def _own_name(view: Config, section: Section) -> str:
    """Return the `.NAME` of the occurrence that a rule was given."""
    own = view.blocks[section, ""]
    return next((name for (_, name), block in view.blocks.items() if name and block is own), "")


@NETWORK_STATS.rule
def _can_publish(config: Config) -> Faults:
    name = _own_name(config, NETWORK_STATS)
    if name and (CONNECTION, name) not in config.blocks:
        yield ENABLED, f"there is no [connection.{name}] for this section"
    if bool(config[PUBLISH_URL]) != bool(config[PUBLISH_TOKEN]):
        yield PUBLISH_URL, "it goes together with PUBLISH_TOKEN"


@WEB.rule
def _is_private_or_secured(config: Config) -> Faults:
    if not is_loopback(config[BIND]) and not config[CERT_FILE]:
        yield BIND, "an address other than loopback needs CERT_FILE; or put a proxy in front"
    elif not is_loopback(config[BIND]) and config[CONSOLE] and not config[HOSTS]:
        yield CONSOLE, "list in HOSTS the names under which browsers reach it"
    if config[KEY_FILE] and not config[CERT_FILE]:
        yield KEY_FILE, "it needs CERT_FILE"


@STREAM.rule
def _has_its_own_address(config: Config) -> Faults:
    name = _own_name(config, STREAM)
    slugs = [slug for section, slug in config.blocks if section is STREAM and slug]
    if name and not re.fullmatch(SLUG, name):
        yield TOKEN_SHA256, "a slug is a letter, then up to 39 letters, digits and hyphens"
    elif name in RESERVED_SLUGS or (name or UNNAMED) in observed_networks(config):
        yield TOKEN_SHA256, f"the address /{name or UNNAMED} is taken: choose another slug"
    elif name in slugs[STREAMS_MAX:]:
        yield TOKEN_SHA256, f"a hub has at most {STREAMS_MAX} streams"
