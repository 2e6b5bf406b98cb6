"""Whose a stored row is.

A personal row keeps what was proven when it was written (`User.login` and `User.account`)
beside the nick, so that it can be erased without trusting a nick.
"""

from typing import NamedTuple


class Person(NamedTuple):
    account_id: int = 0
    services: frozenset[tuple[str, str]] = frozenset()  # Network, and folded services account.
    nicks: frozenset[tuple[str, str]] = frozenset()  # Likewise. Only an administrator names these.

    def owns(self, network: str, nick_key: str, services_key: str, account_id: int) -> bool:
        return (
            0 != account_id == self.account_id
            or (network, services_key) in self.services
            or (network, nick_key) in self.nicks
        )
