"""A channel's lock: modes that the bot sets for a time, and then removes by itself.

The lock holds only the modes that the bot set. A mode that was set before, or that somebody changes
during the lock, is left alone. The lock is stored, so it still ends after a restart.
"""

import math
from collections.abc import Iterable
from functools import partial

from mediabot.plugin import (
    Bot,
    ModeChange,
    Room,
    Subscription,
    Text,
    Timer,
    User,
    events,
    format_modes,
)
from mediabot.services.channel_ops import channel_ops
from mediabot.services.channel_queue import Request

from .. import feature
from ..moderator import Moderator
from ..ranks import has_ops, rank_of
from . import lock_modes, queries
from .journal import set_status
from .queries import StoredLock
from .reports import report

VOICE_LINES_MAX = 10  # MODE lines of `+v` for one lock. In a large channel, the quietest get none.
VOICES_MAX = 120
URGENT_LINES = 2  # This many lines of `+v` go ahead of all automatic requests.
RETRY_SECONDS = 10  # Between tries to store a lock, or to take off one that has ended.
# Tries to remove a lock's modes. After that, the bot assumes that services enforce them.
ATTEMPTS_MAX = 5


def of(room: Room) -> "Lock":
    locks = room.network.bot.service(Locks).by_room
    return locks.get(room) or locks.setdefault(room, Lock(room))


