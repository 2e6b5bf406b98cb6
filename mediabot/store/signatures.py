"""Who wrote a row of a channel's memory: a nick to show, and what was proven at the time."""

from sqlite3 import Connection
from typing import Literal, NamedTuple

from mediabot.store.people import Person

COLUMNS = "nick, nick_key, services, account_id"


class Signature(NamedTuple):
    """All of it is empty once its author has asked to be forgotten."""

    nick: str = ""
    nick_key: str = ""
    services: str = ""  # Folded.
    account_id: int = 0

    @property
    def is_proven(self) -> bool:
        return bool(self.services or self.account_id)

    def shares_proof(self, other: "Signature") -> bool:
        return 0 != self.account_id == other.account_id or "" != self.services == other.services

    def is_of(self, person: Person, network: str) -> bool:
        return person.owns(network, self.nick_key, self.services, self.account_id)


def unsign(db: Connection, table: Literal["quote", "factoid"], person: Person) -> int:
    """Take a person's name off what they gave the channel, and return how many rows had it."""
    blank = f"UPDATE {table} SET ({COLUMNS}) = ('', '', '', 0)"
    return _apply(db, blank, person)


def erase(db: Connection, table: Literal["karma", "draw", "ballot"], person: Person) -> int:
    return _apply(db, f"DELETE FROM {table}", person)


def _apply(db: Connection, statement: str, person: Person) -> int:
    condition, values = person.rows()
    return db.execute(f"{statement} WHERE {condition}", values).rowcount
