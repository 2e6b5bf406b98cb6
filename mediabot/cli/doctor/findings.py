"""What a check has to say."""

import enum
from typing import NamedTuple


class Verdict(enum.IntEnum):
    """The values are the exit statuses, as monitoring plugins use them."""

    READY = 0
    DEGRADED = 1  # Something does not work, or may stop working.
    UNSAFE = 2  # A secret or the data is at risk, or the bot cannot start.


class Finding(NamedTuple):
    check: str
    verdict: Verdict
    message: str
    fix: str = ""


def fine(check: str, message: str) -> Finding:
    return Finding(check, Verdict.READY, message)


def degraded(check: str, message: str, fix: str) -> Finding:
    return Finding(check, Verdict.DEGRADED, message, fix)


def unsafe(check: str, message: str, fix: str) -> Finding:
    return Finding(check, Verdict.UNSAFE, message, fix)
