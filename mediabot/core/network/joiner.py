"""Keeps the bot in its channels, within the server's limits.

Nothing here waits for one particular reply: what is missing is asked for again, ever less often.
"""

import math
import re
from functools import partial
from typing import NamedTuple

from mediabot.core.events import Joined, Kicked, ModesChanged, Parted, Surveyed
from mediabot.core.network.network import Network
from mediabot.core.rooms import Room
from mediabot.irc.joins import channel_limits, join_batches
from mediabot.irc.message import Message
from mediabot.runtime.limits import back_off
from mediabot.runtime.loop import Timer
from mediabot.runtime.tasks import Scope
from mediabot.text import plain

REJOIN_SECONDS = 2
RETRY_SECONDS = 5
RETRY_MAX_SECONDS = 300
SETTLED_SECONDS = 60  # Between checks while the bot is in all its channels.
JOINED_FOR_GOOD_SECONDS = 60  # A stay this long resets the pauses, so a kick war slows down.

FORWARDED, TOO_FAST = "470", "439"
REFUSALS = (
    *(FORWARDED, TOO_FAST, "403", "405", "437", "448", "471", "473", "474", "475", "476", "477"),
    *("479", "480", "485", "489", "520", "926"),
)


class JoinNow(NamedTuple):
    """An event: a channel that kept the bot out may let it in now."""

    room: Room


class SeenKeys(dict[int, str]):
    """A service: the key that each channel last had, by its id. It outlives connections."""

    def __init__(self, _: object) -> None:
        super().__init__()


