"""One request's view of the bot's data: a transaction, an account, and what it may see.

Rights are read in the same transaction as the rows that they guard, and kept no longer.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from sqlite3 import Connection
from typing import NamedTuple

from mediabot.config.schema import Config
from mediabot.config.sections.main import LANG
from mediabot.core.accounts.rights import LOGIN, MASTER, Needs
from mediabot.core.feature import Feature
from mediabot.i18n import Language, Text
from mediabot.services.console.html import Node
from mediabot.store.accounts import Account
from mediabot.store.channels import Registration
from mediabot.store.snapshot import Snapshot

SEARCH_MAX_CHARS = 200


class Denial(Exception):
    """A page that is not shown, and the reason that is shown instead."""

    def __init__(self, status: int, text: Text) -> None:
        super().__init__(str(text))
        self.status = status
        self.text = text


class View(NamedTuple):
    db: Connection
    snapshot: Snapshot
    account: Account
    query: Mapping[str, str]
    config: Config
    features: Sequence[Feature]
    now: float

    @property
    def language(self) -> Language:
        return self.snapshot.language_of(self.account) or self.config[LANG]

    @property
    def channels(self) -> list[Registration]:
        """The account's own channels; for a Master, all."""
        everything = self.has(MASTER)
        seen = (each for each in self.snapshot.channels if everything or self.level_on(each) >= 0)
        return sorted(seen, key=lambda each: (each.network, each.name.lower()))

    @property
    def channel(self) -> Registration:
        """The channel that the address names. Another's looks like one that does not exist."""
        wanted = self.number("channel")
        for channel in self.channels:
            if channel.id == wanted:
                return channel
        raise Denial(404, Text("You have no such channel."))

    def level_on(self, channel: Registration) -> int:
        return channel.levels.get(self.account.id, -1)

    def has(self, needs: Needs, channel: Registration | None = None) -> bool:
        return needs.met_by(self.account, channel.levels if channel else {})

    def require(self, needs: Needs, channel: Registration | None = None) -> None:
        if not self.has(needs, channel):
            wanted = needs.describe()
            raise Denial(403, Text("This page needs {rights}.", rights=wanted))

    def text(self, name: str) -> str:
        text = self.query.get(name, "").replace("\0", " ").strip()
        if len(text) > SEARCH_MAX_CHARS:
            most = SEARCH_MAX_CHARS
            raise Denial(400, Text("Type at most {most} characters.", most=most))
        return text

    def number(self, name: str, default: int = 0) -> int:
        text = self.query.get(name, str(default))
        if not re.fullmatch(r"[0-9]{1,19}", text) or int(text) > 1 << 62:
            raise Denial(400, Text("{name} must be a number.", name=name))
        return int(text)


class Page(NamedTuple):
    """Who may see a page is declared here, and checked before its content is made."""

    address: str
    title: Text
    content: Callable[[View], Node]
    needs: Needs = LOGIN
    of_channel: bool = False  # Then `needs` is about `View.channel`.
