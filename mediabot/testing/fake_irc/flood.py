"""How fast a server reads a client: it lags first, and disconnects when too much is waiting."""

import math
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from mediabot.runtime.loop import Loop


class FloodRule(NamedTuple):
    """Each line adds to a debt in seconds. A line is read while the debt is within `credit`."""

    line_seconds: float
    credit: float
    step_bytes: int = 512  # Each whole step of a line's length costs `step_seconds` more.
    step_seconds: float = 0
    waiting_bytes_max: float = math.inf
    waiting_lines_max: float = math.inf
    counts_unread: bool = False  # ircu measures its queue before it reads any of it.
    rest_seconds: float = 0  # Ergo gives back the burst only after this much silence.
    surcharges: tuple[tuple[str, float], ...] = ()  # Pairs of a verb and its extra seconds.

    def cost(self, line: str) -> float:
        extra = dict(self.surcharges).get(line.partition(" ")[0], 0)
        return self.line_seconds + len(line.encode()) // self.step_bytes * self.step_seconds + extra


class InputQueue:
    """The lines of one connection that the server has received but not read."""

    def __init__(
        self,
        loop: Loop,
        rule: FloodRule,
        on_line: Callable[[str], None],
        on_flood: Callable[[], None],
    ) -> None:
        self.worst_lag: float = 0  # The longest that a line has waited, in seconds.
        self._loop, self._rule, self._on_line, self._on_flood = loop, rule, on_line, on_flood
        self._waiting: deque[tuple[float, str]] = deque()
        self._paid_at = self._last_read = -math.inf
        self._is_awake = False

    def add(self, line: str) -> None:
        self._waiting.append((self._loop.clock.monotonic(), line))
        # On the loop's next turn, so that lines written together arrive together.
        self._loop.call_soon(self._read_due)

    def penalise(self, seconds: float) -> None:
        self._paid_at += seconds

    def _is_flooded(self) -> bool:
        size = sum(len(line.encode()) + 2 for _, line in self._waiting)
        rule = self._rule
        return size > rule.waiting_bytes_max or len(self._waiting) > rule.waiting_lines_max

    def _read_due(self) -> None:
        rule, now = self._rule, self._loop.clock.monotonic()
        if not (rule.counts_unread and self._is_flooded()):
            while self._waiting and self._paid_at - now <= rule.credit + 1e-6:
                self._read_one(now)
        if self._is_flooded():
            self._waiting.clear()
            self._on_flood()
        elif self._waiting and not self._is_awake:
            self._is_awake = True
            self._loop.call_later(self._paid_at - rule.credit - now, self._wake)

    def _read_one(self, now: float) -> None:
        rule = self._rule
        arrived, line = self._waiting.popleft()
        start = max(self._paid_at, now)
        if rule.rest_seconds:
            has_rested = now - self._last_read >= rule.rest_seconds
            kept = min(self._paid_at + now - self._last_read, now + rule.credit)
            start = now if has_rested else kept
        self._paid_at, self._last_read = start + rule.cost(line), now
        self.worst_lag = max(self.worst_lag, now - arrived)
        self._on_line(line)

    def _wake(self) -> None:
        self._is_awake = False
        self._read_due()
