"""Each stream's history, held in memory by column and checked against its file at every use."""

import bisect
import os
import sys
import threading
from array import array
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import NamedTuple

from mediabot.config.schema import Config
from mediabot.config.sections import web as settings
from mediabot.config.sections.main import DATA_DIR
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.limits import Recent
from mediabot.runtime.loop import Clock
from mediabot.store import samples
from mediabot.store.samples import COUNTERS, Changes, Sample, SampleFile
from mediabot.web import reading
from mediabot.web.messages import Response

HUB_NAME = "hub.db"
ANSWER_KEPT_SECONDS = 10  # Unless a sample arrives first.
ANSWERS_KEPT_MAX = 8  # For one stream. The oldest goes.

# Within one process SQLite shares a file's state between connections, and a reader's is
# read-only. So a hub's reads and writes take turns.
_FILES = threading.Lock()


class Window(NamedTuple):
    """Consecutive samples, oldest first. A counter that was not reported is `UNKNOWN`."""

    times: list[int]
    networks: list[str]
    intervals: list[int]
    counters: dict[str, list[int]]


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
        self._networks: list[str] = []
        self._columns = [array("q") for _ in range(2 + len(COUNTERS))]  # Time and interval first.
        self._answers: Recent[Hashable, tuple[int, Response]] = Recent(ANSWERS_KEPT_MAX)

    @property
    def label(self) -> str:
        return self._label or "".join(self._networks[-1:]) or self.slug

    def add(self, batch: Sequence[Sample]) -> None:
        with _FILES:
            self._file.run(samples.add, self.slug, batch, self._clock.time())

    def answer(self, key: Hashable, make: Callable[[int], Response]) -> Response:
        """Return `make(now)`, made once for all who ask at about the same time."""
        with self._lock:
            self.refresh()
            now = int(self._clock.time())
            kept = self._answers.get(key)
            if kept is None or not 0 <= now - kept[0] < ANSWER_KEPT_SECONDS:
                kept = self._answers[key] = now, make(now)
            return kept[1]

    def window(self, start: int, end: int, newest: int = samples.SAMPLES_MAX) -> Window:
        """Return the newest so many samples from `start` to `end`."""
        with self._lock:
            stop = bisect.bisect_right(self._columns[0], end)
            part = slice(max(bisect.bisect_left(self._columns[0], start), stop - newest), stop)
            times, intervals, *values = (column[part].tolist() for column in self._columns)
            counters = dict(zip(COUNTERS, values, strict=True))
            return Window(times, self._networks[part], intervals, counters)

    def refresh(self) -> None:
        with self._lock:
            self._cursor, whole, rows = self._read_changes()
            if whole:
                self._forget_oldest(len(self._networks))
            if rows:
                times, networks, *others = zip(*rows, strict=True)
                self._networks += map(sys.intern, networks)
                for column, values in zip(self._columns, (times, *others), strict=True):
                    column.extend(values)
                self._forget_oldest(max(0, len(self._networks) - samples.SAMPLES_MAX))

    def _forget_oldest(self, count: int) -> None:
        self._answers.clear()
        del self._networks[:count]
        for column in self._columns:
            del column[:count]

    def _read_changes(self) -> Changes:
        newest = max(self._columns[0][-1:], default=0)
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
        Stream(name, view[settings.NETWORK_LABEL], own, clock)
        for name, view in settings.observed_networks(config).items()
    ]
    for slug, view in config.each(settings.STREAM).items():
        digest = view[settings.TOKEN_SHA256].lower()
        streams.append(Stream(slug, view[settings.STREAM_LABEL], hub, clock, digest))
        hub.run(samples.mark_delivered, ())  # A file that cannot be written stops the start.
    return {stream.slug: stream for stream in streams}
