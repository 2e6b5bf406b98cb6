"""Stops an operator who turns on the staff or the bot, or removes many people, and undoes it.

Servers, services and the channel's managers are never judged. To start no war, the bot acts only
against somebody whom it can deop, and gives up on one who keeps getting their status back.
"""

import math
import re
from collections import deque
from collections.abc import Collection, Iterable
from typing import NamedTuple

from mediabot.plugin import (
    Bot,
    ModeChange,
    Recent,
    Room,
    Subscription,
    Text,
    User,
    events,
    render,
)
from mediabot.services.channel_ops import channel_ops
from mediabot.services.channel_queue import Request

from .. import feature, targets
from ..ranks import has_ops, is_operator, rank_of
from . import OPERATOR_LEVEL, PROTECT, watch
from .journal import DEEDS_MAX, Deed, Journal, set_status
from .reports import report
from .roster import address_of
from .rules import BETRAYALS, REMOVALS, Rule, Rules

STAFF_LEVEL = 50  # From this level on, an attack on somebody is an attack on the staff.
TRUSTED_LEVEL = 450  # Whoever may turn +Protect off is not judged by it.
LEAD_SECONDS = 120  # What a rogue did so long before being caught is undone too.
MEMORY_SECONDS = 900  # For `recover`, and for a rogue whom the bot could not stop at the time.
IN_FLIGHT_SECONDS = 10  # What a rogue does so soon after being caught was already on its way.
ROUNDS = (2, 600)  # Against one operator, in so many seconds. Then the staff must decide.
ROGUES_MAX = 50  # Remembered as not stopped. The oldest is forgotten.
TALK_SECONDS = 120  # An operator may have a reason to remove a stranger who spoke so lately.

_SERVICE_NICK = re.compile(r"[a-z]+serv|[a-z]", re.IGNORECASE)
_SERVICE_ADDRESS = re.compile(r"service|cserve", re.IGNORECASE)
_QUIET = re.compile(r"(?:~q|~quiet|m|mute):")


class _Offence(NamedTuple):
    at: float
    author: str
    rule: Rule
    victim: str


def of(room: Room) -> "Takeovers":
    judges = room.network.bot.service(_Judges).by_room
    return judges.get(room) or judges.setdefault(room, Takeovers(room))


