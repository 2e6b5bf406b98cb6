"""Learns the members, modes and services accounts of the channels that the bot has joined.

That takes up to two queries a channel, so they are asked one at a time, in order of need: first
the channels where something is going on, then those whose hosts are unknown, the largest first.
"""

from collections.abc import Callable
from typing import Any

from mediabot.core import events
from mediabot.core.bus import Subscription
from mediabot.core.network.network import Network
from mediabot.irc.message import Message
from mediabot.irc.replies import WHOX_FIELDS
from mediabot.irc.state import Channel
from mediabot.runtime.tasks import Scope

REPLY_SECONDS = 10  # For a server that never ends its list of names, or shows no modes.


class _Progress:
    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self.to_ask: list[str] = []  # Filled in at the end of NAMES.
        self.to_hear = {"NAMES"}
        self.is_synced = self.is_active = False

    def need(self) -> tuple[bool, bool, int]:
        lacks_hosts = not self.is_synced and "WHO" in self.to_ask
        return self.is_active, lacks_hosts, len(self.channel.members)


class Survey:
    def __init__(self, network: Network, scope: Scope) -> None:
        self._network = network
        self._state = network.state
        self._scope = scope
        self._bus = network.bot.bus
        self._unfinished: dict[str, _Progress] = {}
        self._is_asking = False
        self._listeners: list[Subscription] = []  # Only while there is something to ask.
        self._bus.add(Subscription("324", self._modes_came, scope))

    def handlers(self) -> dict[str, tuple[int, Callable[[Message], None]]]:
        return {"366": (2, self._names_came), "315": (2, self._who_came)}

    def begin(self, channel: Channel) -> None:
        progress = self._unfinished[channel.key] = _Progress(channel)
        self._scope.later(REPLY_SECONDS, lambda: self._plan(progress))

    def forget(self, channel: Channel) -> None:
        self._unfinished.pop(channel.key, None)

    def _find(self, name: str) -> _Progress | None:
        return self._unfinished.get(self._network.fold(name))

    def _names_came(self, message: Message) -> None:
        if progress := self._find(message.params[1]):
            self._plan(progress)

    def _plan(self, progress: _Progress) -> None:
        channel = progress.channel
        if "NAMES" not in progress.to_hear or self._unfinished.get(channel.key) is not progress:
            return
        knows_hosts = all("@" in member.source for member in channel.members)
        has_accounts = "WHOX" in self._state.isupport.tokens and len(channel.members) > 1
        progress.to_ask = ["WHO", "MODE"] if has_accounts or not knows_hosts else ["MODE"]
        progress.to_hear = set(progress.to_ask)
        if knows_hosts:
            self._sync(progress)
        if not self._is_asking:
            self._ask_next()

    def _ask_next(self) -> None:
        waiting = [progress for progress in self._unfinished.values() if progress.to_ask]
        self._is_asking = bool(waiting)
        self._watch_activity(bool(waiting))
        if not waiting:
            return
        progress = max(waiting, key=_Progress.need)
        verb, channel = progress.to_ask.pop(0), progress.channel
        fields = [WHOX_FIELDS] if verb == "WHO" and "WHOX" in self._state.isupport.tokens else []

        def left_meanwhile() -> str | None:
            return None if self._state.channels.get(channel.key) is channel else "not_joined"

        def go_on(_: str | None) -> None:
            self._scope.later(0, self._ask_next)
            if verb == "MODE":
                self._scope.later(REPLY_SECONDS, lambda: self._heard(progress, verb))

        self._network.outbox.query(verb, channel.name, *fields, guard=left_meanwhile, done=go_on)

    def _watch_activity(self, wanted: bool) -> None:
        if wanted and not self._listeners:
            self._listeners = [
                self._bus.add(Subscription(topic, self._note_activity, self._scope))
                for topic in (events.Said, events.ModesChanged, events.Kicked)
            ]
        while self._listeners and not wanted:
            self._bus.remove(self._listeners.pop())

    def _note_activity(self, event: Any) -> None:
        if event.room.network is self._network and (each := self._unfinished.get(event.room.key)):
            each.is_active = True

    def _who_came(self, message: Message) -> None:
        if progress := self._find(message.params[1]):
            self._sync(progress)
            self._heard(progress, "WHO")

    def _modes_came(self, event: events.Received) -> None:
        names = event.message.params[1:2] if event.network is self._network else []
        if names and (progress := self._find(names[0])):
            self._heard(progress, "MODE")

    def _sync(self, progress: _Progress) -> None:
        if not progress.is_synced:
            progress.is_synced = True
            if room := self._network.rooms.get(progress.channel.key):
                self._bus.emit(events.Synced(room))

    def _heard(self, progress: _Progress, verb: str) -> None:
        progress.to_hear.discard(verb)
        if not progress.to_hear and self._unfinished.get(progress.channel.key) is progress:
            self.forget(progress.channel)
            if room := self._network.rooms.get(progress.channel.key):
                self._bus.emit(events.Surveyed(room))
