"""Who is who in a protected channel, from memory alone.

Staff have a level or operator status, and are exempt. Regulars have a history here, or voice.
Everybody else is a stranger, and a stranger who has just arrived is a newcomer.
A record belongs to a `user@host`, so it still applies after a change of nick or a reconnection.
"""

import math
import sys

from mediabot.plugin import Room, User, day_of, split_source

from ..ranks import is_operator, rank_of
from . import lock, queries
from .rules import NEWCOMER_SECONDS, REGULAR_LINES, Limits

TRACKED_MAX = 5000  # Records in one channel. Past this, the oldest arrival's record is dropped.
HISTORY_DAYS = 90
HISTORY_MAX = 2000  # Regulars read from the log, the most talkative first.
REGULAR_DAYS = 2  # The logged lines must be spread over this many days.
# (lines, seconds). Somebody with no logged history becomes a regular after this many lines and
# this long without a strike.
TALK = (10, 1800)
JUDGED_SECONDS = 900  # How long `is_regular` is reused. It is checked again before a sanction.
OFFENDER_SECONDS = 1800  # How long somebody caught in a wave does not count as a regular.
RETURN_SECONDS = 6 * 3600  # Somebody who was away for longer is a newcomer again.
NEVER = -math.inf  # Named, so that thousands of records share one float.

# Oldest first. For a crowd, `Window` objects would take twice the memory.
Times = tuple[float, ...]


def has_at_least(times: Times, count: int, since: float) -> bool:
    return len(times) >= count and times[-count] >= since


class Offender:
    """The strikes of whoever can be punished: a member, or a host with many clones."""

    __slots__ = ("being_kicked", "strikes", "struck_at")

    def __init__(self) -> None:
        self.strikes = 0
        self.struck_at = NEVER
        self.being_kicked: User | None = None


class Member(Offender):
    __slots__ = (
        "arrived_at",
        "calm_since",
        "caught_at",
        "is_regular",
        "is_vouched_for",
        "joins",
        "judged_at",
        "last_line",
        "last_line_at",
        "left_at",
        "line_count",
        "lines",
        "matches",
        "nick_changes",
        "paste_left",
        "repeats",
        "split_off",
    )

    def __init__(self) -> None:
        super().__init__()
        self.arrived_at = self.left_at = NEVER  # Until the bot sees them come or go.
        self.calm_since = NEVER  # Their first line, or their last strike if that is later.
        self.last_line_at = NEVER
        self.caught_at = NEVER  # When they last took part in a wave.
        self.judged_at = NEVER
        self.is_regular = self.is_vouched_for = self.split_off = False
        self.lines: Times = ()
        self.last_line = 0  # A hash: no text is kept.
        self.repeats = 0  # How many of the last `lines` were that same one.
        self.joins: Times = ()
        self.nick_changes: Times = ()
        self.line_count = self.matches = self.paste_left = 0


def address_of(user: User) -> str:
    return user.source.partition("!")[2]


def is_staff(room: Room, user: User) -> bool:
    if user is room.network.state.me or is_operator(room, user):
        return True
    return bool(user.login or user.account) and rank_of(room, user) >= 0


class Roster:
    def __init__(self, room: Room, limits: Limits) -> None:
        self._room = room
        self._limits = limits
        self._now = room.network.bot.loop.clock.monotonic
        # By arrival. A `Recent` would add a third to the memory of each record.
        self._members: dict[str, Member] = {}
        self._history: set[str] = set()

    async def load_history(self) -> None:
        bot, lines = self._room.network.bot, self._limits[REGULAR_LINES].most
        first_day = day_of(bot.now()) - HISTORY_DAYS
        wanted = (self._room.id, first_day, lines, REGULAR_DAYS, HISTORY_MAX)
        rows = await bot.db.scan(queries.regulars, *wanted)
        self._history = {mark for row in rows for mark in self._marks(*row)}
        for member in self._members.values():
            member.judged_at = NEVER

    def member(self, user: User) -> Member:
        address = user.source.partition("!")[2]  # `address_of`, inlined: this runs on every line.
        return self._members.get(address) or self._keep(address, Member())

    def find(self, user: User) -> Member | None:
        """Look up without adding: records for a whole crowd would push out those of offenders."""
        return self._members.get(address_of(user))

    def arrive(self, user: User) -> Member:
        now, address = self._room.network.heard_at, address_of(user)
        member = self._keep(address, self._members.pop(address, Member()))
        is_unknown = member.arrived_at == member.left_at == NEVER and not member.line_count
        if is_unknown or NEVER < member.left_at < now - RETURN_SECONDS:
            member.arrived_at, member.split_off = now, False
        member.judged_at = NEVER
        return member

    def is_new(self, member: Member) -> bool:
        return self._now() - member.arrived_at < self._limits[NEWCOMER_SECONDS].most

    def is_caught(self, member: Member) -> bool:
        return self._now() - member.caught_at < OFFENDER_SECONDS

    def is_suspect(self, member: Member) -> bool:
        return self.is_new(member) or self.is_caught(member)

    def judge(self, user: User, member: Member) -> bool:
        """Tell whether somebody is a regular or better, and note it for their next lines."""
        member.judged_at = self._room.network.heard_at
        member.is_regular = is_staff(self._room, user) or self._is_regular(user, member)
        return member.is_regular

    def _keep(self, address: str, member: Member) -> Member:
        if len(self._members) >= TRACKED_MAX:
            del self._members[next(iter(self._members))]
        self._members[sys.intern(address)] = member  # One copy of an address for all channels.
        return member

    def _is_regular(self, user: User, member: Member) -> bool:
        if self.is_caught(member):
            return False
        if self._history and not self._history.isdisjoint(self._marks(user.source, user.account)):
            return True
        if not self._room.flags.get("AutoVoice") and self._was_given_voice(user):
            # Some channels voice all who come, so a newcomer's voice alone proves nothing.
            return member.is_vouched_for or not self.is_new(member)
        lines, seconds = TALK
        return member.line_count >= lines and self._now() - member.calm_since >= seconds

    def _was_given_voice(self, user: User) -> bool:
        channel = self._room.channel
        has_voice = channel is not None and "v" in channel.members.get(user, "")
        return has_voice and not lock.of(self._room).has_voiced(user)

    def _marks(self, source: str, account: str) -> list[str]:
        """A regular is known by their account, their address, or their nick with its user name."""
        nick, ident, host = split_source(self._room.network.fold(source))
        marks = [f"{ident}@{host}", f"{nick}!{ident}"]
        return [*marks, self._room.network.fold(account)] if account else marks
