"""Judges a channel's strangers together, and says when they are a wave. It acts on nothing.

Evidence is weighed, because honest crowds also say the same things. One whole piece of evidence
is a newcomer who floods, or who repeats another's advert. Somebody who has been here for a
while counts half as much, and so does text that has no link.
"""

import math
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mediabot.plugin import User, Window

from .likeness import Fingerprint, fingerprint
from .roster import Member, Roster, has_at_least
from .rules import ARRIVALS, CHATTER, CHURN, COPIES, FLOODERS, VOLUME, Limits, Rule

RECENT_LINES_MAX = 40  # Strangers' lines that a new one is compared with.
COMPARED_LINES = 10  # Outside a wave, only this many of each stranger's first lines are compared.
COMPARISONS = (40, 5)  # (lines compared, seconds). Further lines are only counted, for `VOLUME`.
BURST = (6, 5)  # (strangers' first lines, seconds).
SIGNS_MAX = 1000  # For one rule. The oldest goes.
SAMPLES_MAX = 8  # Sample lines kept to recognise a wave's later copies.
MEMORY_SECONDS = 600  # For a wave's text, and for newcomers' adverts, which may come slowly.
GREETING_LETTERS = 24  # Shorter text may be a greeting, and counts only when its author repeats it.
SENTENCE_LETTERS = 12  # Shorter text never counts by itself.
FAST_TALK = (5, 12)  # (lines from one newcomer, seconds).
BRIEF_STAY_SECONDS = 20
FEW_PEOPLE = 2  # So few are never a wave, unless the channel has lowered the limit.
HALF = 0.5


class Wave(NamedTuple):
    rule: Rule
    offenders: Sequence[User]


class _Sign(NamedTuple):
    at: float
    user: User
    member: Member
    is_new: bool
    weight: float = 1


