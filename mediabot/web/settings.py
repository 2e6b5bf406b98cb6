"""`[web]`, and a hub's `[stream.SLUG]`."""

import re

from mediabot.config.kinds import (
    FLAG,
    PATH,
    Kind,
    integer,
    is_loopback,
    list_of,
    matching,
)
from mediabot.config.schema import UNNAMED, Config, Section, Setting
from mediabot.services.statistics.settings import LABEL, Faults, observed_networks, own_name

STREAMS_MAX = 16
SLUG = r"[a-z][a-z0-9-]{0,39}"
RESERVED_SLUGS = ("console", "health", "network-stats-api", "network-stats-assets")


def _address_range(text: str) -> str:
    import ipaddress

    return str(ipaddress.ip_network(text, strict=False))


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
STREAM_LABEL = Setting(STREAM, "LABEL", LABEL, "", "The title. By default, the publisher's.")
TOKEN_SHA256 = Setting(
    STREAM,
    "TOKEN_SHA256",
    matching(r"[0-9a-fA-F]{64}", "a SHA-256 digest of 64 hex digits"),
    "",
    "The digest of the publisher's token. With none, the stream takes no more snapshots.",
)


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
    name = own_name(config, STREAM)
    slugs = [slug for section, slug in config.blocks if section == STREAM and slug]
    if name and not re.fullmatch(SLUG, name):
        yield TOKEN_SHA256, "a slug is a letter, then up to 39 letters, digits and hyphens"
    elif name in RESERVED_SLUGS or (name or UNNAMED) in observed_networks(config):
        yield TOKEN_SHA256, f"the address /{name or UNNAMED} is taken: choose another slug"
    elif name in slugs[STREAMS_MAX:]:
        yield TOKEN_SHA256, f"a hub has at most {STREAMS_MAX} streams"


SECTIONS = [WEB, STREAM]
