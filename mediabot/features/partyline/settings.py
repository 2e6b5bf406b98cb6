"""The partyline's keys in `[main]`."""

from collections.abc import Iterator

from mediabot.plugin import MAIN, Config, Setting, is_loopback, kinds

IN_MAIN = MAIN.part()

PARTYLINE_PORT = Setting(
    IN_MAIN,
    "PARTYLINE_PORT",
    kinds.PORT,
    "0",
    "The TCP port of the operators' console, such as 23456. 0 turns it off.",
    switch=True,
)
PARTYLINE_BIND = Setting(
    IN_MAIN,
    "PARTYLINE_BIND",
    kinds.matching(r"localhost|[0-9.]+|[0-9a-fA-F.]*:[0-9a-fA-F:.]+", "an IP address"),
    "127.0.0.1",
    "Its address. Any but a loopback one needs PARTYLINE_CERT_FILE.",
)
PARTYLINE_CERT_FILE = Setting(
    IN_MAIN,
    "PARTYLINE_CERT_FILE",
    kinds.PATH,
    "",
    "A certificate in PEM. With one, it speaks only TLS.",
)
PARTYLINE_KEY_FILE = Setting(
    IN_MAIN,
    "PARTYLINE_KEY_FILE",
    kinds.PATH,
    "",
    "The certificate's key, unless that file holds it.",
)


@IN_MAIN.rule
def _passwords_never_cross_a_network_in_clear(config: Config) -> Iterator[tuple[Setting[str], str]]:
    is_exposed = config[PARTYLINE_PORT] and not is_loopback(config[PARTYLINE_BIND])
    if is_exposed and not config[PARTYLINE_CERT_FILE]:
        yield PARTYLINE_BIND, "an address other than loopback needs TLS: set PARTYLINE_CERT_FILE"


SECTIONS = [IN_MAIN]
