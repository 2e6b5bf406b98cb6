"""Accounts, and the services accounts linked to them."""

import enum
from collections.abc import Mapping
from sqlite3 import Connection
from typing import NamedTuple

from mediabot.runtime.errors import Refusal
from mediabot.store import addresses
from mediabot.text import lazy_pattern

_NAME = lazy_pattern(r"[A-Za-z0-9_\[\]\\^{}|`][A-Za-z0-9_\[\]\\^{}|`.-]{0,31}")


class Level(enum.IntEnum):
    USER = 1
    ADMINISTRATOR = 2
    MASTER = 3
    OWNER = 4

    @property
    def label(self) -> str:
        return self.name.capitalize()

    @classmethod
    def named(cls, word: str) -> "Level":
        try:
            return cls.ADMINISTRATOR if word.lower() == "admin" else cls[word.upper()]
        except KeyError:
            raise ValueError(word) from None


class Account(NamedTuple):
    id: int
    name: str
    level: Level
    created_at: int
    password: str
    claim_code: str
    claim_mask: str
    claim_until: int


def if_still_proven(account: Account | None, proven_hash: str) -> Account | None:
    """A login of any kind holds only while its account keeps the password that was given."""
    return account if account and account.password == proven_hash else None


def everyone(db: Connection) -> list[Account]:
    rows = db.execute(f"SELECT {', '.join(Account._fields)} FROM account ORDER BY name")
    return [Account(row[0], row[1], Level(row[2]), *row[3:]) for row in rows]


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise Refusal("An account's name is up to 32 of the characters allowed in a nick.")


def add(db: Connection, name: str, level: Level, now: float, password: str = "") -> int:
    check_name(name)
    row = db.execute(
        "INSERT INTO account (name, level, created_at, password) VALUES (?, ?, ?, ?)"
        " ON CONFLICT DO NOTHING RETURNING id",
        (name, int(level), int(now), password),
    ).fetchone()
    if row is None:
        raise Refusal("The account {name} already exists.", name=name)
    return int(row[0])


def add_first_owner(db: Connection, name: str, now: float, password: str) -> int:
    if db.execute("SELECT 1 FROM account").fetchone():
        raise Refusal("That code has been used.")
    return add(db, name, Level.OWNER, now, password)


def remove(db: Connection, account_id: int) -> None:
    _keep_an_owner(db, account_id)
    db.execute("DELETE FROM account WHERE id = ?", (account_id,))


def set_level(db: Connection, account_id: int, level: Level) -> None:
    if level < Level.OWNER:
        _keep_an_owner(db, account_id)
    db.execute("UPDATE account SET level = ? WHERE id = ?", (int(level), account_id))


def set_password(db: Connection, account_id: int, password: str) -> None:
    db.execute(
        "UPDATE account SET password = ?, claim_code = '' WHERE id = ?", (password, account_id)
    )


def require_unchanged(db: Connection, proven: Account) -> None:
    """Refuse if the password or code that was proven has changed meanwhile."""
    unchanged = db.execute(
        "SELECT 1 FROM account WHERE id = ? AND password = ? AND claim_code = ?",
        (proven.id, proven.password, proven.claim_code),
    )
    if not unchanged.fetchone():
        raise Refusal("That account has just changed.")


def change_password(db: Connection, proven: Account, password: str) -> None:
    require_unchanged(db, proven)
    set_password(db, proven.id, password)


def replace_password(
    db: Connection, proven: Account, password: str, kept_link: tuple[str, str]
) -> str:
    """Also remove each link but one, since a thief may have made it. List those removed."""
    change_password(db, proven, password)
    removed = db.execute(
        "DELETE FROM services_link WHERE account_id = ? AND (network, name) != (?, ?)"
        " RETURNING network, name",
        (proven.id, *kept_link),
    )
    return links_of(dict.fromkeys(removed, proven.id), proven.id)


def revoke_trust(db: Connection, account_id: int) -> None:
    """Remove the links and forget the addresses, since a thief may have added either."""
    db.execute("DELETE FROM services_link WHERE account_id = ?", (account_id,))
    addresses.forget(db, account_id)


def await_claim(db: Connection, account_id: int, code: str, mask: str, until: float) -> None:
    """Block every login to an account, until somebody gives its one-time code."""
    _keep_an_owner(db, account_id)
    db.execute(
        "UPDATE account SET password = '', claim_code = ?, claim_mask = ?, claim_until = ?"
        " WHERE id = ?",
        (code, mask, int(until), account_id),
    )
    revoke_trust(db, account_id)


def link(db: Connection, network: str, services_key: str, account_id: int) -> None:
    unlink(db, network, account_id)
    db.execute(
        "INSERT OR REPLACE INTO services_link VALUES (?, ?, ?)", (network, services_key, account_id)
    )


def unlink(db: Connection, network: str, account_id: int) -> bool:
    query = "DELETE FROM services_link WHERE network = ? AND account_id = ?"
    return db.execute(query, (network, account_id)).rowcount > 0


def links_of(links: Mapping[tuple[str, str], int], account_id: int) -> str:
    """List an account's links for people to read, as in `ann (libera), anne (oftc)`."""
    own = sorted(link for link, linked_id in links.items() if linked_id == account_id)
    return ", ".join(f"{name} ({network})" for network, name in own)


def _keep_an_owner(db: Connection, leaving_id: int) -> None:
    query = "SELECT id FROM account WHERE level = ? AND password != ''"
    if db.execute(query, (int(Level.OWNER),)).fetchall() == [(leaving_id,)]:
        raise Refusal("That would leave the bot no Owner.")
