"""Holds what waits to be sent, and says whose turn it is.

The most urgent lane goes first, but a lane that has been overtaken often enough gets one line, so
no lane starves. Within a lane, each person's answers form a queue. The queue that has waited
longest goes first. A long queue counts as having waited less, so that short answers overtake long
ones.
"""

from collections import deque
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from mediabot.core.network.outgoing import Lane, Outgoing
from mediabot.runtime.loop import Clock

QUEUE_MESSAGES_MAX = 40  # For one person in one place. The newest is dropped.
QUEUE_LINES_MAX = 5000  # Protocol lines, in one lane. The newest is dropped.
QUEUES_MAX = 1000  # In one lane. A message that needs another is dropped.
STALE_SECONDS = 60  # Nobody waits longer for an answer to begin.
STALE_SECONDS_PER_LINE = 5  # More, for each line that its own queue must send first.
HANDICAP_SECONDS_PER_LINE = 3
HANDICAP_MAX_SECONDS = 15
LINE_CHARS = 400  # To estimate the lines in a text.
ORDERS_IN_A_ROW = 4  # Before any other lane can claim a turn.
# A line from a lane below ANSWERS counts as this many, against the `patience` of the lanes that it
# overtakes.
BACKGROUND_WEIGHT = 6


class _Rule(NamedTuple):
    patience: int  # How many lines may overtake this lane before it gets a turn.
    burst_share: float  # The rest of the server's burst is kept for more urgent lanes.


_RULES = {
    Lane.ORDERS: _Rule(1, 1),
    Lane.AUTOMATIC: _Rule(4, 1),
    Lane.STAFF_ANSWERS: _Rule(2, 1),
    Lane.ANSWERS: _Rule(2, 1),
    Lane.DELIVERIES: _Rule(4, 0.75),
    Lane.STRANGERS: _Rule(5, 0.75),
    Lane.QUERIES: _Rule(12, 0),
}


class Queue:
    __slots__ = ("items", "key", "lane", "lines", "served_at")

    def __init__(self, lane: Lane, key: Hashable, now: float) -> None:
        self.lane = lane
        self.key = key
        self.items: deque[Outgoing] = deque()
        self.lines = 0
        self.served_at = now

    def due_at(self) -> float:
        return self.served_at + min(self.lines * HANDICAP_SECONDS_PER_LINE, HANDICAP_MAX_SECONDS)


class Lanes:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._queues: dict[Lane, dict[Hashable, Queue]] = {}  # Only lanes with something in them.
        self._passed = dict.fromkeys(Lane, 0)
        self._orders_in_a_row = 0

    def __bool__(self) -> bool:
        return bool(self._queues)

    def __len__(self) -> int:
        return sum(len(queue.items) for queue in self._all())

    def longest_wait(self) -> float:
        """Return how long the oldest line has waited, leaving out the bot's own queries."""
        now = self._clock.monotonic()
        queued = (queue.items[0].queued_at for queue in self._all() if queue.lane != Lane.QUERIES)
        return now - min(queued, default=now)

    def add(self, item: Outgoing) -> bool:
        """Queue an item, and tell whether there was room for it."""
        now, key = self._clock.monotonic(), (item.key, item.asker.key if item.asker else None)
        queues = self._queues.setdefault(item.lane, {})
        if key not in queues:
            if len(queues) >= QUEUES_MAX:
                return False
            queues[key] = Queue(item.lane, key, now)
        queue = queues[key]
        if len(queue.items) >= (QUEUE_MESSAGES_MAX if item.target else QUEUE_LINES_MAX):
            return False
        queue.items.append(item)
        item.queued_at = now
        if item.target:
            lines = 1 + len(item.text) // LINE_CHARS
            if not item.taken:
                item.stale_at = (
                    now + STALE_SECONDS + (queue.lines + lines - 1) * STALE_SECONDS_PER_LINE
                )
            queue.lines += lines
        return True

    def next_turn(self) -> tuple[Queue, float]:
        """Return the queue whose turn it is, and the share of the burst that it may use."""
        lane = min(self._queues)
        share = _RULES[lane].burst_share
        is_contested = lane != Lane.ORDERS or self._orders_in_a_row >= ORDERS_IN_A_ROW
        if len(self._queues) > 1 and is_contested:
            most_overdue = max(self._queues, key=self._overdue)
            if self._overdue(most_overdue) >= 1:
                lane = most_overdue
        return min(self._queues[lane].values(), key=Queue.due_at), share

    def note_sent(self, queue: Queue) -> None:
        weight = 1 if queue.lane <= Lane.ANSWERS else BACKGROUND_WEIGHT
        for lane in self._queues:
            self._passed[lane] += weight if lane > queue.lane else 0
        self._passed[queue.lane] = 0
        self._orders_in_a_row = self._orders_in_a_row + 1 if queue.lane == Lane.ORDERS else 0
        queue.served_at, queue.lines = self._clock.monotonic(), max(0, queue.lines - 1)

    def pop(self, queue: Queue) -> None:
        """Remove the queue's first item."""
        item = queue.items.popleft()
        if item.text:  # Dropped, and its lines with it.
            queue.lines = max(0, queue.lines - 1 - len(item.text) // LINE_CHARS)
        if queue.items:
            queue.served_at = max(queue.served_at, queue.items[0].queued_at)
            return
        del self._queues[queue.lane][queue.key]
        if not self._queues[queue.lane]:
            del self._queues[queue.lane]
            self._passed[queue.lane] = 0
            if queue.lane == Lane.ORDERS:
                self._orders_in_a_row = 0

    def clear(self) -> list[Outgoing]:
        items = [item for queue in self._all() for item in queue.items]
        self._queues, self._passed = {}, dict.fromkeys(Lane, 0)
        return items

    def _all(self) -> Iterator[Queue]:
        return (queue for queues in self._queues.values() for queue in queues.values())

    def _overdue(self, lane: Lane) -> float:
        return self._passed[lane] / _RULES[lane].patience
