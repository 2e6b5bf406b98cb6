"""Containers that cannot grow without bound."""

from collections import OrderedDict, deque
from collections.abc import Hashable
from typing import TypeVar

from mediabot.runtime.loop import Clock

K = TypeVar("K")
V = TypeVar("V")

RATE_KEYS_MAX = 4096


class Recent(OrderedDict[K, V]):
    """A mapping that forgets the entry set longest ago once it is full."""

    def __init__(self, capacity: int) -> None:
        super().__init__()
        self.capacity = capacity

    def __setitem__(self, key: K, value: V) -> None:
        super().__setitem__(key, value)
        self.move_to_end(key)
        if len(self) > self.capacity:
            self.popitem(last=False)


class RateLimit:
    """Sliding windows, one for each key. Past `RATE_KEYS_MAX`, the idlest key is forgotten."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._times: Recent[Hashable, deque[float]] = Recent(RATE_KEYS_MAX)

    def wait(self, key: Hashable, most: int, seconds: float) -> float:
        """Return how long until this key has used fewer than `most` in the last `seconds`."""
        times = self._times.get(key)
        if not most or times is None or len(times) < most:
            return 0.0
        return max(0.0, times[-most] + seconds - self._clock.monotonic())

    def take(self, key: Hashable, most: int, seconds: float) -> bool:
        """Use one of `most` in any `seconds`, if one is left. A limit of 0 is no limit."""
        if not most:
            return True
        if self.wait(key, most, seconds):
            return False
        times = self._times.get(key)
        if times is None or times.maxlen != most:
            times = deque(times or (), most)
        self._times[key] = times
        times.append(self._clock.monotonic())
        return True

    def give_back(self, key: Hashable) -> None:
        if times := self._times.get(key):
            times.pop()

    def forget(self, key: Hashable) -> None:
        self._times.pop(key, None)


def back_off(failures: int, first: float, longest: float) -> float:
    """Return the pause after so many failures in a row: it doubles, up to a cap."""
    return min(longest, first * 2.0 ** min(failures, 32))
