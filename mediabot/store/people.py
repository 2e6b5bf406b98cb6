"""Tells which person a stored row belongs to.

A personal row keeps what was proven when it was written (`User.login` and `User.account`)
beside the nick, so that it can be erased without trusting a nick.
"""

from typing import NamedTuple

Condition = tuple[str, list[object]]  # SQL, and its values.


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

    def rows(
        self,
        nick_key: str = "nick_key",
        services: str = "services",
        account_id: str = "account_id",
        on_network: str = "channel_id IN (SELECT id FROM channel WHERE network = ?)",
    ) -> Condition:
        """The same test in SQL, given a table's columns and how it tells a row's network."""
        tests = [f"{account_id} = ?"] if self.account_id else ["0"]
        values: list[object] = [self.account_id] if self.account_id else []
        for column, names in ((services, self.services), (nick_key, self.nicks)):
            for network, name in names:
                tests.append(f"{column} = ? AND {on_network}")
                values += [name, network]
        return f"({' OR '.join(tests)})", values