class Waves:
    def __init__(self, roster: Roster, limits: Limits) -> None:
        self.is_on_until = -math.inf
        self._roster = roster
        self._limits = limits
        self._lines: deque[tuple[_Sign, Fingerprint]] = deque(maxlen=RECENT_LINES_MAX)
        self._first_lines = Window()
        self._compared = Window()
        self._signs: dict[Rule, deque[_Sign]] = defaultdict(lambda: deque(maxlen=SIGNS_MAX))
        self._samples: deque[Fingerprint] = deque(maxlen=SAMPLES_MAX)
        self._has_sleepers = False  # Whether those who joined long before are part of the wave.

    def hear(self, now: float, user: User, member: Member, text: str) -> Wave | None:
        is_new = self._roster.is_suspect(member)
        is_unproven, is_on = member.line_count <= COMPARED_LINES, now < self.is_on_until
        if not (is_new or is_unproven or is_on):
            return None
        sign = _Sign(now, user, member, is_new, 1 if is_new else HALF)
        is_compared = is_on or (is_unproven and self._is_worth_comparing(sign, text))
        if is_compared and (wave := self._copies(sign, fingerprint(text))):
            return wave
        if not (is_new or is_unproven):
            return None
        lines, seconds = FAST_TALK
        is_fast = has_at_least(member.lines, lines, now - seconds)
        if is_fast and (wave := self._count(CHATTER, sign, once_each=True)):
            return wave
        return self._count(VOLUME, sign) if len(text) >= GREETING_LETTERS else None

    def flooded(self, now: float, user: User, member: Member, *, is_locked: bool) -> Wave | None:
        sign = self._sign(now, user, member)
        if is_locked and sign.is_new and self._limits[FLOODERS].action != "off":
            return Wave(FLOODERS, [user])
        return self._count(FLOODERS, sign, once_each=True)

    def joined(self, now: float, user: User, member: Member) -> Wave | None:
        sign = self._sign(now, user, member)
        return self._count(ARRIVALS, sign) if sign.is_new else None

    def left(self, now: float, user: User, member: Member) -> Wave | None:
        is_brief = now - max(member.arrived_at, member.left_at) < BRIEF_STAY_SECONDS
        return self._count(CHURN, _Sign(now, user, member, True)) if is_brief else None

    def renamed(self, now: float, user: User, member: Member) -> Wave | None:
        return self._count(CHURN, self._sign(now, user, member))

    def _is_worth_comparing(self, sign: _Sign, text: str) -> bool:
        """Comparing is costly, and the weakest evidence could add up only in a burst of lines."""
        lines, seconds = BURST
        self._first_lines.add(sign.at, lines)
        is_weak = not sign.is_new and "." not in text and "#" not in text
        if is_weak and self._first_lines.within(sign.at, seconds) < lines:
            return False
        return not self._compared.wait(sign.at, *COMPARISONS)

    def _sign(self, now: float, user: User, member: Member) -> _Sign:
        is_new = self._roster.is_suspect(member)
        return _Sign(now, user, member, is_new, 1 if is_new else HALF)

    def _count(self, rule: Rule, sign: _Sign, *, once_each: bool = False) -> Wave | None:
        signs = self._signs[rule]
        while signs and signs[0].at <= sign.at - rule.seconds:
            signs.popleft()
        if not (once_each and any(each.member is sign.member for each in signs)):
            signs.append(sign)
        wave = self._verdict(rule, signs) if len(signs) > self._limits[rule].most else None
        if wave:
            signs.clear()
        return wave

    def _copies(self, sign: _Sign, line: Fingerprint) -> Wave | None:
        if self._limits[COPIES].action == "off":
            return None
        if sign.at >= self.is_on_until:
            self._samples.clear()
            self._has_sleepers = False
        elif any(_likeness(line, sample, is_repeat=True) for sample in self._samples):
            sign.member.matches += 1  # Somebody who has been here may quote the spam, once.
            if sign.is_new or self._has_sleepers or sign.member.matches > 1:
                self.is_on_until = sign.at + MEMORY_SECONDS
                return Wave(COPIES, [sign.user])
        if line.letters < SENTENCE_LETTERS and not line.links:
            return None
        if self._compared.wait(sign.at, *COMPARISONS):
            return None
        self._compared.add(sign.at, COMPARISONS[0])
        self._lines.append((sign, line.packed()))
        wave = self._verdict(COPIES, list(self._copies_of(sign.at, line)))
        if wave:
            self.is_on_until = sign.at + MEMORY_SECONDS
            self._samples.append(line.packed())
            self._lines.clear()
        return wave

    def _copies_of(self, now: float, line: Fingerprint) -> Iterable[_Sign]:
        speakers = set()
        for sign, other in self._lines:
            if now - sign.at >= (MEMORY_SECONDS if line.links else COPIES.seconds):
                continue
            if not (line.reads_like(other) or line.links & other.links):
                continue
            weight = _likeness(line, other, is_repeat=sign.member in speakers) * sign.weight
            if line.reads_like(other):
                speakers.add(sign.member)
            if weight == 1 or (weight and now - sign.at < COPIES.seconds):
                yield sign._replace(weight=weight)

    def _verdict(self, rule: Rule, signs: Sequence[_Sign]) -> Wave | None:
        most, action = self._limits[rule]
        if action == "off" or sum(sign.weight for sign in signs) < most + 1:
            return None
        several = min(most, FEW_PEOPLE)
        if len({sign.member for sign in signs}) <= several:  # One person's flood is no wave.
            return None
        has_sleepers = len({sign.member for sign in signs if not sign.is_new}) > several
        self._has_sleepers |= has_sleepers and rule is COPIES
        guilty = (sign.user for sign in signs if sign.is_new or has_sleepers)
        return Wave(rule, list(dict.fromkeys(guilty)))


def _likeness(line: Fingerprint, other: Fingerprint, *, is_repeat: bool) -> float:
    """Weigh one line as a copy of another, from 0 to 1."""
    letters = min(line.letters, other.letters)
    if not line.reads_like(other):
        return 0 if line.links.isdisjoint(other.links) else HALF if letters else 1
    if line.links and other.links and (letters >= SENTENCE_LETTERS or line.links & other.links):
        return 1 if letters >= GREETING_LETTERS or line.sites & other.sites else HALF
    return HALF if letters >= (SENTENCE_LETTERS if is_repeat else GREETING_LETTERS) else 0
