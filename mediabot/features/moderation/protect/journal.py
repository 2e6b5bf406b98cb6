"""What operators have recently done to one channel, and how to undo it.

People are identified by `user@host`, which survives a new nick, a kick and the bot's absence.
"""

from collections import deque
from collections.abc import Collection, Hashable
from typing import NamedTuple

from mediabot.plugin import ModeChange, Room, User
from mediabot.services.channel_ops import channel_ops
from mediabot.services.channel_queue import Request

from .. import feature
from .roster import address_of

DEEDS_MAX = 500  # The oldest is forgotten.
# A rogue's changes up to this long after being caught were sent before the deop, and are undone
# too.
IN_FLIGHT_SECONDS = 10
TOPIC_SECONDS = 2  # Before a topic is put back. InspIRCd ignores a second one in the same second.
INVITED_MAX = 5  # Of the people who were kicked. Servers ration invitations.


class Deed(NamedTuple):
    at: float
    author: str
    subject: Hashable  # Of two deeds with the same subject, the later overrides the earlier.
    undo: ModeChange | str | None  # A mode, the former topic, or None for a kick.
    target: User | None = None  # Whose status it changed, or who was kicked.


class Journal:
    def __init__(self, room: Room) -> None:
        self.deeds: deque[Deed] = deque(maxlen=DEEDS_MAX)
        self._room = room
        self._now = room.network.bot.loop.clock.monotonic
        # By subject: a deed that was undone, and until when later changes count as part of it.
        self._undone: dict[Hashable, tuple[float, Deed]] = {}

    def holds_any(self, authors: Collection[str], since: float) -> bool:
        return any(deed.author in authors and deed.at >= since for deed in self.deeds)

    def accomplices(self, authors: Collection[str], since: float) -> set[str]:
        """Return these authors, the people whom they opped, those whom these opped, and so on."""
        found = set(authors)
        for at, author, _, undo, target in self.deeds:
            is_promotion = isinstance(undo, ModeChange) and not undo.adding and undo.letter != "v"
            if at >= since and author in found and target and is_promotion:
                found.add(address_of(target))
        return found - {address_of(self._room.network.state.me)}

    def undo(self, authors: Collection[str], since: float) -> list[Request]:
        """Undo what these people did, except what somebody else has changed since."""
        earliest: dict[Hashable, Deed] = {}
        for deed in self.deeds:
            if deed.author not in authors:
                earliest.pop(deed.subject, None)
            elif deed.at >= since:
                earliest.setdefault(deed.subject, deed)
        kept = [deed for deed in self.deeds if deed.author not in authors or deed.at < since]
        self.deeds = deque(kept, DEEDS_MAX)
        now, ops, requests = self._now(), channel_ops(self._room), []
        self._undone = {key: each for key, each in self._undone.items() if each[0] > now}
        for subject, latest in earliest.items():
            # The rogue's next change may arrive after our undo. Keep undoing the first deed, or the
            # rogue's own setting would be restored as if it were the original.
            _, deed = self._undone.setdefault(subject, (now + IN_FLIGHT_SECONDS, latest))
            is_own_status = deed.target is not None and address_of(deed.target) in authors
            if isinstance(deed.undo, str):
                self._restore_topic(deed.undo)
            elif deed.undo and not (is_own_status and deed.undo.adding):
                requests += self._restore(deed.undo, deed.target)
        kicked = [deed.target for deed in earliest.values() if deed.undo is None and deed.target]
        for user in [each for each in kicked if not self.present(address_of(each))][:INVITED_MAX]:
            ops.invite(user.nick, automatic=True)
        return requests

    def present(self, address: str) -> list[User]:
        channel = self._room.channel
        return [user for user in channel.members if address_of(user) == address] if channel else []

    def _restore_topic(self, topic: str) -> None:
        def restore() -> None:
            if self._room.channel and self._room.channel.topic != topic:
                channel_ops(self._room).topic(topic)

        self._room.network.bot.scope(feature.name).later(TOPIC_SECONDS, restore)

    def _restore(self, change: ModeChange, target: User | None) -> list[Request]:
        ops, isupport = channel_ops(self._room), self._room.network.state.isupport
        if target:
            # Status goes back only to the same client, or to one with its nick and address.
            same = (
                u for u in self.present(address_of(target)) if u is target or u.key == target.key
            )
            return [set_status(self._room, user, change.letter, change.adding) for user in same]
        if change.letter == "k":
            return ops.key(change.argument if change.adding else "")
        if change.letter in isupport.list_modes:
            return [ops.mode(change)]
        return [ops.ensure(change)]


def set_status(room: Room, user: User, letter: str, adding: bool) -> Request:
    def needed() -> ModeChange | None:
        status = room.channel.members.get(user) if room.channel else None
        is_due = status is not None and (letter in status) != adding
        return ModeChange(adding, letter, user.nick) if is_due else None

    return channel_ops(room).update_mode((letter, user), needed)
