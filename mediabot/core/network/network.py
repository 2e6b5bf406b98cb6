"""One configured network. It outlives its connections."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from mediabot.config.schema import Config
from mediabot.config.sections.connection import NICK, NICKSERV_PASSWORD, X_PASSWORD
from mediabot.core.events import Spoke
from mediabot.core.network.outbox import Outbox
from mediabot.core.rooms import NO_COLORS, Room
from mediabot.irc.isupport import DEFAULT_CASEMAPPING, ISupport
from mediabot.irc.state import Channel, State
from mediabot.store.snapshot import Snapshot

if TYPE_CHECKING:
    from mediabot.core.bot import Bot

DROPS_LOGGED = (1, 30)  # For each reason, at most one record in 30 seconds.


class Network:
    def __init__(self, bot: "Bot", name: str, config: Config) -> None:
        self.bot = bot
        self.name = name
        self.config = config  # The bot's settings, with this network's own [connection].
        self.log = logging.getLogger(f"mediabot.network.{name}")
        self.outbox = Outbox(self, bot.loop)
        self.rooms: dict[str, Room] = {}  # By folded name.
        self.ignores: Sequence[str] = ()
        self.ready = False
        self.server = ""  # The one in use, or else the last that was tried.
        self.fault = ""  # Why the last connection ended.
        self.join_refusals: dict[int, str] = {}  # In the server's words, by room id.
        self.heard_at = 0.0  # When the line in hand was read, on the monotonic clock.
        self.lag = 0.0  # Seconds, that the server last took to answer.
        self.counts: Mapping[str, int] = {}  # From the last LUSERS, where that is collected.
        self.counted_at = 0.0
        self.state = self._blank_state()

    @property
    def own_nick(self) -> str:
        """The configured nick, as far as the server allows."""
        return self.config[NICK][: self.state.isupport.number("NICKLEN", 100)]

    @property
    def has_own_nick(self) -> bool:
        return self.state.me.key in {self.fold(self.config[NICK]), self.fold(self.own_nick)}

    @property
    def has_services_account(self) -> bool:
        """Some servers never confirm a login, so a configured password counts too."""
        config = self.config
        return bool(self.state.me.account or config[NICKSERV_PASSWORD] or config[X_PASSWORD])

    def fold(self, name: str) -> str:
        return self.state.isupport.fold(name)

    def room(self, name: str) -> Room | None:
        return self.rooms.get(name) or self.rooms.get(self.fold(name))

    def rooms_of(self, channels: Iterable[Channel]) -> list[Room]:
        return [room for channel in channels if (room := self.rooms.get(channel.key))]

    def wants_plain_text(self, key: str) -> bool:
        """Most servers refuse a line with colours in a channel that has the mode c."""
        room, channel = self.rooms.get(key), self.state.channels.get(key)
        return bool((room and room.has(NO_COLORS)) or (channel and "c" in channel.modes))

    def screened(self, key: str, text: str) -> str:
        room = self.rooms.get(key)
        return room.screen.clean(text) if room and room.screen else text

    def report_said(self, key: str, text: str, kind: int) -> None:
        if room := self.rooms.get(key):
            self.bot.bus.emit(Spoke(room, text, kind))

    def report_dropped(self, reason: str) -> None:
        if self.bot.limits.take(("dropped", self, reason), *DROPS_LOGGED):
            self.bot.diagnose("outbox", action="drop", reason=reason)

    def reset(self, cause: str = "") -> None:
        """Forget a connection that has ended."""
        self.ready = False
        self.join_refusals.clear()
        self.state.close()
        self.state = self._blank_state()
        self.adopt(self.bot.directory.snapshot)
        self.outbox.close(cause)

    def adopt(self, snapshot: Snapshot) -> None:
        """Bring the rooms up to date, keeping each `Room` that is still registered."""
        known = {room.id: room for room in self.rooms.values()}
        self.rooms = {}
        for registration in snapshot.channels:
            if registration.network == self.name:
                room = known.get(registration.id) or Room(self, registration)
                room.update(registration)
                room.key = self.fold(room.name)
                room.ignores = snapshot.ignores.get((self.name, room.id), ())
                room.options = snapshot.channel_options.get(room.id, {})
                room.rules = snapshot.command_rules.get(room.id, {})
                self.rooms.setdefault(room.key, room)
        self.ignores = snapshot.ignores.get((self.name, None), ())

    def _blank_state(self) -> State:
        casemapping = self.bot.directory.snapshot.casemappings.get(self.name, DEFAULT_CASEMAPPING)
        return State(self.config[NICK], ISupport(casemapping))