class Joiner:
    def __init__(self, network: Network, scope: Scope) -> None:
        self._network = network
        self._scope = scope
        self._next_check = Timer()
        self._clock = network.bot.loop.clock
        self._attempts: dict[Room, tuple[int, float]] = {}  # How many, and when the last left.
        self._keys = network.bot.service(SeenKeys)
        self._visited: set[Room] = set()
        self._limits_tried: set[str] = set()
        self._rationed_until: float | None = None  # Set once the server has rationed our joins.

    def join_missing(self) -> None:
        now, rooms = self._clock.monotonic(), self._network.rooms.values()
        wanted = [room for room in rooms if room.registration.auto_join]
        self._attempts = {room: self._attempts[room] for room in wanted if room in self._attempts}
        due, under_way, next_check = [], [], float(SETTLED_SECONDS)
        for room in wanted:
            tries, last = self._attempts.get(room, (0, -math.inf))
            if room.channel:
                self._note_stay(room)
                if now - last >= JOINED_FOR_GOOD_SECONDS:
                    self._attempts.pop(room, None)
                continue
            pause_left = last + back_off(tries - 1, RETRY_SECONDS, RETRY_MAX_SECONDS) - now
            if pause_left <= 0:
                due.append(room)
            elif now - last < RETRY_SECONDS:
                under_way.append(room)
            next_check = min(
                next_check, pause_left if 0 < pause_left < RETRY_SECONDS else RETRY_SECONDS
            )
        if due:
            due.sort(key=self._tries)  # A channel that refuses us must not keep another waiting.
            self._join(self._within_limits(self._within_ration(due, under_way), under_way))
        self._check_in(math.ceil(next_check))

    def _check_in(self, seconds: float) -> None:
        self._next_check.cancel()
        self._next_check = self._scope.later(seconds, self.join_missing)

    def left(self, event: Kicked | Parted) -> None:
        if event.user is self._network.state.me:
            self._check_in(REJOIN_SECONDS)

    def forget_refusals(self) -> None:
        self._attempts = {room: (0, at) for room, (_, at) in self._attempts.items()}

    def join_now(self, event: JoinNow) -> None:
        if event.room.network is self._network and not event.room.channel:
            self._attempts.pop(event.room, None)
            self.join_missing()

    def joined(self, event: Joined) -> None:
        if event.user is self._network.state.me:
            self._network.log.info("joined %s", event.room.name)
            self._note_stay(event.room)

    def surveyed(self, event: Surveyed) -> None:
        if event.room.network is self._network:
            self._note_stay(event.room)

    def modes_changed(self, event: ModesChanged) -> None:
        if event.room.network is self._network:
            if any(change.letter == "k" for change in event.changes):
                self._keys.pop(event.room.id, None)
            self._note_stay(event.room)

    def refused(self, message: Message) -> None:
        network, params = self._network, message.params
        if len(params) < 3:
            return
        if message.verb == FORWARDED and network.state.isupport.is_channel(params[2]):
            self._leave_forward(params[1], params[2])
            return
        room = network.room(params[1])
        if room is None or room.channel:  # The same numerics refuse nicks and messages.
            return
        network.log.warning("cannot join %s: %.200s", room.name, plain(params[-1]))
        network.join_refusals[room.id] = plain(params[-1])
        if message.verb == TOO_FAST:
            # ircu lets a client reach one new channel every two minutes. An early try adds time.
            seconds = re.search(r"\d{1,3}", params[-1])
            wait = int(seconds[0]) if seconds else RETRY_MAX_SECONDS
            self._rationed_until = self._clock.monotonic() + wait

    def _note_stay(self, room: Room) -> None:
        self._visited.add(room)
        self._network.join_refusals.pop(room.id, None)
        # Some servers show the key to operators only.
        if room.channel and (key := room.channel.modes.get("k", "*")) != "*":
            self._keys[room.id] = key

    def _leave_forward(self, asked: str, other: str) -> None:
        network = self._network
        network.log.warning("cannot join %.200s: it forwards to %.200s", plain(asked), plain(other))
        if refused := network.room(asked):
            network.join_refusals[refused.id] = f"{refused.name} -> {plain(other)}"
        room = network.room(other)
        if not (room and room.registration.auto_join):
            network.outbox.send("PART", other)

    def _tries(self, room: Room) -> int:
        return self._attempts.get(room, (0, 0))[0]

    def _within_ration(self, due: list[Room], under_way: list[Room]) -> list[Room]:
        """Once the server limits joins, ask for one new channel at a time. Rejoins are exempt."""
        if self._rationed_until is None:
            return due
        has_turn = self._clock.monotonic() >= self._rationed_until and not under_way
        new = [room for room in due if room not in self._visited]
        return [room for room in due if room in self._visited] + (new[:1] if has_turn else [])

    def _within_limits(self, due: list[Room], under_way: list[Room]) -> list[Room]:
        state = self._network.state
        for prefixes, most in channel_limits(state.isupport).items():
            joined = sum(name[0] in prefixes for name in state.channels)
            asking = [room for room in due if room.name[0] in prefixes]
            if not asking or joined > most:  # The server has let us past its limit.
                continue
            free = max(0, most - joined - sum(room.name[0] in prefixes for room in under_way))
            if joined == most and prefixes not in self._limits_tried:
                # Networks exempt some bots but announce the same limit, so try one more channel.
                self._limits_tried.add(prefixes)
                self._network.log.warning(
                    "the server allows %d channels, so %d more must wait", most, len(asking)
                )
                free = 1
            waiting = set(asking[free:])
            due = [room for room in due if room not in waiting]
        return due

    def _join(self, rooms: list[Room]) -> None:
        by_name = {room.name: room for room in rooms}
        keys = {room.name: self._next_key(room) for room in rooms}
        for room in rooms:
            self._attempts[room] = (self._tries(room) + 1, math.inf)  # Until the JOIN has left.
        for names in join_batches(keys, self._network.state.isupport):
            given = ",".join(keys[name] for name in names if keys[name])
            params = [",".join(names), given] if given else [",".join(names)]
            left = partial(self._join_left, [by_name[name] for name in names])
            self._network.outbox.send("JOIN", *params, done=left)

    def _next_key(self, room: Room) -> str:
        """Alternate between the key last seen in the channel and the configured key."""
        keys = [key for key in (self._keys.get(room.id), room.registration.join_key) if key]
        return keys[self._tries(room) % len(keys)] if keys else ""

    def _join_left(self, rooms: list[Room], _: str | None) -> None:
        for room in rooms:
            if room in self._attempts:
                self._attempts[room] = (self._tries(room), self._clock.monotonic())
