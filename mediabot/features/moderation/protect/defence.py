"""Responds to a wave: sets the mildest lock that works, removes the attackers and tells staff.

A mode that stops strangers joining is enough if those already inside can be banned in a few lines.
If there are more of them, the channel is muted too, and the people who belong there get voice.
"""

import math
from collections.abc import Iterator, Sequence

from mediabot.plugin import Room, Text, User, span

from .. import targets
from ..ranks import has_ops
from . import lock, sanctions
from .reports import report
from .roster import Member, Roster
from .rules import ARRIVALS, CHURN, LOCK_SECONDS, Limits
from .waves import Wave

UNMUTED_MAX = 15  # With more suspects inside than this, the channel is muted.
UNMUTED_LINES = 3  # It is also muted if banning them takes more MODE lines than this.
COMPANION_SECONDS = 5  # Whoever joined up to this long before an offender is a suspect too.
RETURN_SECONDS = 900  # A wave within this time after a lock doubles the next lock's length.
LOCK_MAX_SECONDS = 1800  # The doubling stops here.
DOOR_SECONDS = 3  # If an offender joins later than this after the lock, the lock is not holding.
REPORTS = (1, 60)  # (reports, seconds), for waves whose action is only `report`.


class Defence:
    def __init__(self, room: Room, roster: Roster, limits: Limits) -> None:
        self.lock = lock.of(room)
        self.powerless_until = -math.inf  # Until then, the lack of ops is not reported again.
        self._room = room
        self._roster = roster
        self._limits = limits
        self._bot = room.network.bot
        self._now = self._bot.loop.clock.monotonic
        self._locked_at = self._ended_at = -math.inf
        self._locks_in_a_row = 0
        # Whoever joined after this time is a suspect. It starts at now, so that this also holds
        # under a lock from before a restart.
        self._began_at = self._now()
        self._removing: set[User] = set()

    def meet(self, wave: Wave) -> bool:
        """Respond to a wave, and tell whether the bot acts on it."""
        room, action, why = self._room, self._limits[wave.rule].action, wave.rule.why
        if action != "report" and not has_ops(room):
            sanctions.complain(room, wave.offenders, why)
            self.powerless_until = self._now() + sanctions.NO_OPS_SECONDS
            return True
        offenders = [user for user in wave.offenders if not self._is_regular(user)]
        if not offenders or room.channel is None:
            return False
        if action == "report":
            if self._bot.limits.take(("wave reported", room.id), *REPORTS):
                alert = Text("{channel} may be under attack: {why}.", channel=room.name, why=why)
                report(room, "report", offenders, why, alert)
            return False
        is_first = not self.lock.is_on
        # One late member of a known wave needs no new lock, but two in quick succession do.
        is_straggler = len(wave.offenders) == 1 and action != "lock" and is_first
        if not (is_straggler and self._bot.limits.take(("straggler", room.id), 1, DOOR_SECONDS)):
            self._lock(wave, offenders, may_ban=action != "lock")
        if action != "lock":
            self._clear(offenders, why, ban=action == "ban", urgent=is_first)
        # The last lock did not stop the wave, so kick the suspects too.
        if is_first and self.lock.is_on and self._locks_in_a_row > 1:
            self._clear([*offenders, *self._suspects()], why, ban=False, urgent=False)
        return True

    def admit(self, user: User, member: Member) -> None:
        """Give voice to somebody who belongs here, and comes in while the channel is muted."""
        if self.lock.is_muted and self._belongs(user, member):
            self.lock.voice([user])

    def speakers(self, began_at: float) -> Iterator[User]:
        """Return who should keep their voice, the most recent speakers first."""
        self._began_at = began_at
        return self._speakers()

    def _speakers(self) -> Iterator[User]:
        """Judge the silent members only while more are wanted, since a lock gives few voices."""
        records = self._records()
        talkers = {u: m for u, m in records.items() if m.line_count and self._belongs(u, m)}
        yield from sorted(
            talkers, key=lambda u: (-talkers[u].last_line_at, not talkers[u].is_regular)
        )
        unseen, others = Member(), []
        for user in self._room.channel.members if self._room.channel else ():
            member = records.get(user, unseen)
            if not member.line_count and self._belongs(user, member):
                if member.is_regular:
                    yield user
                else:
                    others.append(user)
        yield from others

    def _records(self) -> dict[User, Member]:
        """Return the channel's members of whom the roster has a record."""
        members = self._room.channel.members if self._room.channel else {}
        return {user: member for user in members if (member := self._roster.find(user))}

    def _lock(self, wave: Wave, offenders: Sequence[User], *, may_ban: bool) -> None:
        now, is_first = self._now(), not self.lock.is_on
        members = [self._roster.member(user) for user in offenders]
        is_talk = wave.rule not in {ARRIVALS, CHURN}
        for user in offenders if is_talk else ():
            self._catch(user)
        if is_first:
            is_back = now - self._ended_at < RETURN_SECONDS
            self._locks_in_a_row = self._locks_in_a_row + 1 if is_back else 1
            self._locked_at, self._began_at = now, now
            self._removing.clear()
            first = self._limits[LOCK_SECONDS].most
            doubled = first * 2 ** min(self._locks_in_a_row - 1, 16)
            seconds = max(first, min(doubled, LOCK_MAX_SECONDS))
            self._ended_at = now + seconds
            self.lock.begin(seconds)
        arrivals = [each.arrived_at for each in members if each.arrived_at > -math.inf]
        self._began_at = min([self._began_at, *(at - COMPANION_SECONDS for at in arrivals)])
        got_through = max(arrivals, default=-math.inf) > self._locked_at + DOOR_SECONDS
        everybody = got_through or any(user.account for user in offenders)
        self.lock.close_door(to_everybody=everybody)
        if is_talk and not self.lock.is_muted and not (may_ban and self._bans_suffice(offenders)):
            self.lock.mute(self.speakers(self._began_at), everybody=everybody)
        if is_first:
            alert = Text(
                "I have locked {channel} for {duration}: {why}. To open it: lockdown off",
                channel=self._room.name,
                duration=span(seconds),
                why=wave.rule.why,
            )
            report(self._room, "lock", offenders, wave.rule.why, alert)

    def _bans_suffice(self, offenders: Sequence[User]) -> bool:
        per_line = self._room.network.state.isupport.modes_per_line
        inside = {*self._suspects(), *offenders}
        # These offenders joined long before the wave, so any number of others may have done the
        # same.
        has_sleepers = any(not self._roster.is_new(self._roster.member(u)) for u in offenders)
        is_few = len(inside) <= min(UNMUTED_MAX, UNMUTED_LINES * per_line)
        return is_few and not (has_sleepers and len(offenders) > 1)

    def _clear(self, users: Sequence[User], why: Text, *, ban: bool, urgent: bool) -> None:
        room, isupport = self._room, self._room.network.state.isupport
        reason = Text("Flood: {flood}", flood=why)  # One reason for all, so that kicks share lines.
        done: dict[str, list[User]] = {}
        self._removing = {user for user in self._removing if room.channel in user.channels}
        for user in users:
            if user in self._removing:
                continue
            self._removing.add(user)
            self._catch(user)
            mask = targets.mask_of(isupport, user.source)
            is_banned = ban and sanctions.ban(room, user, mask, why, urgent=urgent)
            self.lock.wait_for(sanctions.kick(room, user, reason))
            done.setdefault("ban" if is_banned else "kick", []).append(user)
        for action, people in done.items():
            report(room, action, people, why)

    def _catch(self, user: User) -> None:
        self._roster.member(user).caught_at = self._now()
        self.lock.devoice(user)

    def _suspects(self) -> list[User]:
        """Return the newcomers who came with the wave."""
        came = ((u, m) for u, m in self._records().items() if m.arrived_at >= self._began_at)
        return [u for u, m in came if self._roster.is_new(m) and not self._roster.judge(u, m)]

    def _belongs(self, user: User, member: Member) -> bool:
        came_before = member.arrived_at < self._began_at and not self._roster.is_caught(member)
        return self._roster.judge(user, member) or came_before

    def _is_regular(self, user: User) -> bool:
        return self._roster.judge(user, self._roster.member(user))
