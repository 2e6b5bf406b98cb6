import itertools
import statistics
from random import Random

import pytest

from mediabot.services.statistics.samples import COUNTERS, UNKNOWN
from mediabot.web import gaps, report
from mediabot.web.streams import Neighbour, Window
from tests.support.site import sample


def describe(history, end=None, start=0, before=None, after=None, **options):
    window = Window(
        *([each[field] for each in history] for field in range(3)),
        {name: [each.counts.get(name, UNKNOWN) for each in history] for name in COUNTERS},
    )
    end = end or history[-1].sampled_at
    return report.describe(window, gaps.Period(start, end, end, before, after), **options)


def random_history(random, length):
    steps = random.choices([1, 300, 750, 751, 90_000], [1, 500, 2, 2, 1], k=length)
    return [
        sample(
            at,
            random.randrange(500),
            **{name: random.randrange(9) for name in random.sample(COUNTERS[1:], 6)},
        )
        for at in itertools.accumulate(steps)
    ]


def test_columns_hold_what_the_points_do():
    history = random_history(Random(1), 3000)
    points, columns = (describe(history, in_columns=form)["points"] for form in (False, True))
    assert columns == {
        "ts": [point["ts"] for point in points],
        "gap_before": [point["gap_before"] for point in points],
        "counts": {name: [point["counts"].get(name) for point in points] for name in COUNTERS},
    }


@pytest.mark.parametrize("length", [1, 2, 7, 601, 602, 3000, 9000])
def test_points_are_real_and_statistics_cover_every_sample(length):
    history = random_history(Random(length), length)
    data = describe(history, start=history[0].sampled_at - 1)
    by_time = {each.sampled_at: each for each in history}
    points = data["points"]
    assert len(points) == length if length <= 601 else 200 < len(points) <= 601
    assert all(point["counts"] == by_time[point["ts"]].counts for point in points)
    assert (points[0]["ts"], points[-1]["ts"]) == (min(by_time), max(by_time))
    gap_ends = [after for before, after in itertools.pairwise(by_time) if after - before > 750]
    assert data["quality"]["gaps"] == len(gap_ends)
    assert [gap["to"] for gap in data["gaps"]] == gap_ends
    for before, after in itertools.pairwise(points):
        assert after["gap_before"] == any(before["ts"] < at <= after["ts"] for at in gap_ends)
    for name, figures in data["summary"].items():
        values = [each.counts[name] for each in history if name in each.counts]
        shown = [point["counts"][name] for point in points if name in point["counts"]]
        assert (min(shown), max(shown)) == (min(values), max(values))
        assert by_time[figures["max_at"]].counts[name] == max(values)
        expected = {
            "n": len(values),
            "min": min(values),
            "mean": statistics.mean(values),
            "median": statistics.median(values),
            "p95": sorted(values)[-(-len(values) * 95 // 100) - 1],
            "stddev": statistics.pstdev(values),
            "delta": values[-1] - values[0],
        }
        assert {key: figures[key] for key in expected} == pytest.approx(expected)


def test_a_long_period_keeps_every_brief_peak_of_any_counter():
    history = [sample(300 * place, 100, servers=9) for place in range(1, 26_000)]
    for place in range(500, 25_000, 1000):
        history[place].counts["users"] = 100 + place
        history[place + 333].counts["servers"] = place % 7
    points = describe(history)["points"]
    assert sum(point["counts"]["users"] != 100 for point in points) == 25
    assert sum(point["counts"]["servers"] != 9 for point in points) == 25


def test_gaps_rates_and_coverage():
    history = [sample(0, 0), sample(300, 10), sample(3300, 20), sample(6900, 5, interval=3600)]
    data = describe(history, end=7200)
    assert [(point["gap_before"], point["net_rate"]) for point in data["points"]] == [
        (False, None),
        (False, 2),
        (True, None),
        (False, -0.25),
    ]
    assert data["quality"] == {
        "covered_seconds": 4500,
        "coverage_percent": 62.5,
        "gaps": 1,
        "longest_gap_seconds": 3000,
        "first_at": 0,
        "last_at": 6900,
        "sample_intervals": [300, 3600],
    }
    assert data["summary"].keys() == {"users"}
    assert data["summary"]["users"]["delta_percent"] is None


@pytest.mark.parametrize(
    ("times", "before", "after", "expected", "covered"),
    [
        ([10_200, 10_500, 10_800], 9900, None, [], 1000),
        ([10_800], 2000, None, [(2000, 10_800, 8800)], 200),
        ([10_800], None, None, [(None, 10_800, 800)], 200),
        ([10_000], 2000, None, [(10_000, None, 1000)], 300),
        ([10_000], 9700, 20_000, [(10_000, 20_000, 10_000)], 300),
        ([], 2000, None, [(2000, None, 9000)], 0),
        ([], 2000, 20_000, [(2000, 20_000, 18_000)], 0),
        ([], None, None, [], 0),
    ],
)
def test_a_gap_at_an_edge_is_counted_with_its_true_ends(times, before, after, expected, covered):
    before, after = (at and Neighbour(at, 300) for at in (before, after))
    data = describe([sample(at) for at in times], 11_000, 10_000, before, after)
    assert [tuple(gap.values()) for gap in data["gaps"]] == expected
    assert (data["quality"]["gaps"], data["quality"]["covered_seconds"]) == (len(expected), covered)


def test_one_short_gap_keeps_the_coverage_under_100():
    history = [sample(300 * place) for place in range(20_000) if place not in {7, 8}]
    assert describe(history)["quality"]["coverage_percent"] == 99.9


def test_beyond_its_limit_the_list_has_the_longest_gaps(monkeypatch):
    monkeypatch.setattr(gaps, "LISTED_MAX", 2)
    data = describe([sample(at) for at in (0, 3000, 4000, 9000)])
    assert ([gap["seconds"] for gap in data["gaps"]], data["quality"]["gaps"]) == ([3000, 5000], 3)
