"""The times without samples. A gap runs from one sample to the next, if they are far apart.

A gap that reaches past an edge of the period keeps its true ends, so every period agrees on it.
"""

import heapq
import operator
from typing import NamedTuple

from mediabot.web.streams import Neighbour, Window

GAP_INTERVALS = 2.5
LISTED_MAX = 2000  # The longest gaps are listed, the newer winning ties. Others are counted.


class Period(NamedTuple):
    start: int
    end: int
    now: int
    before: Neighbour | None = None  # The nearest samples outside the period.
    after: Neighbour | None = None


class Gap(NamedTuple):
    start: int | None  # None: no earlier sample is kept.
    end: int | None  # None: it is still going on.
    seconds: int
    covered: int  # How many of its first seconds the previous sample still covers.


def between_samples(window: Window) -> dict[int, Gap]:
    """Return each gap inside a window, by the index of the sample that ends it."""
    times, intervals = window.times, window.intervals
    spacings = map(operator.sub, times[1:], times)
    # No shorter spacing can be a gap, which rules most out quickly.
    least = int(GAP_INTERVALS * min(set(intervals), default=0))
    return {
        index: Gap(times[index - 1], times[index], spacing, intervals[index - 1])
        for index, spacing in enumerate(spacings, 1)
        if spacing > least and spacing > GAP_INTERVALS * max(intervals[index - 1 : index + 1])
    }


def with_edges(window: Window, inner: list[Gap], period: Period) -> list[Gap]:
    """Add the gaps in which the period starts and ends."""
    if not window.times:
        return _at_edge(period.before, period.after, period)
    first, last = (Neighbour(window.times[at], window.intervals[at]) for at in (0, -1))
    return [*_at_edge(period.before, first, period), *inner, *_at_edge(last, period.after, period)]


def _at_edge(earlier: Neighbour | None, later: Neighbour | None, period: Period) -> list[Gap]:
    intervals = [each.interval for each in (earlier, later) if each]
    start, end = earlier.at if earlier else period.start, later.at if later else period.now
    inside = start < period.end and end > period.start
    if not (intervals and inside and end - start > GAP_INTERVALS * max(intervals)):
        return []
    covered = earlier.interval if earlier else 0
    return [Gap(start if earlier else None, end if later else None, end - start, covered)]


def listed(gaps: list[Gap]) -> list[dict[str, int | None]]:
    kept = set(heapq.nlargest(LISTED_MAX, reversed(gaps), key=lambda gap: gap.seconds))
    return [
        {"from": gap.start, "to": gap.end, "seconds": gap.seconds} for gap in gaps if gap in kept
    ]


def quality(window: Window, gaps: list[Gap], period: Period) -> dict[str, object]:
    times, length = window.times, period.end - period.start
    lost = sum(
        max(0, min(gap.end or period.end, period.end) - max(_uncovered_from(gap), period.start))
        for gap in gaps
    )
    covered = length - lost if times or period.before else 0
    return {
        "covered_seconds": covered,
        # Rounded down, so that 100 means that nothing is missing.
        "coverage_percent": 1000 * covered // length / 10,
        "gaps": len(gaps),
        "longest_gap_seconds": max((gap.seconds for gap in gaps), default=0),
        "first_at": times[0] if times else None,
        "last_at": times[-1] if times else None,
        "sample_intervals": sorted(set(window.intervals)),
    }


def _uncovered_from(gap: Gap) -> int:
    return (gap.start or 0) + gap.covered
