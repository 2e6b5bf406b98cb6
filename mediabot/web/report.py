"""What the dashboard shows of a period: its points, its statistics and its gaps.

Statistics cover every sample. A point is always a real sample, never an average of several.
Figures are not rounded here: the page rounds them, once.
"""

import bisect
import heapq
import itertools
import math
import operator
import time
from collections import Counter
from collections.abc import Iterator, Sequence

from mediabot.services.statistics.samples import UNKNOWN
from mediabot.web import gaps
from mediabot.web.gaps import Gap, Period
from mediabot.web.streams import Window

POINTS_MAX = 601
# A long period is cut into this many buckets. Each keeps its samples with the fewest and the most
# users.
BUCKETS = 200
GAPS_OUTLINED = 30  # The samples at both ends of this many of the longest gaps are kept.
_RECORDS = ("users_max", "local_users_max")  # All-time records, which have no brief peaks to keep.


def describe(window: Window, period: Period, *, in_columns: bool = False) -> dict[str, object]:
    inner = gaps.between_samples(window)
    every_gap = gaps.with_edges(window, list(inner.values()), period)
    summary = {
        name: figures
        for name, values in window.counters.items()
        if (figures := _summarise(window.times, values))
    }
    chosen: Sequence[int] = range(len(window.times))
    bucket_seconds = 0
    if len(chosen) > POINTS_MAX:
        bucket_seconds = math.ceil((period.end - period.start + 1) / BUCKETS)
        chosen = _thin(window, summary, inner, bucket_seconds)
    shown = window, chosen, list(inner)
    return {
        "bucket_seconds": bucket_seconds,
        "samples": len(window.times),
        "points": _columns(*shown) if in_columns else list(_points(*shown)),
        "summary": summary,
        "gaps": gaps.listed(every_gap),
        "quality": gaps.quality(window, every_gap, period),
    }


def observation(window: Window, index: int) -> dict[str, object]:
    counts = window.counters.items()
    return {
        "ts": window.times[index],
        "network": window.networks[index],
        "interval": window.intervals[index],
        "counts": {name: values[index] for name, values in counts if values[index] != UNKNOWN},
    }


def as_csv(window: Window) -> str:
    """Return every sample. A counter that was not reported is an empty cell."""
    dates = (time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(at)) for at in window.times)
    row = "%s" + ",%d" * (1 + len(window.counters)) + "\r\n"
    rows = zip(dates, window.intervals, *window.counters.values(), strict=True)
    text = "".join(row % values for values in rows).replace(f",{UNKNOWN}", ",")
    return ",".join(["time", "interval", *window.counters]) + "\r\n" + text


