"""The mode changes and kicks that wait for one channel.

One line is in the outbox at a time, so whatever is asked meanwhile shares the next. Modes go
before kicks, so a ban is set before its kick. An order is a function that says what to send
now, or None: it is asked again as its line leaves, and the line is rebuilt if it has changed.
"""

from collections.abc import Callable, Hashable
from functools import partial

from mediabot.core.rooms import Room, Visit
from mediabot.irc.isupport import ModeChange
from mediabot.irc.modes import format_modes
from mediabot.irc.state import User
from mediabot.runtime.limits import Recent
from mediabot.runtime.tasks import Scope

ORDERS_MAX = 2000  # Waiting, of each sort. The oldest is dropped.
MODE_LINE_MAX_BYTES = 300  # The server relays it behind our mask and the channel's name.
ECHO_SECONDS = 10  # What has left is not sent again while the server may yet show it.

ModeOrder = Callable[[], ModeChange | None]
KickOrder = Callable[[], str | None]  # It gives the reason.


class Orders:
    def __init__(self, room: Room, scope: Scope) -> None:
        self._room = room
        self._scope = scope
        self._now = scope.loop.clock.monotonic
        self._visit = Visit(room)
        self._modes: Recent[Hashable, ModeOrder] = Recent(ORDERS_MAX)
        self._kicks: Recent[User, KickOrder] = Recent(ORDERS_MAX)
        self._sent: Recent[Hashable, tuple[bool, float]] = Recent(ORDERS_MAX)
        self._busy = False

    def mode(self, key: Hashable, order: ModeOrder) -> None:
        """Queue a change, in place of any that waits under the same key."""
        self._modes[key] = order
        self._start()

    def kick(self, user: User, order: KickOrder) -> None:
        """Queue a kick, unless one is on its way: a second could land after they have returned."""
        if not self._is_recent(user, True):
            self._kicks[user] = order
            self._start()

    def left(self, user: User) -> None:
        self._sent.pop(user, None)

    def shown(self, change: ModeChange) -> None:
        self._sent.pop(self._slot(change), None)

    def in_flight(self, change: ModeChange) -> bool:
        return self._is_recent(self._slot(change), change.adding)

    def _is_recent(self, slot: Hashable, adding: bool) -> bool:
        was_adding, at = self._sent.get(slot, (None, 0.0))
        return was_adding == adding and self._now() < at + ECHO_SECONDS

    def _slot(self, change: ModeChange) -> Hashable:
        isupport = self._room.network.state.isupport
        is_setting = change.letter in isupport.setting_modes
        return change.letter, "" if is_setting else isupport.fold(change.argument)

    def _start(self) -> None:
        if not self._busy:
            self._busy = True
            self._scope.later(0, self._send_next)

    def _send_next(self) -> None:
        if batch := self._batch():
            words = ["MODE", self._room.name, *format_modes(batch.values())]
            self._send(words, partial(self._take_modes, batch))
            return
        for user, order in list(self._kicks.items()):
            if self._room.channel in user.channels and (reason := order()):
                words = ["KICK", self._room.name, user.nick, reason]
                self._send(words, partial(self._take_kick, user, user.nick))
                return
            del self._kicks[user]
        self._busy = False

    def _batch(self) -> dict[Hashable, ModeChange]:
        batch: dict[Hashable, ModeChange] = {}
        arguments_left = self._room.network.state.isupport.number("MODES", 3)
        bytes_left = MODE_LINE_MAX_BYTES
        for key, order in list(self._modes.items()):
            change = order()
            if change is None or self.in_flight(change):
                del self._modes[key]
                continue
            arguments_left -= bool(change.argument)
            bytes_left -= len(change.argument.encode()) + 3
            if batch and min(arguments_left, bytes_left) < 0:
                break
            batch[key] = change
        return batch

    def _take_modes(self, batch: dict[Hashable, ModeChange]) -> bool:
        if self._batch() != batch:
            return False
        for key, change in batch.items():
            del self._modes[key]
            self._sent[self._slot(change)] = change.adding, self._now()
        return True

    def _take_kick(self, user: User, nick: str) -> bool:
        order = self._kicks.get(user)
        unmoved = user.nick == nick and self._room.channel in user.channels
        if self._batch() or not (unmoved and order and order()):
            return False
        del self._kicks[user]
        self._sent[user] = True, self._now()
        return True

    def _send(self, words: list[str], take: Callable[[], bool]) -> None:
        def guard() -> str | None:
            return self._visit.veto() or (None if take() else "changed")

        self._room.network.outbox.send(*words, guard=guard, done=self._line_left)

    def _line_left(self, dropped: str | None) -> None:
        if dropped not in {None, "changed"}:
            self._modes.clear()
            self._kicks.clear()
        self._send_next()
