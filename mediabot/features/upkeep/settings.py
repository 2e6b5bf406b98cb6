"""`[backup]` and `[metrics]`."""

from collections.abc import Iterator
from typing import Any

from mediabot.plugin import Config, Section, Setting, is_loopback, kinds

BACKUP = Section("backup", "The daily backup, in DATA_DIR/backups.")
KEEP_DAILY = Setting(
    BACKUP,
    "KEEP_DAILY",
    kinds.integer(0, 366),
    "7",
    "How many to keep, and so for how many days erased data lives on. 0 takes none.",
)

METRICS = Section("metrics", "Prometheus metrics at /metrics, and a health check at /health.")
METRICS_PORT = Setting(METRICS, "PORT", kinds.PORT, "0", "Their port. 0 is off.", switch=True)
METRICS_BIND = Setting(
    METRICS,
    "BIND",
    kinds.matching(r"[0-9a-fA-F:.]+|localhost", "an IPv4 or IPv6 address"),
    "127.0.0.1",
    "The address to listen on. Any but loopback needs CERT_FILE.",
)
METRICS_CERT_FILE = Setting(
    METRICS, "CERT_FILE", kinds.PATH, "", "Serve HTTPS with this certificate."
)
METRICS_KEY_FILE = Setting(
    METRICS, "KEY_FILE", kinds.PATH, "", "Its key, if that is a separate file."
)


@METRICS.rule
def _private_or_encrypted(config: Config) -> Iterator[tuple[Setting[Any], str]]:
    if not is_loopback(config[METRICS_BIND]) and not config[METRICS_CERT_FILE]:
        yield METRICS_BIND, "an address other than loopback needs CERT_FILE"


SECTIONS = [BACKUP, METRICS]
