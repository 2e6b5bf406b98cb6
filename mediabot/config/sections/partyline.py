"""The partyline's keys in `[main]`."""

from collections.abc import Iterator

from mediabot.config.kinds import PATH, PORT, is_loopback, matching
from mediabot.config.schema import Config, Setting
from mediabot.config.sections.main import MAIN

PARTYLINE_PORT = Setting(
    MAIN,
    "PARTYLINE_PORT",
    PORT,
    "0",
    "The TCP port of the operators' console, such as 23456. 0 turns it off.",
    switch=True,
)
PARTYLINE_BIND = Setting(
    MAIN,
    "PARTYLINE_BIND",
    matching(r"localhost|[0-9.]+|[0-9a-fA-F.]*:[0-9a-fA-F:.]+", "an IP address"),
    "127.0.0.1",
    "Its address. Any but a loopback one needs PARTYLINE_CERT_FILE.",
)
PARTYLINE_CERT_FILE = Setting(
    MAIN, "PARTYLINE_CERT_FILE", PATH, "", "A certificate in PEM. With one, it speaks only TLS."
)
PARTYLINE_KEY_FILE = Setting(
    MAIN, "PARTYLINE_KEY_FILE", PATH, "", "The certificate's key, unless that file holds it."
)


@MAIN.rule
def _passwords_never_cross_a_network_in_clear(config: Config) -> Iterator[tuple[Setting[str], str]]:
    is_exposed = config[PARTYLINE_PORT] and not is_loopback(config[PARTYLINE_BIND])
    if is_exposed and not config[PARTYLINE_CERT_FILE]:
        yield PARTYLINE_BIND, "an address other than loopback needs TLS: set PARTYLINE_CERT_FILE"
