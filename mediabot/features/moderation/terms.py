"""Reads a ban's duration and level.

A mistyped duration is refused, never taken for the reason of a ban without end. Nor is the first
word of a reason taken for a duration.
"""

import re

from mediabot.plugin import (
    CHANNEL_OWNER,
    DAY_SECONDS,
    Call,
    Refusal,
    Room,
    first_word,
    parse_duration,
)

from .declaration import BAN_LEVEL
from .queries import Ban
from .ranks import callers_rank

FOR_GOOD = 0
LONGEST_SECONDS = 10 * 365 * DAY_SECONDS

_STARTS_LIKE_A_NUMBER = re.compile(r"[-+.]?\d")
# A plural, such as `lines` or `fois`.
_COUNTED = re.compile(r"[^\W\d]+(?:[^\W\dsu]s|ux)\W*", re.IGNORECASE)


class _BareLevel(int):
    """A level that was typed as a number alone."""


class _BareMinutes(int):
    """The seconds of a duration that was typed with no unit."""


def _not_a_duration() -> Refusal:
    return Refusal(
        "A duration is one word, up to ten years: 90s, 10m, 2h30m, 3d, 1w, bare minutes, or perm. "
        "It comes before the level and the reason."
    )


def a_duration(call: Call, word: str) -> int:
    if word.lower() in {"perm", "permanent", "never"}:
        return FOR_GOOD
    if not _STARTS_LIKE_A_NUMBER.match(word):
        raise ValueError
    try:
        seconds = parse_duration(f"{word}m" if word.isdecimal() else word)
    except ValueError:
        raise _not_a_duration() from None
    if not 0 < seconds <= LONGEST_SECONDS:
        raise _not_a_duration()
    return _BareMinutes(seconds) if word.isdecimal() else seconds


def own_level(call: Call, room: Room | None = None) -> int:
    return min(callers_rank(call, room), CHANNEL_OWNER)


def a_level(call: Call, word: str) -> int:
    number = word.lower().removeprefix("level=")
    level, is_bare = int(number), number == word
    if is_bare and level < BAN_LEVEL:  # It starts the reason, as in `1h 3 strikes`.
        raise ValueError
    if not BAN_LEVEL <= level <= own_level(call):
        raise _not_a_level(call)
    return _BareLevel(level) if is_bare else level


def _not_a_level(call: Call) -> Refusal:
    return Refusal(
        "The number after the duration is the ban's level, from {least} to {most}.",
        least=BAN_LEVEL,
        most=own_level(call),
    )


def check_reason(call: Call, seconds: int | None, level: int | None, reason: str) -> None:
    """Catch `2 hours`, `1h 30m`, `spam 10m` and `3 strikes`, which would get a wrong length."""
    words = reason.split()
    if words and seconds and _is_duration(f"2 {words[0]}"):
        raise _not_a_duration()
    if seconds is not None:
        suspects = [first_word(reason)[0]]
    else:
        suspects = [" ".join(words[-count:]) for count in (1, 2)]
    if any(map(_is_duration, suspects)):
        raise _not_a_duration()
    if words and level is None and isinstance(seconds, _BareMinutes):
        raise Refusal(
            "Is {number} a duration, or part of the reason? Write {number}m for minutes, or put a "
            "duration or perm before it.",
            number=str(seconds // 60),
        )
    # Only a person on IRC is asked: a form has separate fields, and a script follows the usage
    # line.
    if call.user and words and isinstance(level, _BareLevel) and _COUNTED.fullmatch(words[0]):
        raise Refusal(
            "Is {number} the ban's level, or part of the reason? Write level={number}, or put the "
            "reason in quotes.",
            number=str(level),
        )
    if seconds is not None and level is None and reason.lstrip("+-").isdecimal():
        raise _not_a_level(call)


def _is_duration(text: str) -> bool:
    try:
        return bool(_STARTS_LIKE_A_NUMBER.match(text) and parse_duration(text))
    except ValueError:
        return False


def require_level(ban: Ban, level: int) -> None:
    if ban.level > level:
        raise Refusal(
            "Ban {number} has level {level}, which is above yours.", number=ban.id, level=ban.level
        )
