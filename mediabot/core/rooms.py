"""Registered channels, their flags, and permission to speak in one after a delay."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Protocol

from mediabot.config.sections.main import COMMAND_CHAR, LANG, TIME_ZONE
from mediabot.core.bus import Flag
from mediabot.core.network.outgoing import Asker
from mediabot.core.network.outgoing import Done as Done
from mediabot.core.network.outgoing import Guard as Guard
from mediabot.i18n import FRENCH, Language, Text, render
from mediabot.irc.state import Channel, User
from mediabot.store import rules
from mediabot.store.channels import Registration
from mediabot.store.languages import FRENCH_FLAG

if TYPE_CHECKING:
    from mediabot.core.network.network import Network


class Chanset:
    """A flag that each channel has on or off. A feature offers it to users.

    `lacks(room)` names what else the flag needs and does not have, for whoever turns it on.
    `owner_only` keeps a channel's other managers from turning it on.
    """

    __slots__ = ("default", "description", "lacks", "name", "owner_only")

    def __init__(
        self,
        name: str,
        description: Text | str,
        *,
        default: bool = False,
        lacks: "Callable[[Room], Text | None]" = lambda _: None,
        owner_only: bool = False,
    ) -> None:
        self.name = name
        self.description = description
        self.default = default
        self.lacks = lacks
        self.owner_only = owner_only


LOG = Chanset("Log", Text("Keep a searchable log of the channel."), default=True)
LANG_FR = Chanset(FRENCH_FLAG, Text("Reply in French."))
NO_COLORS = Chanset("NoColors", Text("Send no colours or formatting."))
DID_YOU_MEAN = Chanset("DidYouMean", Text("Suggest a command after a typo."), default=True)


class Screen(Protocol):
    """A channel's filters."""

    def clean(self, text: str) -> str:
        """Return the text without what the filters forbid."""

    def vet(self, user: User, text: str) -> None:
        """Raise `Refusal` for text, given from elsewhere, that this person may not say here."""


class Room:
    """A registered channel, whether or not the bot is in it. It is always up to date."""

    def __init__(self, network: "Network", registration: Registration) -> None:
        self.network = network
        self.id = registration.id
        self.name = registration.name
        self.key = network.fold(self.name)
        self.ignores: Sequence[str] = ()
        self.screen: Screen | None = None
        self.locked_until = 0.0  # When a lockdown ends, on the monotonic clock.
        self.options: Mapping[str, str] = {}  # Its own prefix and time zone, if it has them.
        self.rules: Mapping[str, int] = {}  # See commands/rules.py.
        self.update(registration)

    def update(self, registration: Registration) -> None:
        self.registration = registration
        self.flags = registration.flags
        self.is_logged = self.flags.get(LOG.name, LOG.default)  # Read for every line.

    @property
    def channel(self) -> Channel | None:
        """The bot's present stay here, if any."""
        return self.network.state.channels.get(self.key)

    @property
    def language(self) -> Language:
        if self.has(LANG_FR):
            return FRENCH
        bot = self.network.bot
        return bot.directory.snapshot.channel_languages.get(self.id) or bot.config[LANG]

    @property
    def prefix(self) -> str:
        return self.options.get(rules.PREFIX) or self.network.bot.config[COMMAND_CHAR]

    @property
    def time_zone(self) -> str:
        return self.options.get(rules.TIME_ZONE) or self.network.bot.config[TIME_ZONE]

    def has(self, chanset: Flag) -> bool:
        is_set = self.flags.get(chanset.name, chanset.default)
        return is_set and chanset not in self.network.bot.hidden_chansets


class Visit:
    """Permission to speak in a room, which ends when the bot leaves the room.

    Take one before an `await`, and send the answer through it afterwards.
    """

    __slots__ = ("chanset", "generation", "room")

    def __init__(self, room: Room, chanset: Chanset | None = None) -> None:
        self.room = room
        self.chanset = chanset
        channel = room.channel
        self.generation = channel.generation if channel else 0

    def veto(self) -> str | None:
        network = self.room.network
        if self.chanset and not self.room.has(self.chanset):
            return "disabled"
        if not network.bot.running:
            return "runtime_inactive"
        if not network.outbox.is_open:
            return "irc_disconnected"
        channel = self.room.channel
        if channel is None or network.rooms.get(self.room.key) is not self.room:
            return "not_joined"
        return None if channel.generation == self.generation else "stale_generation"

    def say(
        self,
        message: Text | str,
        *,
        action: bool = False,
        guard: Guard | None = None,
        done: Done | None = None,
        taken: Done | None = None,
        asker: Asker | None = None,
    ) -> None:
        """Queue a message. Each line is sent only if the visit is valid and `guard` allows it."""
        check = self.veto if guard is None else lambda: self.veto() or guard()
        text = render(message, self.room.language)
        self.room.network.outbox.say(
            self.room.name, text, action=action, guard=check, done=done, taken=taken, asker=asker
        )
