"""Containers that cannot grow without bound."""

import bisect
from collections import OrderedDict
from collections.abc import Hashable
from typing import NamedTuple, TypeVar

from mediabot.i18n import span
from mediabot.runtime.errors import Refusal
from mediabot.runtime.loop import Clock

K = TypeVar("K")
V = TypeVar("V")

RATE_KEYS_MAX = 4096
RATE_KINDS_MAX = 256  # The code names the kinds, and has far fewer.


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


class Window(list[float]):
    """A sliding window: the times of the latest events, oldest first."""

    __slots__ = ()

    def add(self, now: float, kept: int) -> None:
        self.append(now)
        if len(self) > kept:
            del self[:-kept]

    def within(self, now: float, seconds: float) -> int:
        return len(self) - bisect.bisect_left(self, now - seconds)

    def wait(self, now: float, most: int, seconds: float) -> float:
        """Return how long until fewer than `most` fall within the last `seconds`."""
        return max(0.0, self[-most] + seconds - now) if 0 < most <= len(self) else 0.0


class _Use(NamedTuple):
    times: Window
    ends: float  # After this time the window is empty, and can be dropped.


class RateLimit:
    """Sliding windows, one for each key. Expired windows are dropped to make room.

    The first item of a tuple key is its kind, as in `("failures", address)`. Each kind keeps at
    most `RATE_KEYS_MAX` keys and then forgets its idlest key, so a flood of keys of one kind cannot
    reset the limits of another kind.
    """

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._kinds: Recent[str, Recent[Hashable, _Use]] = Recent(RATE_KINDS_MAX)

    def wait(self, key: Hashable, most: int, seconds: float) -> float:
        """Return how long until this key has used fewer than `most` in the last `seconds`."""
        use = self._table(key).get(key)
        return use.times.wait(self._clock.monotonic(), most, seconds) if use else 0.0

    def take(self, key: Hashable, most: int, seconds: float) -> bool:
        """Use one of `most` in any `seconds`, if one is left. A limit of 0 is no limit."""
        if not most:
            return True
        table, now = self._table(key), self._clock.monotonic()
        if (use := table.get(key)) and use.times.wait(now, most, seconds):
            return False
        while table and next(iter(table.values())).ends < now:
            table.popitem(last=False)
        times = table[key].times if key in table else Window()
        times.add(now, most)
        table[key] = _Use(times, now + seconds)
        return True

    def require(self, key: Hashable, most: int, seconds: float) -> None:
        """Use one, or refuse and say how long to wait."""
        if not self.take(key, most, seconds):
            wait = span(self.wait(key, most, seconds) + 0.999)
            raise Refusal("Try again in {duration}.", duration=wait)

    def give_back(self, key: Hashable) -> None:
        if use := self._table(key).get(key):
            del use.times[-1:]

    def _table(self, key: Hashable) -> Recent[Hashable, _Use]:
        kind = key[0] if type(key) is tuple and type(key[0]) is str else ""
        table = self._kinds.get(kind)
        if table is None:
            table = self._kinds[kind] = Recent(RATE_KEYS_MAX)
        return table


def back_off(failures: int, first: float, longest: float) -> float:
    """Return the pause after so many failures in a row: it doubles, up to a cap."""
    return min(longest, first * 2.0 ** min(failures, 32))
