"""Stops an operator who turns on the staff or the bot, or removes many people, and undoes it.

To start no war, the bot acts only against somebody whom it can deop, and gives up on one who
keeps getting their status back.
"""

import math
from collections.abc import Collection

from mediabot.plugin import Bot, Recent, Room, Subscription, Text, User, events, render
from mediabot.services.channel_ops import channel_ops
from mediabot.services.channel_queue import Request

from .. import feature
from ..ranks import has_ops
from . import PROTECT, lock
from .journal import IN_FLIGHT_SECONDS, Deed, Journal, set_status
from .offences import STAFF_LEVEL, Offence, Offences, last_rank
from .reports import report
from .roster import address_of
from .rules import Rules

LEAD_SECONDS = 120  # A rogue's changes from up to this long before being caught are undone too.
MEMORY_SECONDS = 900  # For `recover`, and for a rogue whom the bot could not stop at the time.
ROUNDS = (2, 600)  # (deops of one operator, seconds). After that, the staff must decide.
REPORTS = (1, 60)  # (reports, seconds), for an operator whom the bot does not stop.
ROGUES_MAX = 50  # Remembered at once. The oldest is forgotten.


def of(room: Room) -> "Takeovers":
    judges = room.network.bot.service(_Judges).by_room
    return judges.get(room) or judges.setdefault(room, Takeovers(room))


