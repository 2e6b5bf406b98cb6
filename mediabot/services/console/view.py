"""One request's view of the bot's data: a transaction, an account, and what it may see.

Rights are read in the same transaction as the rows that they guard, and kept no longer.
"""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from sqlite3 import Connection
from typing import Any, NamedTuple

from mediabot.config.schema import Config
from mediabot.config.sections.main import LANG
from mediabot.core.accounts.rights import LOGIN, MASTER, Needs
from mediabot.core.bot import Bot
from mediabot.core.feature import Feature
from mediabot.core.rooms import Chanset
from mediabot.i18n import Language, Text
from mediabot.services.console.html import Node
from mediabot.store.accounts import Account
from mediabot.store.channels import Registration as Registration
from mediabot.store.snapshot import Snapshot

SEARCH_MAX_CHARS = 200


class Denial(Exception):
    """A page that is not shown, and the reason that is shown instead."""

    def __init__(self, status: int, text: Text) -> None:
        super().__init__(str(text))
        self.status = status
        self.text = text


class Outcome(NamedTuple):
    """What came of a form."""

    done: bool
    answers: Sequence[str]
    form: str
    typed: Mapping[str, str]  # What was typed into a refused form, to show it again.


class View(NamedTuple):
    db: Connection
    snapshot: Snapshot
    account: Account
    query: Mapping[str, str]
    config: Config
    features: Sequence[Feature]
    now: float
    live: Any = None  # What `Page.live` returned.
    form_token: str = ""
    usable_forms: Collection[str] = ()  # The names of the forms whose command the account may use.
    outcome: Outcome | None = None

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
        """The channel that the address names. If the account has no level there, it gives a 404."""
        wanted = self.number("channel")
        for channel in self.snapshot.channels:
            if channel.id == wanted and (self.has(MASTER) or self.level_on(channel) >= 0):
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


class Field(NamedTuple):
    name: str
    label: Text
    optional: bool = False
    choices: Mapping[str, Text | str] = {}  # Each allowed value, with its label.
    pattern: str = ".*"  # Restricts a value that shares a command's argument with other words.
    example: str = ""
    wide: bool = False
    password: str = ""  # What a browser may fill in: `current-password` or `new-password`.
    repeats: str = ""  # The name of a field that must have the same value.


class Form(NamedTuple):
    """A way to run one command, on the page's channel, with the rights that it needs on IRC."""

    name: str
    command: str
    button: Text
    fields: Sequence[Field]
    words: Sequence[str]  # One for each of the command's arguments. `{name}` is a field's value.
    # A confirmation to ask for first, if the form erases something.
    question: Callable[[Mapping[str, str]], Text] | None = None


class Publication(NamedTuple):
    """What anybody may see of a page, without a login, while a channel has a flag on."""

    flag: Chanset
    content: Callable[[View, int], Node]  # Takes the channel's id. The view's account is nobody.

    def is_on(self, channel: Registration) -> bool:
        return channel.flags.get(self.flag.name, False)


class Page(NamedTuple):
    """Who may see a page is declared here, and checked before its content is made."""

    address: str
    title: Text
    content: Callable[[View], Node]
    needs: Needs = LOGIN
    of_channel: bool = False  # If true, `needs` is checked on `View.channel`.
    forms: Sequence[Form] = ()
    public: Publication | None = None
    # `content` runs in a thread and must not touch the bot, so `live` runs first, on the loop, and
    # copies out what `content` needs. It gets the page's channel, or else all the account's
    # channels, and may be async.
    live: Callable[[Bot, Sequence[Registration]], object] | None = None