def _summarise(times: list[int], values: list[int]) -> dict[str, float | None]:
    # Values repeat a great deal, so a tally is much smaller than the list.
    tally = Counter(values)
    tally.pop(UNKNOWN, None)
    if not tally:
        return {}
    distinct = sorted(tally)
    ranks = list(itertools.accumulate(map(tally.__getitem__, distinct)))
    total = ranks[-1]

    def ranked(place: int) -> int:
        return distinct[bisect.bisect_left(ranks, place)]

    weighted = list(map(operator.mul, tally, tally.values()))
    summed, squared = sum(weighted), sum(map(operator.mul, tally, weighted))
    first = next(index for index, value in enumerate(values) if value != UNKNOWN)
    last = next(index for index in reversed(range(len(values))) if values[index] != UNKNOWN)
    lowest, highest = values.index(distinct[0]), values.index(distinct[-1])
    figures: dict[str, float | None] = {}
    for name, index in {"min": lowest, "max": highest, "first": first, "last": last}.items():
        figures |= {name: values[index], f"{name}_at": times[index]}
    delta = values[last] - values[first]
    return figures | {
        "n": total,
        "mean": summed / total,
        "median": (ranked((total + 1) // 2) + ranked(total // 2 + 1)) / 2,
        "p95": ranked(math.ceil(total * 95 / 100)),
        "stddev": math.sqrt(total * squared - summed * summed) / total,
        "delta": delta,
        "delta_percent": 100 * delta / values[first] if values[first] else None,
    }


def _thin(
    window: Window,
    summary: dict[str, dict[str, float | None]],
    inner: dict[int, Gap],
    bucket_seconds: int,
) -> list[int]:
    """Choose the samples to draw: the outline of the users' curve, then other counters' peaks."""
    times, users = window.times, window.counters["users"]
    # Buckets start at round times, so that a refresh chooses the same samples again.
    edges = range(times[0] - times[0] % bucket_seconds, times[-1], bucket_seconds)
    starts = {bisect.bisect_left(times, at) for at in edges}
    outlines: dict[range, tuple[int, int]] = {}
    for start, stop in itertools.pairwise(sorted({*starts, len(times)})):
        part = users[start:stop]
        outlines[range(start, stop)] = start + part.index(min(part)), start + part.index(max(part))
    chosen = {0, len(times) - 1, *itertools.chain.from_iterable(outlines.values())}
    for index in heapq.nlargest(GAPS_OUTLINED, inner, key=lambda index: inner[index].seconds):
        chosen |= {index - 1, index}
    peaks: list[tuple[float, int]] = []
    for name, figures in summary.items():
        chosen |= {bisect.bisect_left(times, figures[key] or 0) for key in ("min_at", "max_at")}
        spread = (figures["max"] or 0) - (figures["min"] or 0)
        if spread and name not in _RECORDS and window.counters[name] != users:
            peaks += _missed_peaks(window.counters[name], outlines, spread)
    for _, index in sorted(peaks, reverse=True):
        if len(chosen) >= POINTS_MAX:
            break
        chosen.add(index)
    return sorted(chosen)


def _missed_peaks(
    values: list[int], outlines: dict[range, tuple[int, int]], spread: float
) -> Iterator[tuple[float, int]]:
    """Yield (relative height, index) for each peak or dip that the chosen samples would miss."""
    for bucket, (one, other) in outlines.items():
        part = values[bucket.start : bucket.stop]
        low, high = sorted((values[one], values[other]))
        reported = sorted(part)  # Quicker than `min` and `max`.
        del reported[: bisect.bisect_right(reported, UNKNOWN)]
        if reported and reported[0] < low:
            yield (low - reported[0]) / spread, bucket.start + part.index(reported[0])
        if reported and reported[-1] > high:
            yield (reported[-1] - high) / spread, bucket.start + part.index(reported[-1])


def _columns(window: Window, chosen: Sequence[int], gap_ends: list[int]) -> dict[str, object]:
    """Return the points as columns, which take a fifth of the space of one object per point."""
    return {
        "ts": [window.times[index] for index in chosen],
        "gap_before": _gaps_before(chosen, gap_ends),
        "counts": {
            name: [None if values[index] == UNKNOWN else values[index] for index in chosen]
            for name, values in window.counters.items()
        },
    }


def _points(
    window: Window, chosen: Sequence[int], gap_ends: list[int]
) -> Iterator[dict[str, object]]:
    times, users, after_gap = window.times, window.counters["users"], set(gap_ends)
    for index, gap_before in zip(chosen, _gaps_before(chosen, gap_ends), strict=True):
        rate = None  # The change in users per minute, since the previous sample.
        if index and index not in after_gap:
            minutes = (times[index] - times[index - 1]) / 60
            rate = round((users[index] - users[index - 1]) / minutes, 2)
        yield observation(window, index) | {"net_rate": rate, "gap_before": gap_before}


def _gaps_before(chosen: Sequence[int], gap_ends: list[int]) -> list[bool]:
    passed = [0, *(bisect.bisect_right(gap_ends, index) for index in chosen)]
    return [after > before for before, after in itertools.pairwise(passed)]
