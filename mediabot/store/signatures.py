"""Who wrote a row of a channel's memory: a nick to show, and what was proven at the time."""

from typing import NamedTuple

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