class Lock:
    def __init__(self, room: Room) -> None:
        self.is_on = False
        self._room = room
        self._bot = room.network.bot
        self._scope = self._bot.scope(feature.name)
        self._held: dict[ModeChange, None] = {}  # In the order in which they were set.
        # Modes from before a restart, until the server has said how to read them.
        self._stored = ""
        self._ceded: set[str] = set()  # Letters that people have changed during this lock.
        self._deadline = 0.0
        self._timer = Timer()
        self._last_kick: Request | None = None
        self._attempts = 0
        self._asked_at = math.inf  # When the last attempt to remove the modes was sent.
        self._is_saving = False
        self._is_unsaved = False  # The last write failed, so the next start would not know of it.
        self._retry = Timer()
        self._surveyed = room.channel  # The stay whose modes are known.

    @property
    def seconds_left(self) -> float:
        return max(0.0, self._deadline - self._bot.loop.clock.monotonic())

    @property
    def is_muted(self) -> bool:
        return self.is_on and any(each.letter in lock_modes.MUTES for each in self._held)

    def holds(self, change: ModeChange) -> bool:
        return change in self._held

    def has_voiced(self, user: User) -> bool:
        return self.holds(ModeChange(True, "v", user.nick))

    def begin(self, seconds: float) -> None:
        """Start a lock with no modes yet, or give the present one a new end."""
        if not self.is_on:
            self._ceded.clear()
        self.is_on, self._attempts = True, 0
        self._deadline = self._bot.loop.clock.monotonic() + seconds
        self._look_again(seconds)
        self._changed()

    def resume(self, stored: StoredLock) -> None:
        self._stored, self._surveyed = stored.modes, None
        self.begin(max(0, min(stored.seconds_left, stored.ends_at - self._bot.now())))

    def close_door(self, *, to_everybody: bool) -> None:
        door, *own_way_in = lock_modes.door(self._room.network, to_everybody=to_everybody)
        if self._hold(door):
            for change in own_way_in:
                self._hold(change)

    def mute(self, speakers: Iterable[User], *, everybody: bool) -> None:
        change = lock_modes.mute(self._room.network, everybody=everybody)
        if self._hold(change):
            self.voice(speakers)

    def devoice(self, user: User) -> None:
        if self.has_voiced(user):
            self._drop(ModeChange(True, "v", user.nick))
            set_status(self._room, user, "v", False)

    def voice(self, users: Iterable[User]) -> None:
        channel, per_line = self._room.channel, self._room.network.state.isupport.modes_per_line
        given = sum(each.letter == "v" for each in self._held)
        needs_account = ModeChange(True, lock_modes.MODERATED) not in self._held
        for user in users:
            if channel is None or given >= min(VOICES_MAX, VOICE_LINES_MAX * per_line):
                return
            if not channel.members.get(user) and not (needs_account and user.account):
                given += self._hold(
                    ModeChange(True, "v", user.nick), urgent=given < URGENT_LINES * per_line
                )

    def wait_for(self, kick: Request) -> None:
        """Stay locked until the offenders are out."""
        self._last_kick = kick

    def cede(self, letter: str) -> None:
        """Stop holding a mode, because a person has just asked for it."""
        self._ceded.add(letter)
        self._drop(ModeChange(True, letter))

    def end(self) -> None:
        self.is_on, self._deadline = False, 0.0
        self._changed()
        self.review()

    def review(self) -> None:
        """Once the lock has ended, take off whatever is left of it."""
        room = self._room
        if self.is_on or room.channel is None or room.channel is not self._surveyed:
            return
        ops = channel_ops(room)
        for change in list(self._held):
            if not (self._is_set(change) or ops.unanswered.find(change) or change.letter == "I"):
                self._drop(change)
        if not self._held or not has_ops(room, "o"):
            return
        # Count an attempt only if the server has spoken since. A backlog or a dead link is no
        # refusal.
        if room.network.heard_at >= self._asked_at:
            self._attempts, self._asked_at = self._attempts + 1, math.inf
        for change in list(self._held):  # Modes are removed before voices, so nobody is left muted.
            if self._attempts >= ATTEMPTS_MAX:
                self._drop(change)
            else:
                ops.update_mode(change, partial(self._needed, change), automatic=True)
        self._look_again(RETRY_SECONDS)

    def surveyed(self) -> None:
        self._surveyed = self._room.channel
        if self._stored:
            changes = self._room.network.state.isupport.parse_modes(self._stored.split())
            self._held, self._stored = dict.fromkeys(changes) | self._held, ""
        self._changed()
        self.review()

    def modes_changed(self, event: events.ModesChanged) -> None:
        state = self._room.network.state
        for change in event.changes:
            if change.adding and (event.by is state.me or not event.by.host):
                continue  # After a netsplit, a server repeats what the channel had.
            if event.by is not state.me and not change.argument:
                self.cede(change.letter)
            else:
                self._drop(change._replace(adding=True))
        if any(each.adding and state.user(each.argument) is state.me for each in event.changes):
            self.review()

    def renamed(self, user: User, old_nick: str) -> None:
        if (voice := ModeChange(True, "v", old_nick)) in self._held:
            self._drop(voice)
            self._hold(voice._replace(argument=user.nick), urgent=False, even_if_set=True)

    def before_stopping(self) -> None:
        """Remove a lock that would outlast a restart: one that bars the bot, or is unsaved."""
        letters = "".join(each.letter for each in self._held if not each.argument)
        if not self._is_unsaved:
            keeps_bot_out = lock_modes.INVITE_ONLY in letters and "I" not in self._letters()
            letters = lock_modes.INVITE_ONLY if keeps_bot_out else ""
        if letters and has_ops(self._room):
            self._room.network.outbox.send("MODE", self._room.name, f"-{letters}")
        if self._is_saving or self._is_unsaved:
            self._save()

    def _hold(self, change: ModeChange, *, urgent: bool = True, even_if_set: bool = False) -> bool:
        """Set a mode until the lock ends. Return False if the mode is somebody else's."""
        is_theirs = change.letter in self._ceded or (self._is_set(change) and not even_if_set)
        if change not in self._held and is_theirs:
            return False
        self._held[change] = None
        needed = partial(self._needed, change)
        channel_ops(self._room).update_mode(change, needed, automatic=not urgent)
        self._changed()
        return True

    def _needed(self, change: ModeChange) -> ModeChange | None:
        if change not in self._held or not has_ops(self._room):
            return None
        if not self.is_on:
            self._asked_at = self._bot.loop.clock.monotonic()
            return change._replace(adding=False)
        is_coming_off = channel_ops(self._room).unanswered.find(change._replace(adding=False))
        return change if is_coming_off or not self._is_set(change) else None

    def _is_set(self, change: ModeChange) -> bool:
        channel, state = self._room.channel, self._room.network.state
        if channel is None or not change.argument:
            return channel is not None and change.letter in channel.modes
        if change.letter in state.isupport.list_modes:
            return state.isupport.fold(change.argument) in channel.lists.get(change.letter, ())
        user = state.user(change.argument)
        return user is not None and change.letter in channel.members.get(user, "")

    def _letters(self) -> set[str]:
        return {each.letter for each in self._held}

    def _drop(self, change: ModeChange) -> None:
        if change in self._held:
            del self._held[change]
            self._changed()

    def _look_again(self, seconds: float) -> None:
        self._timer.cancel()
        self._timer = self._scope.later(seconds, self._time_is_up)

    def _time_is_up(self) -> None:
        if not self.is_on:
            self.review()
        elif self._last_kick and not self._last_kick.sent.done:
            self._look_again(1)
        else:
            report(self._room, "unlock", [], Text("its time is up"))
            self.end()

    def _changed(self) -> None:
        self._room.locked_until = self._deadline
        if stay := self._bot.service(Moderator).stay(self._room):
            stay.follow_lock(self._letters() if self.is_on else set())
        if not self._is_saving:
            self._is_saving = True
            self._scope.later(0, self._save)

    def _save(self) -> None:
        self._is_saving = False
        left = math.ceil(self.seconds_left)
        modes = self._stored or " ".join(format_modes(self._held))
        stored = StoredLock(self._room.id, int(self._bot.now()) + left, left, modes)
        write = self._bot.db.write(queries.save_lock, stored)
        write.when_done(lambda: self._saved(has_failed=write.error is not None))

    def _saved(self, *, has_failed: bool) -> None:
        self._is_unsaved = has_failed
        if has_failed and not self._is_saving:
            self._retry.cancel()
            self._retry = self._scope.later(RETRY_SECONDS, self._save)