class Takeovers:
    def __init__(self, room: Room) -> None:
        self._room = room
        self._bot = room.network.bot
        self._now = self._bot.loop.clock.monotonic
        self._journal = Journal(room)
        self._offences = Offences(room)
        # All three are keyed by `user@host`.
        self._at_large: Recent[str, Offence] = Recent(ROGUES_MAX)  # Caught, and not stopped.
        self._awaiting_ops: Recent[str, Offence] = Recent(ROGUES_MAX)
        self._stopped_at: Recent[str, float] = Recent(ROGUES_MAX)

    def modes_changed(self, event: events.ModesChanged) -> None:
        state, author, offence = self._room.network.state, address_of(event.by), None
        for undo in event.undo:
            is_status = undo.letter in state.isupport.status_letters
            target = state.user(undo.argument) if is_status else None
            entry = state.isupport.fold(undo.argument) * (undo.letter in state.isupport.list_modes)
            subject = undo.letter, address_of(target) if target else entry
            # Do not record the removal of a lock's mode: if an undo set it again, nothing would
            # remove it later.
            if not (undo.adding and lock.of(self._room).holds(undo)):
                self._journal.deeds.append(Deed(self._now(), author, subject, undo, target))
            if target and not undo.adding and not self._is_in_flight(author):
                self._stopped_at.pop(address_of(target), None)  # Somebody trusts them again.
            if target is state.me and not undo.adding:
                self._awaiting_ops.pop(author, None)  # The rogue has given the bot its ops back.
            offence = self._offences.mode(event.by, undo, target) or offence
        self._judge(event.by, offence)
        self.review()

    def kicked(self, event: events.Kicked) -> None:
        author, subject = address_of(event.by), ("kick", address_of(event.user))
        self._journal.deeds.append(Deed(self._now(), author, subject, None, event.user))
        self._judge(event.by, self._offences.kick(event.by, event.user))

    def topic_changed(self, event: events.TopicChanged) -> None:
        author = address_of(event.by)
        self._journal.deeds.append(Deed(self._now(), author, "topic", event.old_topic))
        self._judge(event.by, None)

    def review(self) -> None:
        """With ops again, deal with whoever was caught meanwhile."""
        while self._awaiting_ops and has_ops(self._room, "o") and self._room.has(PROTECT):
            author, offence = self._awaiting_ops.popitem(last=False)
            if self._now() - offence.at < MEMORY_SECONDS:
                self._stop(offence, self._journal.present(author))

    def suspects(self) -> set[str]:
        """Return the addresses of those who have lately broken a rule, and were not stopped."""
        since = self._now() - MEMORY_SECONDS
        return {author for author, offence in self._at_large.items() if offence.at > since}

    def knows_deeds_of(self, authors: Collection[str]) -> bool:
        return self._journal.holds_any(authors, self._now() - MEMORY_SECONDS)

    def recover(self, authors: Collection[str], since: float = -math.inf) -> list[Request]:
        """Deop these people and those whom they opped, then undo what all of them did."""
        room, since, requests = self._room, max(since, self._now() - MEMORY_SECONDS), []
        accomplices = self._journal.accomplices(authors, since).difference(authors)
        gang = [*authors, *(each for each in sorted(accomplices) if not self._is_staff(each))]
        for address in gang:
            self._stopped_at[address] = self._now()
            self._at_large.pop(address, None)
            self._awaiting_ops.pop(address, None)
            self._offences.forget(address)
            for user in self._journal.present(address):
                held = room.channel.members[user] if room.channel else ""
                requests += [set_status(room, user, each, False) for each in "oh" if each in held]
        return requests + self._journal.undo(gang, since)

    def _is_staff(self, address: str) -> bool:
        present = self._journal.present(address)
        return any(last_rank(self._room, user) >= STAFF_LEVEL for user in present)

    def _is_in_flight(self, author: str) -> bool:
        return self._now() - self._stopped_at.get(author, -math.inf) < IN_FLIGHT_SECONDS

    def _judge(self, by: User, offence: Offence | None) -> None:
        author = address_of(by)
        if self._is_in_flight(author) and has_ops(self._room, "o"):
            stopped_at = self._stopped_at[author]
            self.recover([author], stopped_at)
            # Keep the first time, so that undoing ends even if the deop fails.
            self._stopped_at[author] = stopped_at
        elif offence:
            self._at_large[author] = offence
            if self._room.has(PROTECT):
                self._stop(offence, [by])

    def _stop(self, offence: Offence, rogues: list[User]) -> None:
        room, (at, author, rule, _) = self._room, offence
        action = self._bot.service(Rules).of(room)[rule].action
        nick = rogues[0].nick if rogues else author
        may_act = action != "report" and not any(map(self._outranks_bot, rogues))
        if may_act and not has_ops(room, "o"):
            self._awaiting_ops.setdefault(author, offence)
        elif may_act and self._bot.limits.take(("takeover", room.id, author), *ROUNDS):
            self.recover([author], at - LEAD_SECONDS)
            for user in rogues if action == "kick" else ():
                channel_ops(room).kick(user, render(rule.why, room.language))
            alert = Text(
                "I have deopped {nick} on {channel} for {why}, and undone their changes.",
                nick=nick,
                channel=room.name,
                why=rule.why,
            )
            report(room, action, rogues, rule.why, alert)
            return
        if self._bot.limits.take(("takeover reported", room.id, author), *REPORTS):
            alert = Text(
                "{nick} may be taking over {channel}: {why}. I have not stopped them.",
                nick=nick,
                channel=room.name,
                why=rule.why,
            )
            report(room, "report", rogues, rule.why, alert)

    def _outranks_bot(self, user: User) -> bool:
        channel, letters = self._room.channel, self._room.network.state.isupport.status_letters
        above = letters[: max(0, letters.find("o"))]
        return channel is not None and any(each in above for each in channel.members.get(user, ""))


class _Judges:
    def __init__(self, bot: Bot) -> None:
        self.by_room: dict[Room, Takeovers] = {}
        self._bot = bot
        scope = bot.scope(feature.name)
        bot.bus.add(Subscription(events.DirectoryChanged, self._forget_purged, scope))

    def _forget_purged(self, _: events.DirectoryChanged) -> None:
        rooms = set(self._bot.rooms())
        self.by_room = {room: judge for room, judge in self.by_room.items() if room in rooms}
