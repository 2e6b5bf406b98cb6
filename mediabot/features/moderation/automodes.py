"""Kept modes, automodes and greetings, during one stay in a channel."""

import math
from collections.abc import Iterable
from functools import partial

from mediabot.plugin import (
    Channel,
    ModeChange,
    Room,
    Text,
    Timer,
    User,
    Visit,
    events,
    holders_of,
    needed_change,
)
from mediabot.services import alerts, chanserv
from mediabot.services.channel_ops import channel_ops

from . import feature
from .ranks import has_ops

CORRECTIONS = (5, 60)  # (corrections of kept modes, seconds). Further corrections wait.
UNDONE_SECONDS = 10  # If services undo a correction this soon, the bot stops making it.
GREETING_SECONDS = 1800  # Between greetings of one account.
GREETINGS = (3, 60)  # (greetings in one channel, seconds). Further ones are skipped.


class Automodes:
    def __init__(self, room: Room, channel: Channel) -> None:
        self.suspended: set[str] = set()  # Mode letters that a lock holds. They are not corrected.
        self._room = room
        self._channel = channel
        self._bot = room.network.bot
        self._state = room.network.state
        self._ops = channel_ops(room)
        self._pause = Timer()
        self._corrected_at: dict[str, float] = {}  # By letter.
        self._locked: set[ModeChange] = set()  # Kept modes that services do not allow.

    def keep_modes(self) -> None:
        wrong = [each.letter for each in self._kept_modes() if self._correction(each.letter)]
        if not wrong or self._pause.pending:
            return
        key = ("kept modes", self._room.id)
        if not self._bot.limits.take(key, *CORRECTIONS):
            seconds = self._bot.limits.wait(key, *CORRECTIONS)
            self._pause = self._bot.scope(feature.name).later(seconds, self.keep_modes)
            return
        for letter in wrong:
            self._ops.update_mode(letter, partial(self._correction, letter), automatic=True)

    def modes_changed(self, event: events.ModesChanged) -> None:
        by, now = event.by, self._bot.loop.clock.monotonic()
        letters = {each.letter for each in event.changes}
        if by is self._state.me:
            self._corrected_at |= dict.fromkeys(letters, now)
        elif self._is_service(by):
            for kept in self._kept_modes():
                is_soon = now < self._corrected_at.get(kept.letter, -math.inf) + UNDONE_SECONDS
                if kept.letter in letters and is_soon and needed_change(self._channel, kept):
                    self._give_up(kept, by)
        self.keep_modes()

    def try_all_again(self) -> None:
        self._locked.clear()
        self.keep_modes()

    def _is_service(self, user: User) -> bool:
        """Tell whether a user is a service.

        A ChanServ that changes modes from outside the channel must be one: no person can do that.
        """
        is_chanserv = user.key == "chanserv" and self._channel not in user.channels
        return is_chanserv or chanserv.is_service(self._room.network, user)

    def _give_up(self, kept: ModeChange, service: User) -> None:
        self._locked.add(kept)
        alert = Text(
            "{nick} undoes {mode} on {channel}, so I have stopped setting it. Change its mode lock "
            "(MLOCK), or my chanmode.",
            nick=service.nick,
            mode="-+"[kept.adding] + kept.letter,
            channel=self._room.name,
        )
        alerts.tell_staff(self._room, alert, kind="kept modes", leaving_out=[])

    def give(self, users: Iterable[User]) -> None:
        for user in users if self._room.registration.automodes else ():
            if (user.login or user.account) and (change := self._automode(user)):
                needed = partial(self._automode, user)
                self._ops.update_mode((change.letter, user), needed, automatic=True)

    def welcome(self, user: User) -> None:
        if not (user.login or user.account):
            return
        self.give([user])
        room = self._room
        greetings = room.registration.greetings
        if holder := next((each for each in holders_of(room, user) if each in greetings), None):
            take = self._bot.limits.take
            is_due = take(("greeted", room.id, holder), 1, GREETING_SECONDS)
            if is_due and take(("greetings", room.id), *GREETINGS):
                Visit(room).say(f"({user.nick}) {greetings[holder]}")

    def _kept_modes(self) -> list[ModeChange]:
        words = self._room.registration.modes.split()
        kept = self._state.isupport.parse_modes(words) if words else []
        return [
            each for each in kept if each.letter not in self.suspended and each not in self._locked
        ]

    def _correction(self, letter: str) -> ModeChange | None:
        kept = next((each for each in self._kept_modes() if each.letter == letter), None)
        return needed_change(self._channel, kept) if kept and has_ops(self._room, "o") else None

    def _automode(self, user: User) -> ModeChange | None:
        automodes = self._room.registration.automodes
        given = [automodes[each] for each in holders_of(self._room, user) if each in automodes]
        letter = min(given, default="")  # `o` comes before `v`.
        if not letter or user not in self._channel.members:
            return None
        is_due = not self._state.has_status(self._channel, user, letter)
        allowed = has_ops(self._room, "o" if letter == "o" else "ho")
        return ModeChange(True, letter, user.nick) if is_due and allowed else None
