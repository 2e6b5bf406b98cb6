"""Callbacks and timers, run in order on the one thread that owns all state.

The loop never waits: whoever drives it (the reactor, or a test) asks how long it may sleep.
"""

import heapq
import itertools
import logging
from collections import deque
from collections.abc import Callable
from typing import Protocol

log = logging.getLogger(__name__)

Callback = Callable[[], object]


class Clock(Protocol):
    def time(self) -> float:
        """Seconds since 1970, for dates. It may jump."""

    def monotonic(self) -> float:
        """Seconds since some moment, for delays."""


class Timer:
    __slots__ = ("callback", "owner")

    def __init__(self, callback: Callback | None = None, owner: object = None) -> None:
        self.callback = callback
        self.owner = owner

    @property
    def pending(self) -> bool:
        return self.callback is not None

    def cancel(self) -> None:
        self.callback = None


def run_isolated(callback: Callback) -> None:
    """Run a callback so that a bug in it harms nothing else."""
    try:
        callback()
    except Exception:
        log.exception("bug in a callback")


class Loop:
    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self._ready: deque[Callback] = deque()
        self._timers: list[tuple[float, int, Timer]] = []
        self._order = itertools.count()
        self._sweep_at = 64

    def call_soon(self, callback: Callback) -> None:
        self._ready.append(callback)

    def call_later(self, seconds: float, callback: Callback, owner: object = None) -> Timer:
        if len(self._timers) >= self._sweep_at:  # Cancelled timers must not pile up.
            self._timers = sorted(entry for entry in self._timers if entry[2].pending)
            self._sweep_at = 64 + 2 * len(self._timers)
        timer = Timer(callback, owner)
        heapq.heappush(self._timers, (self.clock.monotonic() + seconds, next(self._order), timer))
        return timer

    def timers_of(self, owner: object) -> list[tuple[float, Timer]]:
        """Return an owner's pending timers, each with the seconds left, soonest first."""
        owned = sorted(entry for entry in self._timers if entry[2].owner is owner)
        now = self.clock.monotonic()
        return [(due - now, timer) for due, _, timer in owned if timer.pending]

    def run_due(self) -> float | None:
        """Run what is due now. Return the seconds until more is, or None if nothing waits."""
        now = self.clock.monotonic()
        while self._timers and self._timers[0][0] <= now:
            timer = heapq.heappop(self._timers)[2]
            if callback := timer.callback:
                timer.cancel()
                run_isolated(callback)
        # What these callbacks add waits a turn, so sockets are never starved.
        for _ in range(len(self._ready)):
            run_isolated(self._ready.popleft())
        if self._ready:
            return 0.0
        return max(0.0, self._timers[0][0] - self.clock.monotonic()) if self._timers else None
