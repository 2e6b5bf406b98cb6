"""What listeners can hear about. State is already up to date when an event is emitted.

Channel events come only from registered channels, and never from replayed history.
"""

from collections.abc import Awaitable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from mediabot.core.rooms import Room
from mediabot.irc.isupport import ModeChange
from mediabot.irc.message import Message
from mediabot.irc.state import User
from mediabot.store.people import Person
from mediabot.text import lazy_pattern

if TYPE_CHECKING:
    from mediabot.core.network.network import Network
else:  # That module imports this one. A name in quotes would load Python's compiler, 300 KiB.
    Network = object

_TWO_SERVERS = lazy_pattern(r"[\w*-]+(?:\.[\w*-]+)+ [\w*-]+(?:\.[\w*-]+)+")


class Said:
    """A line of talk in a channel. Never an ignored person's, nor one that holds a password.

    `is_command`: it looks like a command, ours or not; `command` is then what follows the prefix.
    A key or a token is masked in `text`. It is whole in `command`, which must never be kept.
    `addressed`: what follows `mediabot:`, else "". A listener that answers sets `claimed`, and
    later ones keep quiet.
    """

    __slots__ = (
        "addressed",
        "claimed",
        "command",
        "from_bot",
        "is_action",
        "is_command",
        "room",
        "text",
        "user",
    )

    def __init__(self, room: Room, user: User, text: str, is_action: bool, from_bot: bool) -> None:
        self.room = room
        self.user = user
        self.text = text
        self.is_action = is_action
        self.from_bot = from_bot
        self.is_command = self.claimed = False
        self.addressed = self.command = ""


class Noticed(NamedTuple):
    """A NOTICE to a channel. Nothing may answer it."""

    room: Room
    user: User
    text: str


class Unheeded(NamedTuple):
    """A channel line that is not talk: an ignored person's, a CTCP request, or a password.

    It is for flood protection to count, and nothing may keep or answer it. A password's text
    is left out.
    """

    room: Room
    user: User
    text: str


class Spoke(NamedTuple):
    """A line of the bot's own has been taken by the server, for a channel."""

    room: Room
    text: str
    kind: int  # Of `store.log.Kind`.


class Joined(NamedTuple):
    room: Room
    user: User


class Synced(NamedTuple):
    """The bot has joined, and knows the members and their hosts."""

    room: Room


class Surveyed(NamedTuple):
    """After `Synced`: the bot also knows the modes, and the members' services accounts."""

    room: Room


class Parted(NamedTuple):
    room: Room
    user: User
    reason: str


class Kicked(NamedTuple):
    room: Room
    user: User
    by: User
    reason: str


class Quit(NamedTuple):
    network: Network
    rooms: Sequence[Room]
    user: User
    reason: str


def is_netsplit(quit_reason: str) -> bool:
    """Tell whether the reason of a `Quit` is the names of two servers."""
    return "." in quit_reason and bool(_TWO_SERVERS.fullmatch(quit_reason))


class Renamed(NamedTuple):
    network: Network
    rooms: Sequence[Room]
    user: User
    old_nick: str


class ModesChanged(NamedTuple):
    room: Room
    by: User
    changes: Sequence[ModeChange]
    text: str
    undo: Sequence[ModeChange] = ()  # The reverse of each change that had an effect.


class TopicChanged(NamedTuple):
    room: Room
    by: User
    topic: str
    old_topic: str = ""


class Ctcp(NamedTuple):
    """A CTCP request other than ACTION."""

    network: Network
    user: User
    name: str
    argument: str


class Received(NamedTuple):
    """Any message from the server, for the listeners of its verb."""

    network: Network
    message: Message


class LoggedIn(NamedTuple):
    """A client has given a password, or shown a services account."""

    network: Network
    user: User


class Connected(NamedTuple):
    """Registration is complete, and the server's features are known."""

    network: Network


class Disconnected(NamedTuple):
    network: Network


class Forgetting(NamedTuple):
    """Somebody's data must go. A listener adds the work that erases its own share of it."""

    person: Person
    erasures: list[Awaitable[object]]


class LogExpired(NamedTuple):
    """The log has lost its lines from before `cutoff`, and any copy of them should go too."""

    cutoff: float
    latest: float  # What is dated after this was written under a wrong clock.


class RowsErased(NamedTuple):
    """Rows have left a table that has a search index, which must now lose their words too."""

    table: str


class Diagnostic(NamedTuple):
    """A record for the operator. It holds metadata only."""

    topic: str
    fields: Mapping[str, object]


class Started:
    """The bot is running. A feature installed later hears this at once."""


class Reloaded:
    """The settings may have changed; a failed reload can still turn a switch off."""


class DirectoryChanged:
    """Accounts, rights, channels or chansets have changed."""


class Stopping:
    """The bot is stopping. Queue any last write now, since tasks are cancelled next."""
