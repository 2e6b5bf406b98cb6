"""Each stream's history, held in memory by column and checked against its file at every use."""

import bisect
import os
import threading
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple, TypeVar

from mediabot.config.schema import Config
from mediabot.config.sections.main import DATA_DIR
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.limits import Recent
from mediabot.runtime.loop import Clock
from mediabot.services.statistics import samples
from mediabot.services.statistics import settings as stats_settings
from mediabot.services.statistics.samples import COUNTERS, Changes, Sample, SampleFile
from mediabot.web import reading, settings
from mediabot.web.messages import Response

T = TypeVar("T")

HUB_NAME = "hub.db"
ANSWER_KEPT_SECONDS = 10  # How long a response is cached. A new sample clears the cache.
ANSWERS_KEPT_MAX = 8  # For one stream. The oldest goes.
SHARED_VALUES_MAX = 16_384

# SQLite shares a file's state between the connections of one process, and a reader's state is
# read-only. So a hub's reads and writes must not overlap.
_FILES = threading.Lock()


@lru_cache(maxsize=SHARED_VALUES_MAX)
def _shared(value: T) -> T:
    """Return one shared object for equal values, which saves memory and is quicker to tally."""
    return value


class Window(NamedTuple):
    """Consecutive samples, oldest first. A counter that was not reported is `UNKNOWN`."""

    times: list[int]
    networks: list[str]
    intervals: list[int]
    counters: dict[str, list[int]]


class Neighbour(NamedTuple):
    at: int
    interval: int


class Stream:
    def __init__(
        self, slug: str, label: str, file: SampleFile, clock: Clock, token_digest: str = ""
    ) -> None:
        self.slug = slug
        self.token_digest = token_digest
        self._label = label
        self._file = file
        self._clock = clock
        self._lock = threading.RLock()
        self._cursor = (0, 0)
        self._times: list[int] = []
        self._networks: list[str] = []
        # In the order of a row: time, network, interval, then the counters.
        self._columns: list[list[Any]] = [self._times, self._networks, []]
        self._columns += [[] for _ in COUNTERS]
        self._answers: Recent[Hashable, tuple[int, Response]] = Recent(ANSWERS_KEPT_MAX)

    @property
    def label(self) -> str:
        return self._label or "".join(self._networks[-1:]) or self.slug

    def add(self, batch: Sequence[Sample]) -> None:
        with _FILES:
            self._file.run(samples.add, self.slug, batch, self._clock.time())

    def answer(self, key: Hashable, make: Callable[[int], Response]) -> Response:
        """Return `make(now)`, cached under `key` for `ANSWER_KEPT_SECONDS`."""
        with self._lock:
            self.refresh()
            now = int(self._clock.time())
            kept = self._answers.get(key)
            if kept is None or not 0 <= now - kept[0] < ANSWER_KEPT_SECONDS:
                kept = self._answers[key] = now, make(now)
            return kept[1]

    def window(self, start: int, end: int, newest: int = samples.SAMPLES_MAX) -> Window:
        """Return the samples from `start` to `end`, or only the last `newest` of them."""
        with self._lock:
            stop = bisect.bisect_right(self._times, end)
            part = slice(max(bisect.bisect_left(self._times, start), stop - newest), stop)
            times, networks, intervals, *values = (column[part] for column in self._columns)
            return Window(times, networks, intervals, dict(zip(COUNTERS, values, strict=True)))

    def neighbours(self, start: int, end: int) -> tuple[Neighbour | None, Neighbour | None]:
        """Return the last sample before `start` and the first after `end`."""
        with self._lock:
            times, _, intervals, *_ = self._columns
            before, after = (
                Neighbour(times[at], intervals[at]) if 0 <= at < len(times) else None
                for at in (bisect.bisect_left(times, start) - 1, bisect.bisect_right(times, end))
            )
            return before, after

    def refresh(self) -> None:
        with self._lock:
            self._cursor, whole, rows = self._read_changes()
            if whole:
                self._forget_oldest(len(self._times))
            if rows:
                times, *others = zip(*rows, strict=True)
                self._times += times
                for column, values in zip(self._columns[1:], others, strict=True):
                    column += map(_shared, values)
                self._forget_oldest(max(0, len(self._times) - samples.SAMPLES_MAX))

    def _forget_oldest(self, count: int) -> None:
        self._answers.clear()
        for column in self._columns:
            del column[:count]

    def _read_changes(self) -> Changes:
        newest = max(self._times[-1:], default=0)
        query = partial(samples.changes, stream=self.slug, cursor=self._cursor, newest_held=newest)
        try:
            with _FILES:
                return reading.read(self._file.path, samples.SCHEMA, self._clock, query)
        except Unavailable as error:
            if error.reason != "missing":
                raise
            return Changes((0, 0), True, [])


def configured_streams(config: Config, clock: Clock) -> dict[str, Stream]:
    """Return the bot's own networks, which are only read, and then a hub's streams."""
    own = SampleFile(os.path.join(config[DATA_DIR], samples.HISTORY_NAME))
    hub = SampleFile(config[settings.HUB_DATABASE] or os.path.join(config[DATA_DIR], HUB_NAME))
    streams = [
        Stream(name, view[stats_settings.NETWORK_LABEL], own, clock)
        for name, view in stats_settings.observed_networks(config).items()
    ]
    for slug, view in config.each(settings.STREAM).items():
        digest = view[settings.TOKEN_SHA256].lower()
        streams.append(Stream(slug, view[settings.STREAM_LABEL], hub, clock, digest))
        # An empty write, so that a read-only file stops the start.
        hub.run(samples.mark_delivered, ())
    return {stream.slug: stream for stream in streams}
