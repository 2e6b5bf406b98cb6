"""What the dashboard shows of a period: its points, its statistics and its gaps.

Statistics cover every sample. A point is always a real sample, never an average of several.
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
from mediabot.web.streams import Window

POINTS_MAX = 601
BUCKETS = 200  # In each, a long period keeps the samples with the fewest and the most users.
GAPS_OUTLINED = 30  # The longest gaps keep the samples at both of their ends.
GAP_INTERVALS = 2.5
_RECORDS = ("users_max", "local_users_max")  # They move in steps, and have no brief peaks.


def describe(
    window: Window, start: int, end: int, *, in_columns: bool = False
) -> dict[str, object]:
    gaps = _gaps(window)
    summary = {
        name: figures
        for name, values in window.counters.items()
        if (figures := _summarise(window.times, values))
    }
    chosen: Sequence[int] = range(len(window.times))
    bucket_seconds = 0
    if len(chosen) > POINTS_MAX:
        bucket_seconds = math.ceil((end - start + 1) / BUCKETS)
        chosen = _thin(window, summary, gaps, bucket_seconds)
    shown = window, chosen, list(gaps)
    return {
        "bucket_seconds": bucket_seconds,
        "samples": len(window.times),
        "points": _columns(*shown) if in_columns else list(_points(*shown)),
        "summary": summary,
        "quality": _quality(window, gaps, start, end),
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


def _gaps(window: Window) -> dict[int, int]:
    """Return the length of each gap, by the index of the sample that ends it."""
    intervals = window.intervals
    spacings = map(operator.sub, window.times[1:], window.times)
    least = int(GAP_INTERVALS * min(set(intervals), default=0))  # A quick first test.
    return {
        index: spacing
        for index, spacing in enumerate(spacings, 1)
        if spacing > least and spacing > GAP_INTERVALS * max(intervals[index - 1 : index + 1])
    }


def _summarise(times: list[int], values: list[int]) -> dict[str, float | None]:
    # Counts repeat a great deal, so their tally is far smaller than they are.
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
        "mean": round(summed / total, 2),
        "median": (ranked((total + 1) // 2) + ranked(total // 2 + 1)) / 2,
        "p95": ranked(math.ceil(total * 95 / 100)),
        "stddev": round(math.sqrt(total * squared - summed * summed) / total, 2),
        "delta": delta,
        "delta_percent": round(100 * delta / values[first], 2) if values[first] else None,
    }


def _thin(
    window: Window,
    summary: dict[str, dict[str, float | None]],
    gaps: dict[int, int],
    bucket_seconds: int,
) -> list[int]:
    """Choose the samples that outline the users' curve, then other counters' sharpest peaks."""
    times, users = window.times, window.counters["users"]
    starts = {bisect.bisect_left(times, at) for at in range(times[0], times[-1], bucket_seconds)}
    outlines: dict[range, tuple[int, int]] = {}
    for start, stop in itertools.pairwise(sorted({*starts, len(times)})):
        part = users[start:stop]
        outlines[range(start, stop)] = start + part.index(min(part)), start + part.index(max(part))
    chosen = {0, len(times) - 1, *itertools.chain.from_iterable(outlines.values())}
    for index in heapq.nlargest(GAPS_OUTLINED, gaps, key=gaps.__getitem__):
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
    """Yield how far each bucket's extremes stand out from its outline, and their indexes."""
    for bucket, (one, other) in outlines.items():
        part = values[bucket.start : bucket.stop]
        low, high = sorted((values[one], values[other]))
        reported = sorted(part)  # Quicker than `min` and `max`.
        del reported[: bisect.bisect_right(reported, UNKNOWN)]
        if reported and reported[0] < low:
            yield (low - reported[0]) / spread, bucket.start + part.index(reported[0])
        if reported and reported[-1] > high:
            yield (reported[-1] - high) / spread, bucket.start + part.index(reported[-1])


def _columns(window: Window, chosen: Sequence[int], gaps: list[int]) -> dict[str, object]:
    """Return what the page draws. With each name given once, it is a fifth of the size."""
    return {
        "ts": [window.times[index] for index in chosen],
        "gap_before": _gaps_before(chosen, gaps),
        "counts": {
            name: [None if values[index] == UNKNOWN else values[index] for index in chosen]
            for name, values in window.counters.items()
        },
    }


def _points(window: Window, chosen: Sequence[int], gaps: list[int]) -> Iterator[dict[str, object]]:
    times, users, gap_ends = window.times, window.counters["users"], set(gaps)
    for index, gap_before in zip(chosen, _gaps_before(chosen, gaps), strict=True):
        rate = None  # Of users, each minute since the sample before.
        if index and index not in gap_ends:
            minutes = (times[index] - times[index - 1]) / 60
            rate = round((users[index] - users[index - 1]) / minutes, 2)
        yield observation(window, index) | {"net_rate": rate, "gap_before": gap_before}


def _gaps_before(chosen: Sequence[int], gaps: list[int]) -> list[bool]:
    passed = [0, *(bisect.bisect_right(gaps, index) for index in chosen)]
    return [after > before for before, after in itertools.pairwise(passed)]


def _quality(window: Window, gaps: dict[int, int], start: int, end: int) -> dict[str, object]:
    """A sample covers the time up to the next one or, before a gap, its own interval."""
    times, intervals = window.times, window.intervals
    covered = 0
    if times:
        lost = sum(length - intervals[index - 1] for index, length in gaps.items())
        covered = min(end, times[-1] + intervals[-1]) - times[0] - lost
    return {
        "covered_seconds": covered,
        "coverage_percent": round(min(100, 100 * covered / (end - start)), 1),
        "gaps": len(gaps),
        "longest_gap_seconds": max(gaps.values(), default=0),
        "first_at": times[0] if times else None,
        "last_at": times[-1] if times else None,
        "sample_intervals": sorted(set(intervals)),
    }