class Locks:
    """Holds each channel's lock, and passes it the server's news."""

    def __init__(self, bot: Bot) -> None:
        self.by_room: dict[Room, Lock] = {}
        self._bot = bot
        scope = bot.scope(feature.name)
        bot.bus.add(Subscription(events.Surveyed, self._surveyed, scope))
        bot.bus.add(Subscription(events.ModesChanged, self._modes_changed, scope))
        bot.bus.add(Subscription(events.Renamed, self._renamed, scope))
        bot.bus.add(Subscription(events.Joined, self._voice_staff, scope))
        bot.bus.add(Subscription(events.LoggedIn, self._voice_staff, scope))
        bot.bus.add(Subscription(events.Stopping, self._stopping, scope))
        bot.bus.add(Subscription(events.DirectoryChanged, self._forget_purged, scope))

    async def load(self) -> None:
        for stored in await self._bot.db.read(queries.locks):
            if room := self._bot.room(stored.channel_id):
                of(room).resume(stored)
                if room.channel and room.channel.modes:  # The database was slower than the server.
                    of(room).surveyed()

    def _surveyed(self, event: events.Surveyed) -> None:
        if lock := self.by_room.get(event.room):
            lock.surveyed()

    def _modes_changed(self, event: events.ModesChanged) -> None:
        if lock := self.by_room.get(event.room):
            lock.modes_changed(event)

    def _renamed(self, event: events.Renamed) -> None:
        for lock in filter(None, map(self.by_room.get, event.rooms)):
            lock.renamed(event.user, event.old_nick)

    def _voice_staff(self, event: events.Joined | events.LoggedIn) -> None:
        """Staff often log in only after they have joined, and +Protect may be off."""
        if not (event.user.login or event.user.account):
            return
        network = event.room.network if isinstance(event, events.Joined) else event.network
        for room in network.rooms_of(event.user.channels):
            lock = self.by_room.get(room)
            if lock and lock.is_muted and rank_of(room, event.user) >= 0:
                lock.voice([event.user])

    def _stopping(self, _: events.Stopping) -> None:
        for lock in self.by_room.values():
            lock.before_stopping()

    def _forget_purged(self, _: events.DirectoryChanged) -> None:
        rooms = set(self._bot.rooms())
        self.by_room = {room: lock for room, lock in self.by_room.items() if room in rooms}
