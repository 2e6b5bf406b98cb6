"""Limits on how many new people and channels a client may write to.

`refusal` returns None to let a message pass. Otherwise it returns the reply to send, which is
empty where the server drops the message without a word.
"""

import math
from collections.abc import Collection

from mediabot.runtime.loop import Clock

Refusal = tuple[int, str] | tuple[()]


class TargetLimit:
    """Remembers the latest targets. A new one costs `every` seconds of an allowance."""

    remembered = 0
    reply_slot: int | None = (
        None  # Where somebody who writes to us is entered, if the server does that.
    )
    at_first = 0
    saved_max = 0
    every = 0
    lag_seconds = 0  # What a refusal adds to the client's lag.
    exempts_status = False  # Whether +o or +v lifts the limit, in that channel and for its people.
    counts_joins = False

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._recent: list[str | None] = []
        self._free_at = clock.monotonic() - (self.at_first - 1) * self.every

    def counts_channel(self, flags: Collection[str]) -> bool:
        return False

    def heard_from(self, name: str) -> None:
        if self.reply_slot is not None and name not in self._recent:
            self._recent += [None] * (self.reply_slot - len(self._recent))
            self._recent.insert(self.reply_slot, name)
            del self._recent[self.remembered :]

    def refusal(self, name: str) -> Refusal | None:
        now = self._clock.monotonic()
        if name in self._recent:
            self._recent.remove(name)
        elif now < self._free_at:
            return self._refuse(now)
        else:
            earliest = now - (self.saved_max - 1) * self.every
            self._free_at = max(self._free_at, earliest) + self.every
        self._recent = [name, *self._recent][: self.remembered]
        return None

    def _refuse(self, now: float) -> Refusal:
        raise NotImplementedError

    def _lengthen_wait(self, now: float) -> int:
        self._free_at += 2
        return math.ceil(self._free_at - now)


class SolanumTargets(TargetLimit):
    remembered, reply_slot, at_first, saved_max, every = 15, 10, 10, 10, 60
    exempts_status = True

    def counts_channel(self, flags: Collection[str]) -> bool:
        return True

    def _refuse(self, now: float) -> Refusal:
        return 707, "Targets changing too fast, message dropped"


class IrcuTargets(TargetLimit):
    remembered, reply_slot, at_first, saved_max, every = 20, 12, 10, 20, 128
    counts_joins = True

    def counts_channel(self, flags: Collection[str]) -> bool:
        return "n" in flags

    def _refuse(self, now: float) -> Refusal:
        if self._free_at - now >= self.every + 8:
            return ()
        return 439, f"Target change too fast. Please wait {self._lengthen_wait(now)} seconds."


class UnrealTargets(TargetLimit):
    """For a client that is not logged in to services and has no reputation yet."""

    remembered, at_first, saved_max, every, lag_seconds = 4, 4, 4, 15, 2

    def _refuse(self, now: float) -> Refusal:
        wait = self._lengthen_wait(now)
        return 439, f"Message target change too fast. Please wait {wait} seconds"
