"""+AutoVoice and +VoiceIdentified, during one stay in a channel.

Voice lets a member speak through `+m`, a ban or a quiet. So nobody gets voice during a lock or
under a ban, and a lock takes it back from newcomers. An operator's `-v` holds until the member
rejoins.
"""

from collections.abc import Iterable
from functools import partial

from mediabot.plugin import Channel, ModeChange, Room, Timer, User, holders_of
from mediabot.services import masks
from mediabot.services.channel_ops import channel_ops

from . import protect, targets
from .ban_records import BanRecords
from .declaration import AUTO_VOICE, VOICE_IDENTIFIED, feature
from .ranks import has_ops

AFTER_LOCK_SECONDS = 15  # Wait until an ended lock has taken back the voices that it gave.


def flags_of(room: Room) -> tuple[bool, bool]:
    return room.has(AUTO_VOICE), room.has(VOICE_IDENTIFIED)


class Voices:
    def __init__(self, room: Room, channel: Channel) -> None:
        self._room = room
        self._channel = channel
        self._state = room.network.state
        self._ops = channel_ops(room)
        self._served: set[User] = set()  # They have had voice since they joined.
        self._was_locked = False
        self._catching_up = Timer()

    def joined(self, user: User) -> None:
        self._served.discard(user)
        if len(self._served) > 2 * len(self._channel.members):
            self._served &= self._channel.members.keys()

    def give(self, users: Iterable[User]) -> None:
        for user in users if any(flags_of(self._room)) else ():
            if self._voice(user):
                self._ops.update_mode(("voice", user), partial(self._voice, user), automatic=True)

    def modes_changed(self, changes: Iterable[ModeChange]) -> None:
        voiced = (
            self._state.user(nick) for adding, letter, nick in changes if adding and letter == "v"
        )
        if any(flags_of(self._room)) and not self._was_locked:
            self._served.update(filter(None, voiced))

    def lock_changed(self) -> None:
        if not any(flags_of(self._room)) or self._is_locked() == self._was_locked:
            return
        self._was_locked = not self._was_locked
        self._catching_up.cancel()
        if not self._was_locked:
            scope, everybody = self._room.network.bot.scope(feature.name), self._channel.members
            self._catching_up = scope.later(AFTER_LOCK_SECONDS, partial(self.give, everybody))
            return
        roster = protect.watch.of(self._room).roster
        for user in [each for each in self._channel.members if each in self._served]:
            member = roster.find(user)
            if member and roster.is_new(member) and not roster.judge(user, member):
                self._served.remove(user)
                self._ops.update_mode(("voice", user), partial(self._unvoice, user), automatic=True)

    def _is_locked(self) -> bool:
        return protect.lock.of(self._room).is_on

    def _voice(self, user: User) -> ModeChange | None:
        room, (everybody, identified) = self._room, flags_of(self._room)
        if self._channel.members.get(user) != "" or user in self._served or not has_ops(room):
            return None
        is_due = everybody or (identified and holders_of(room, user))
        if not is_due or self._is_locked() or self._is_silenced(user):
            return None
        return ModeChange(True, "v", user.nick)

    def _unvoice(self, user: User) -> ModeChange | None:
        is_due = self._is_locked() and "v" in self._channel.members.get(user, "")
        return ModeChange(False, "v", user.nick) if is_due else None

    def _is_silenced(self, user: User) -> bool:
        isupport, lists = self._state.isupport, self._channel.lists
        own = self._room.network.bot.service(BanRecords).in_force(self._room.id)
        listed = (
            e for each in targets.list_letters(isupport) for e in lists.get(each, {}).values()
        )
        entries = {*listed, *(ban.entry for ban in own)}
        return any(masks.would_hit(isupport, entry, user) for entry in entries)
