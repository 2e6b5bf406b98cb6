"""Gets the bot its ops and its way back into a channel, and knows when to stop.

It stops when it is deopped or banned by an owner, banned or kicked by services, or treated the
same way for the third time in a day. It starts again once it has been opped or let back in.
"""

import re
from typing import Literal

from mediabot.plugin import (
    CHANNEL_OWNER,
    DAY_SECONDS,
    Bot,
    Channel,
    ModeChange,
    Recent,
    Refusal,
    Room,
    Text,
    User,
    events,
    rank_of,
)
from mediabot.services import chanserv
from mediabot.services.channel_ops import channel_ops

from . import SELF_CARE, feature, queries
from .queries import Notes

CHECK_SECONDS = 5
AUTO_OP_SECONDS = 3  # Services that give ops unasked have done so by then.
OBEYED_SECONDS = 3600  # After services have deopped the bot, it does not ask for so long.
SETBACKS = (2, DAY_SECONDS)  # (setbacks of one kind that the bot recovers from, seconds).
INVITATIONS = (3, 60)  # (invitations accepted for one channel, seconds).
STAYS_MAX = 2000

_NO_NOTES = Notes()
_REMEDIES: dict[str, chanserv.Favour] = {
    "471": "INVITE",
    "473": "INVITE",
    "474": "UNBAN",
    "475": "GETKEY",
}
_ACCOUNT_BAN = re.compile(r"(?:[$~]a|~?account|R):(.+)")


def accept_invitation(room: Room) -> None:
    """A channel that the bot was told to `part` is not joined."""
    bot = room.network.bot
    if not room.channel and bot.limits.take(("invitation", room.id), *INVITATIONS):
        bot.bus.emit(chanserv.JoinNow(room))


def _has_ops(room: Room, letters: str = "o") -> bool:
    state, channel = room.network.state, room.channel
    return channel is not None and any(state.has_status(channel, state.me, x) for x in letters)


def _covers_me(room: Room, mask: str) -> bool:
    me, matches = room.network.state.me, room.network.state.isupport.matches
    if account := _ACCOUNT_BAN.fullmatch(mask):
        return bool(me.account) and matches(account[1], me.account)
    return matches(mask, me.source)


class _Stay:
    def __init__(self, asks_at: float) -> None:
        self.asks_at = asks_at  # The earliest time at which to ask for ops.
        self.asked_at = 0.0
        self.is_urgent = False  # The bot has just lost its ops, or been banned or kicked.
        self.bans: set[str] = set()  # On the bot, set in this stay, folded.


