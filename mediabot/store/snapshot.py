"""Everything that the bot keeps in memory, read in one transaction."""

from sqlite3 import Connection
from typing import NamedTuple

from mediabot.i18n import Language
from mediabot.store import accounts, channels, languages, rules
from mediabot.store.accounts import Account
from mediabot.store.channels import Registration


class Snapshot(NamedTuple):
    revision: int
    accounts: list[Account]
    links: dict[tuple[str, str], int]  # Account ids, by network and folded services account.
    channels: list[Registration]
    ignores: dict[tuple[str, int | None], list[str]]  # Masks, by network and channel id.
    casemappings: dict[str, str]
    sts: dict[str, tuple[int, int]]  # Port and expiry, by host.
    account_languages: dict[int, Language]  # By id, as is the next. Only those that were chosen.
    channel_languages: dict[int, Language]
    channel_options: dict[int, dict[str, str]]  # By channel id, as is the next.
    command_rules: dict[int, dict[str, int]]

    def language_of(self, account: Account | None) -> Language | None:
        """Return the language that somebody has chosen for private answers, if any."""
        return self.account_languages.get(account.id) if account else None


def take(db: Connection) -> Snapshot:
    ignores: dict[tuple[str, int | None], list[str]] = {}
    for network, channel_id, mask in db.execute("SELECT * FROM ignored ORDER BY mask"):
        ignores.setdefault((network, channel_id), []).append(mask)
    links = db.execute("SELECT * FROM services_link")
    return Snapshot(
        revision(db),
        accounts.everyone(db),
        {(network, name): account_id for network, name, account_id in links},
        channels.registered(db),
        ignores,
        dict(db.execute("SELECT * FROM network")),
        {host: (port, until) for host, port, until in db.execute("SELECT * FROM sts")},
        languages.of_accounts(db),
        languages.of_channels(db),
        rules.options(db),
        rules.rules(db),
    )


def take_if_changed(db: Connection, known_revision: int) -> Snapshot | None:
    return None if revision(db) == known_revision else take(db)


def revision(db: Connection) -> int:
    return int(db.execute("SELECT number FROM revision").fetchone()[0])


def mark_changed(db: Connection) -> None:
    """Call this in every transaction that changes what a snapshot holds."""
    db.execute("UPDATE revision SET number = number + 1")


def set_casemapping(db: Connection, network: str, casemapping: str) -> None:
    db.execute("INSERT OR REPLACE INTO network VALUES (?, ?)", (network, casemapping))


def set_sts(db: Connection, host: str, port: int, expires_at: float) -> None:
    db.execute("INSERT OR REPLACE INTO sts VALUES (?, ?, ?)", (host, port, int(expires_at)))
