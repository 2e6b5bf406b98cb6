"""How a feature declares what it stores, and whose it is.

`forgetme`, `purge`, `export` and the page of what is stored are all made from these records.
"""

from collections.abc import Awaitable, Callable
from sqlite3 import Connection
from typing import TYPE_CHECKING, NamedTuple

from mediabot.core.rooms import Room
from mediabot.i18n import Noun, Text
from mediabot.store.people import Condition, Person

if TYPE_CHECKING:
    from mediabot.core.bot import Bot


class Erased(NamedTuple):
    """`forgetme` deletes the person's rows.

    Give `by` where one DELETE will not do. Tables that share a `by` are erased by one call of it.
    """

    whose: Callable[[Person], Condition] = Person.rows
    by: Callable[["Bot", Person], Awaitable[object]] | None = None


class Unsigned(NamedTuple):
    """`forgetme` keeps the person's rows, and takes their name off with this SQL assignment."""

    whose: Callable[[Person], Condition] = Person.rows
    blank: str = "(nick, nick_key, services, account_id) = ('', '', '', 0)"


class Kept(NamedTuple):
    """The rows are personal, but `forgetme` leaves them."""

    reason: str


class ChannelRows(NamedTuple):
    """`purge` deletes the rows that meet `where`, whose one parameter is the channel's id.

    A table that can be large gives its `key` within a channel, and goes `at_once` rows at a time.
    One that is written in batches gives `afterwards`, which erases some rows once the channel is
    gone, and is repeated until it returns 0.

    `mediabot export` writes the same rows, less the `secret` columns and the rows that meet the
    condition `private`.
    """

    where: str = "channel_id = ?"
    key: str = ""
    at_once: int = 1000
    afterwards: Callable[[Connection, int], int] | None = None
    secret: tuple[str, ...] = ()
    private: str = ""


class SearchIndex(NamedTuple):
    """An FTS5 table of one column. It keeps the words of erased rows until it is merged."""

    name: str
    column: str
    documents: str  # A query for the id and the text of all that it should hold.


class Table(NamedTuple):
    name: str
    holds: str  # This and `kept` are sentences for the manual.
    kept: str
    person: Erased | Unsigned | Kept | None  # None: it holds nothing personal.
    channel: ChannelRows | None  # None: `purge` leaves it.
    noun: Noun | None = None  # What users call a row. Without one, answers do not mention it.
    search_index: SearchIndex | None = None


class Dormant(NamedTuple):
    """What is known of a plugin's tables without its code."""

    tables: list[Table]  # With only the erasure rules that need no plugin code.
    missed: set[type]  # The erasures that need the plugin's code, as classes of event.


class Purging(NamedTuple):
    """An event: somebody has asked to purge a channel, and nothing is erased yet.

    Unless it is `confirmed`, a listener only adds notes for the caller. If it is, a listener may
    also act, and an async one is awaited while the bot is still in the channel. A `Refusal`
    stops the purge.
    """

    room: Room
    confirmed: bool
    notes: list[Text]