class Care:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._now = bot.loop.clock.monotonic
        self._scope = bot.scope(feature.name)
        self._notes: dict[int, Notes] = {}
        self._stays: Recent[int, tuple[int, _Stay]] = Recent(STAYS_MAX)  # With its generation.
        self._kicked: set[int] = set()
        self._scope.every(CHECK_SECONDS, self._check_all)

    async def load(self) -> None:
        self._notes = await self._bot.db.read(queries.load) | self._notes
        keys = {room_id: notes.seen_key for room_id, notes in self._notes.items()}
        self._bot.service(chanserv.SeenKeys).update(keys)
        for room in self._bot.rooms():
            if keys.get(room.id):  # The bot may have tried to join before this key was loaded.
                self._bot.bus.emit(chanserv.JoinNow(room))

    def arrived(self, room: Room) -> None:
        self._note_key(room)
        if room.network.has_services_account and room.has(SELF_CARE):
            self._scope.spawn(chanserv.look_up(room.network))
            self._scope.later(AUTO_OP_SECONDS, lambda: self._check(room))
        self._check(room)

    def refused(self, room: Room, numeric: str) -> None:
        is_wanted = room.registration.auto_join and not self._of(room).stays_out
        if is_wanted and room.has(SELF_CARE) and not room.channel:
            chanserv.ask(room, _REMEDIES[numeric])

    def kicked(self, event: events.Kicked) -> None:
        room = event.room
        self._kicked.add(room.id)
        if self._is_too_often(room, "kick") or chanserv.is_service(room.network, event.by):
            self._give_up(room, "entry")

    def modes_changed(self, event: events.ModesChanged) -> None:
        room, state = event.room, event.room.network.state
        if room.channel is None:
            return
        stay = self._stay(room, room.channel)
        for adding, letter, argument in event.changes:
            if letter == "k":
                self._note_key(room)
            elif letter == "b" and _covers_me(room, argument):
                self._ban_changed(event, stay, adding, room.network.fold(argument))
            elif letter == "o" and state.user(argument) is state.me:
                self._ops_changed(event, stay, adding)
        self._check(room)

    def regain(self, room: Room) -> Text:
        if not room.network.has_services_account:
            raise Refusal("I have no account with this network's services.")
        if not room.registration.auto_join and not room.channel:
            raise Refusal("I was told to leave {channel}. Use join first.", channel=room.name)
        self._note(room, Notes(self._of(room).seen_key))
        chanserv.reset(room)
        if room.channel is None:
            self._bot.bus.emit(chanserv.JoinNow(room))
            return Text("Joining {channel}.", channel=room.name)
        stay = self._stay(room, room.channel)
        stay.asks_at, stay.is_urgent = 0, True
        self._check(room)
        if _has_ops(room):
            return Text("I am already an operator on {channel}.", channel=room.name)
        return Text("I am asking services for ops on {channel}.", channel=room.name)

    def _ban_changed(
        self, event: events.ModesChanged, stay: _Stay, adding: bool, mask: str
    ) -> None:
        room, by = event.room, event.by
        if not adding:
            stay.bans.discard(mask)
            if not stay.bans:
                self._note(room, self._of(room)._replace(stays_out=False))
            return
        is_new, stay.is_urgent = not stay.bans, True
        stay.bans.add(mask)
        is_final = self._is_owner(room, by) or chanserv.is_service(room.network, by)
        if is_final or (is_new and "!" in by.source and self._is_too_often(room, "ban")):
            self._give_up(room, "entry")

    def _ops_changed(self, event: events.ModesChanged, stay: _Stay, adding: bool) -> None:
        room, by = event.room, event.by
        stay.is_urgent = True
        if adding:
            return
        if "!" not in by.source:  # A server, as a netsplit ends.
            stay.asks_at = self._now() + AUTO_OP_SECONDS
        elif self._is_owner(room, by) or self._is_too_often(room, "deop"):
            self._give_up(room, "ops")
        elif chanserv.is_service(room.network, by):
            stay.asks_at = self._now() + OBEYED_SECONDS
        else:
            stay.asks_at = 0

    def _is_owner(self, room: Room, user: User) -> bool:
        """Tell whether a user has an owner's authority.

        The bot itself counts, since it deops or bans itself only on somebody's order.
        """
        network, channel = room.network, room.channel
        is_founder = channel is not None and "q" in channel.members.get(user, "")
        return is_founder or rank_of(room, user) >= CHANNEL_OWNER or user is network.state.me

    def _is_too_often(self, room: Room, setback: str) -> bool:
        return not self._bot.limits.take(("setback", room.id, setback), *SETBACKS)

    def _give_up(self, room: Room, what: Literal["entry", "ops"]) -> None:
        before = self._of(room)
        if what == "entry":
            self._note(room, before._replace(stays_out=True))
        else:
            self._note(room, before._replace(stays_deopped=True))
        if self._of(room) != before:
            self._bot.diagnose("services", gave_up=what, channel=room.name)

    def _check_all(self) -> None:
        """Requests are rationed, so the channel that has waited longest goes first."""
        rooms = self._bot.rooms()
        waits = {room: self._stay(room, room.channel).asked_at for room in rooms if room.channel}
        for room in sorted(waits, key=waits.__getitem__):
            self._check(room)

    def _check(self, room: Room) -> None:
        if (channel := room.channel) is None:
            return
        stay, notes, has_ops = self._stay(room, channel), self._of(room), _has_ops(room)
        if has_ops and notes.stays_deopped:
            self._note(room, notes._replace(stays_deopped=False))
        if notes.stays_out or not room.has(SELF_CARE):
            return
        is_due = not (has_ops or notes.stays_deopped or self._now() < stay.asks_at)
        if is_due and chanserv.ask(room, "OP", routine=not stay.is_urgent):
            stay.asked_at = self._now()
        if stay.bans and not any(_covers_me(room, mask) for mask in channel.lists.get("e", ())):
            if _has_ops(room, "ho"):
                for mask in stay.bans:
                    self._lift(room, channel, mask)
                stay.bans.clear()
            else:
                chanserv.ask(room, "UNBAN")

    def _lift(self, room: Room, channel: Channel, mask: str) -> None:
        def needed() -> ModeChange | None:
            listed = channel.lists.get("b", {}).get(mask)
            is_due = not self._of(room).stays_out
            return ModeChange(False, "b", listed) if listed and is_due else None

        channel_ops(room).update_mode(("b", mask), needed)

    def _stay(self, room: Room, channel: Channel) -> _Stay:
        generation, stay = self._stays.get(room.id, (0, None))
        if stay is None or generation != channel.generation:
            stay = _Stay(self._now() + AUTO_OP_SECONDS)
            if room.id in self._kicked:
                self._kicked.remove(room.id)
                stay.asks_at, stay.is_urgent = 0, True
            self._stays[room.id] = (channel.generation, stay)
            self._note(room, self._of(room)._replace(stays_out=False))  # It has been let back in.
        return stay

    def _of(self, room: Room) -> Notes:
        return self._notes.get(room.id, _NO_NOTES)

    def _note_key(self, room: Room) -> None:
        key = room.channel.modes.get("k", "") if room.channel else ""
        if key != "*":  # Some servers show the key to operators only.
            self._note(room, self._of(room)._replace(seen_key=key))

    def _note(self, room: Room, notes: Notes) -> None:
        if notes != self._of(room):
            self._notes[room.id] = notes
            self._bot.db.write(queries.save, room.id, notes)
