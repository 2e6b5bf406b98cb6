"""Decides how long a line must wait, so that the server neither delays nor drops the bot.

The pace is that of the server's family, unless the operator has set one. It slows down when the
server falls behind, and for a day after the server has disconnected the bot for flooding.
"""

import logging
import re

from mediabot.irc.families import UNKNOWN, Pace, cautious_pace
from mediabot.runtime.loop import Clock
from mediabot.text import DAY_SECONDS, lazy_pattern

DEBT_MAX_BURSTS = 3  # Caps the debt, so that answering a flood of PINGs cannot silence the bot.
LATE_SECONDS = 3  # A server that takes longer to read a line is holding our lines back.
SLOWDOWN_STEP = 0.25  # Of the way from the family's pace to the cautious one, each time.
RECOVERY_SECONDS = 1200  # From the cautious pace all the way back to the family's.
FLOOD_FACTOR = 1.5  # On the cautious pace, for each flood after the first.
FLOODS_MAX = 4  # Further ones slow the pace no more.

_CAUTIOUS = cautious_pace()
_FLOOD = lazy_pattern("excess flood|recvq exceeded", re.IGNORECASE)


class Pacer:
    def __init__(self, clock: Clock, log: logging.Logger) -> None:
        self.family = UNKNOWN
        self._clock = clock
        self._log = log
        self._chosen: Pace | None = None
        self._paid_at = 0.0
        self._slowed_at = self._recovered_at = 0.0
        self._floods = 0
        self._floods_forgotten_at = 0.0

    def choose(self, interval_ms: int | None) -> None:
        """Use the operator's interval between lines. With None, use the server's own pace."""
        self._chosen = None if interval_ms is None else cautious_pace(interval_ms / 1000)

    def reset(self) -> None:
        self.family, self._paid_at, self._recovered_at = UNKNOWN, 0.0, 0.0

    @property
    def pace(self) -> Pace:
        if self._chosen:
            return self._chosen
        if self._clock.monotonic() < self._floods_forgotten_at:
            return cautious_pace(_CAUTIOUS.line_seconds * FLOOD_FACTOR ** (self._floods - 1))
        return self.family.pace

    @property
    def needs_fence(self) -> bool:
        """Tell whether to cap the lines that the server has not read yet.

        A fast pace needs that cap, because a network may have set stricter limits than the default.
        """
        return not self._chosen and self.pace.line_seconds < _CAUTIOUS.line_seconds

    def wait(self, size: int, burst_share: float = 1) -> float:
        """Return the seconds until a line may leave. With no debt, any line may."""
        debt = self._paid_at - self._clock.monotonic()
        if debt <= 0 or not (burst := self.pace.burst_seconds):
            return 0.0
        wait = min(debt, debt + self._cost(size) - burst_share * burst)
        return wait if wait > 1e-6 else 0.0

    def charge(self, size: int, verb: str = "") -> None:
        if burst := self.pace.burst_seconds:
            now = self._clock.monotonic()
            cost = self._cost(size) + (0 if self._chosen else self.family.surcharges.get(verb, 0))
            self._paid_at = min(max(now, self._paid_at) + cost, now + DEBT_MAX_BURSTS * burst)

    def note_answer(self, sent_at: float) -> None:
        """The server has just read the line that left at this time."""
        now = self._clock.monotonic()
        # Lines that left before the last slowdown say nothing about the new pace.
        if now - sent_at > LATE_SECONDS and sent_at >= self._slowed_at and self.needs_fence:
            slowdown = min(1, self._slowdown() + SLOWDOWN_STEP)
            self._slowed_at, self._recovered_at = now, now + slowdown * RECOVERY_SECONDS
            self._log.info("the server is %.0f s behind; sending more slowly", now - sent_at)

    def note_disconnection(self, cause: str) -> None:
        if not _FLOOD.search(cause):
            return
        if self._chosen:
            self._log.warning("disconnected for flooding: raise SEND_INTERVAL_MS, or remove it")
            return
        now = self._clock.monotonic()
        earlier = self._floods if now < self._floods_forgotten_at else int(not self.needs_fence)
        self._floods, self._floods_forgotten_at = min(earlier + 1, FLOODS_MAX), now + DAY_SECONDS
        self._log.warning(
            "disconnected for flooding: for a day, lines leave at least %.1f s apart",
            self.pace.line_seconds,
        )

    def _slowdown(self) -> float:
        return max(0.0, self._recovered_at - self._clock.monotonic()) / RECOVERY_SECONDS

    def _cost(self, size: int) -> float:
        cost = self.pace.cost(size)
        if self._chosen:
            return cost
        return cost + self._slowdown() * max(0, _CAUTIOUS.cost(size) - cost)
