"""Tells an operator's honest work from an attack on the staff, the bot or the members."""

import re
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from mediabot.plugin import ModeChange, Room, User
from mediabot.services import chanserv

from .. import targets
from ..ranks import is_operator, rank_of
from . import OPERATOR_LEVEL, PROTECT, watch
from .roster import address_of
from .rules import BETRAYALS, REMOVALS, Rule, Rules

STAFF_LEVEL = 50  # From this level on, an attack on somebody is an attack on the staff.
TRUSTED_LEVEL = 450  # Whoever may turn +Protect off is not judged by it.
TALK_SECONDS = 120  # An operator may have a reason to remove a stranger who spoke so lately.
OFFENCES_MAX = 500  # The oldest is forgotten.
EXCUSED_MAX = 20  # Strangers lately kicked with good reason, whose ban may follow.

_SERVICE_HOST = re.compile(r"(?:\w+\.)?services?(?:\..*)?|undernet\.org|cserve\.quakenet\.org")
_QUIET = re.compile(r"^(?:~q|~quiet|m|mute):")


class Offence(NamedTuple):
    at: float
    author: str  # A `user@host`, as is the victim.
    rule: Rule
    victim: str


def last_rank(room: Room, user: User) -> int:
    """Somebody who has just been kicked keeps the rank that they had."""
    as_before = User(user.nick, user.key, user.source)
    as_before.account, as_before.login = user.account, user.login
    return rank_of(room, as_before)


class Offences:
    def __init__(self, room: Room) -> None:
        self._room = room
        self._now = room.network.bot.loop.clock.monotonic
        self._recent: deque[Offence] = deque(maxlen=OFFENCES_MAX)
        self._excused: deque[User] = deque(maxlen=EXCUSED_MAX)

    def mode(self, by: User, undo: ModeChange, target: User | None) -> Offence | None:
        """Count a change of mode, and return the offence if it breaks a rule."""
        if not self._is_judged(by) or self._room.channel not in by.channels:
            return None
        if target:
            is_deop = undo.adding and undo.letter != "v"
            return self._count(by, [target]) if is_deop else None
        is_ban = not undo.adding and undo.letter in "bq"
        hit, rank = self._banned(undo.argument) if is_ban else [], last_rank(self._room, by)
        return self._count(by, [user for user in hit if not self._is_fair_game(user, rank)])

    def kick(self, by: User, user: User) -> Offence | None:
        # Once the bot itself has been kicked, nobody is known as a member.
        is_member = user is self._room.network.state.me or self._room.channel in by.channels
        if not (is_member and self._is_judged(by)):
            return None
        if self._is_fair_game(user, last_rank(self._room, by)):
            self._excused.append(user)
            return None
        return self._count(by, [user])

    def forget(self, author: str) -> None:
        self._recent = deque((each for each in self._recent if each.author != author), OFFENCES_MAX)

    def _is_judged(self, user: User) -> bool:
        is_service = (
            not user.host
            or chanserv.is_service(self._room.network, user)
            or _SERVICE_HOST.fullmatch(user.host.lower())  # Where the bot has not met them.
        )
        is_me = user is self._room.network.state.me
        return not is_service and not is_me and last_rank(self._room, user) < TRUSTED_LEVEL

    def _banned(self, entry: str) -> list[User]:
        """Return the members whom a ban hits, unless it looks honest."""
        channel, isupport = self._room.channel, self._room.network.state.isupport
        entry = _QUIET.sub("", entry)
        account = targets.named_account(isupport, entry)
        if channel is None or (account is None and "@" not in entry):
            return []
        mask = entry if account is None else targets.ACCOUNT + account
        hit = targets.hit_among(isupport, mask, channel.members)
        # A ban on a troll's provider may catch others by accident.
        hits_troll = any(map(self._is_fair_game, hit)) or targets.hit_among(
            isupport, mask, self._excused
        )
        return [] if hits_troll and not targets.is_too_wide(mask) else hit

    def _count(self, by: User, victims: Iterable[User]) -> Offence | None:
        now, rank, author = self._now(), last_rank(self._room, by), address_of(by)
        counted = [
            Offence(now, author, rule, address_of(victim))
            for victim in victims
            if address_of(victim) != author and (rule := self._rule_against(victim, rank))
        ]
        self._recent += counted
        for_each_rule = {each.rule: each for each in counted}
        return next(filter(self._is_too_many, for_each_rule.values()), None)

    def _rule_against(self, victim: User, rank: int) -> Rule | None:
        if victim is self._room.network.state.me:
            return BETRAYALS if rank < OPERATOR_LEVEL else None
        return (
            BETRAYALS if last_rank(self._room, victim) >= max(STAFF_LEVEL, rank + 1) else REMOVALS
        )

    def _is_fair_game(self, user: User, remover_rank: int = -1) -> bool:
        """Tell whether removing somebody is ordinary work for an operator."""
        room, now = self._room, self._now()
        if user is room.network.state.me or last_rank(room, user) >= 0 or is_operator(room, user):
            return False
        if not room.has(PROTECT):  # Nothing is known of them.
            return False
        seen = watch.of(room)
        member = seen.roster.member(user)
        if seen.roster.judge(user, member):
            return False
        is_suspect = seen.roster.is_new(member) or now - member.last_line_at < TALK_SECONDS
        is_attacked = seen.defence.lock.is_on or now < seen.waves.is_on_until
        return is_suspect or is_attacked or remover_rank >= STAFF_LEVEL

    def _is_too_many(self, last: Offence) -> bool:
        own = (each for each in self._recent if each.author == last.author)
        since = last.at - last.rule.seconds
        victims = {each.victim for each in own if each.rule is last.rule and each.at > since}
        most, action = self._room.network.bot.service(Rules).of(self._room)[last.rule]
        return len(victims) > most and action != "off"