class Takeovers:
    def __init__(self, room: Room) -> None:
        self._room = room
        self._bot = room.network.bot
        self._now = self._bot.loop.clock.monotonic
        self._journal = Journal(room)
        self._offences: deque[_Offence] = deque(maxlen=DEEDS_MAX)
        self._at_large: Recent[str, _Offence] = Recent(ROGUES_MAX)  # While the bot had no ops.
        self._reported: Recent[str, float] = Recent(ROGUES_MAX)  # Caught and not stopped; when.
        self._stopped: dict[str, float] = {}  # When each rogue was deopped.

    def modes_changed(self, event: events.ModesChanged) -> None:
        state, author = self._room.network.state, address_of(event.by)
        for undo in event.undo:
            is_status = undo.letter in state.isupport.status_letters
            target = state.user(undo.argument) if is_status else None
            entry = state.isupport.fold(undo.argument) * (undo.letter in state.isupport.list_modes)
            subject = undo.letter, address_of(target) if target else entry
            self._journal.deeds.append(Deed(self._now(), author, subject, undo, target))
            if target is state.me and not undo.adding:
                self._at_large.pop(author, None)  # They have given back what they took.
            if self._is_judged(event.by):
                self._note(event.by, self._victims(undo, target))
        self._judge(event.by)
        self.review()

    def kicked(self, event: events.Kicked) -> None:
        subject = "kick", address_of(event.user)
        self._journal.deeds.append(
            Deed(self._now(), address_of(event.by), subject, None, event.user)
        )
        # The bot is out of the channel by now if it was the one kicked, so nobody is a member.
        if self._is_judged(event.by, is_member=event.user is self._room.network.state.me):
            self._note(event.by, [event.user])
            self._judge(event.by)

    def topic_changed(self, event: events.TopicChanged) -> None:
        self._journal.deeds.append(
            Deed(self._now(), address_of(event.by), "topic", event.old_topic)
        )
        self._judge(event.by)

    def review(self) -> None:
        """With ops again, deal with whoever was caught meanwhile."""
        if self._at_large and has_ops(self._room, "o") and self._room.has(PROTECT):
            caught, self._at_large = self._at_large, Recent(ROGUES_MAX)
            for offence in caught.values():
                if self._now() - offence.at < MEMORY_SECONDS:
                    self._stop(offence, self._journal.present(offence.author))

    def suspects(self) -> set[str]:
        """Return the addresses of the operators who have lately broken a rule."""
        recent = [each for each in self._offences if self._now() - each.at < MEMORY_SECONDS]
        reported = {a for a, at in self._reported.items() if self._now() - at < MEMORY_SECONDS}
        return reported | {each.author for each in recent if self._is_too_many(each)}

    def recover(self, authors: Collection[str], since: float = -math.inf) -> list[Request]:
        """Deop these people and those whom they opped, then undo what all of them did."""
        since, requests = max(since, self._now() - MEMORY_SECONDS), []
        gang = self._journal.accomplices(authors, since)
        spared = {
            address_of(u)
            for a in gang - {*authors}
            for u in self._journal.present(a)
            if self._rank(u) >= STAFF_LEVEL
        }
        gang -= spared
        self._stopped = {a: at for a, at in self._stopped.items() if self._is_in_flight(a)}
        for address in sorted(gang, key=lambda each: each not in authors):
            self._stopped[address] = self._now()
            self._at_large.pop(address, None)
            self._reported.pop(address, None)
            for user in self._journal.present(address):
                held = self._room.channel.members[user] if self._room.channel else ""
                requests += [
                    set_status(self._room, user, each, False) for each in "oh" if each in held
                ]
        return requests + self._journal.undo(gang, since)

    def _is_judged(self, user: User, *, is_member: bool = False) -> bool:
        """Services act from outside the channel, or go by a name and a host of their own."""
        is_service = _SERVICE_NICK.fullmatch(user.nick) and _SERVICE_ADDRESS.search(
            address_of(user)
        )
        is_person = "!" in user.source and (is_member or self._room.channel in user.channels)
        is_me = user is self._room.network.state.me
        return is_person and not is_service and not is_me and self._rank(user) < TRUSTED_LEVEL

    def _rank(self, user: User) -> int:
        """Somebody who has just been kicked keeps the rank that they had."""
        as_before = User(user.nick, user.key, user.source)
        as_before.account, as_before.login = user.account, user.login
        return rank_of(self._room, as_before)

    def _victims(self, undo: ModeChange, target: User | None) -> list[User]:
        """Return whom a mode has deopped or banned."""
        channel, isupport = self._room.channel, self._room.network.state.isupport
        if target or channel is None:
            return [target] if target and undo.adding and undo.letter != "v" else []
        if undo.adding or undo.letter not in "bq":
            return []
        entry = (
            _QUIET.sub("", undo.argument, count=1) if _QUIET.match(undo.argument) else undo.argument
        )
        account = targets.named_account(isupport, entry)
        if account is None and "@" not in entry:
            return []
        mask = entry if account is None else targets.ACCOUNT + account
        hit = targets.hit_among(isupport, mask, channel.members)
        # A ban on a troll's provider may catch others by accident.
        is_honest = not targets.is_too_wide(mask) and any(map(self._is_fair_game, hit))
        return [] if is_honest else hit

    def _note(self, by: User, victims: Iterable[User]) -> None:
        rank, author, me = self._rank(by), address_of(by), self._room.network.state.me
        for victim in victims:
            if victim is me:
                rule = BETRAYALS if rank < OPERATOR_LEVEL else None
            elif self._rank(victim) >= max(STAFF_LEVEL, rank + 1):
                rule = BETRAYALS
            else:
                is_excused = address_of(victim) == author or self._is_fair_game(victim, rank)
                rule = None if is_excused else REMOVALS
            if rule:
                self._offences.append(_Offence(self._now(), author, rule, address_of(victim)))

    def _is_fair_game(self, user: User, remover_rank: int = -1) -> bool:
        """Tell whether removing somebody is ordinary work for an operator."""
        room = self._room
        if user is room.network.state.me or self._rank(user) >= 0 or is_operator(room, user):
            return False
        if not room.has(PROTECT):
            return False
        seen, now = watch.of(room), self._now()
        member = seen.roster.member(user)
        if seen.roster.judge(user, member) or self._was_deopped(user):
            return False
        is_suspect = seen.roster.is_new(member) or now - member.last_line_at < TALK_SECONDS
        return is_suspect or now < seen.waves.is_on_until or remover_rank >= STAFF_LEVEL

    def _was_deopped(self, user: User) -> bool:
        subject, since = ("o", address_of(user)), self._now() - REMOVALS.seconds
        return any(deed.subject == subject and deed.at > since for deed in self._journal.deeds)

    def _is_too_many(self, last: _Offence) -> bool:
        since = last.at - last.rule.seconds
        alike = (each for each in self._offences if each[1:3] == last[1:3])
        victims = {each.victim for each in alike if since < each.at <= last.at}
        most, action = self._bot.service(Rules).of(self._room)[last.rule]
        return len(victims) > most and action != "off"

    def _is_in_flight(self, author: str) -> bool:
        return self._now() - self._stopped.get(author, -math.inf) < IN_FLIGHT_SECONDS

    def _judge(self, by: User) -> None:
        author = address_of(by)
        if self._is_in_flight(author) and has_ops(self._room, "o") and not self._is_back(author):
            self.recover([author], self._stopped[author])
        elif self._room.has(PROTECT):
            own = {each.rule: each for each in self._offences if each.author == author}
            for offence in own.values():
                if offence.at > self._now() - 1 and self._is_too_many(offence):
                    self._offences = deque(
                        (e for e in self._offences if e.author != author), DEEDS_MAX
                    )
                    self._stop(offence, [by])
                    return

    def _is_back(self, author: str) -> bool:
        """Tell whether somebody else has given a rogue their status again."""
        return any(
            deed.subject == ("o", author)
            and deed.at >= self._stopped[author]
            and isinstance(deed.undo, ModeChange)
            and not deed.undo.adding
            for deed in self._journal.deeds
        )

    def _stop(self, offence: _Offence, rogues: list[User]) -> None:
        room, (at, author, rule, _) = self._room, offence
        action = self._bot.service(Rules).of(room)[rule].action
        nick = rogues[0].nick if rogues else author
        may_act = action != "report" and not any(map(self._outranks_bot, rogues))
        if may_act and not has_ops(room, "o"):
            self._at_large.setdefault(author, offence)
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
        self._reported[author] = at
        if self._bot.limits.take(("takeover reported", room.id, author), 1, BETRAYALS.seconds):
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
        bot.bus.add(
            Subscription(events.DirectoryChanged, self._forget_purged, bot.scope(feature.name))
        )

    def _forget_purged(self, _: events.DirectoryChanged) -> None:
        rooms = set(self._bot.rooms())
        self.by_room = {room: judge for room, judge in self.by_room.items() if room in rooms}
