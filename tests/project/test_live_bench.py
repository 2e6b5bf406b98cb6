"""The live benchmark's verdicts. The benchmark itself is too slow for the suite."""

import pytest

from tests.bench.live.replies import percentile
from tests.bench.live.report import Round


def burst(server, own, *peers):
    figures = {f"peer{n}": {"last_s": last} for n, last in enumerate(peers)}
    return Round("burst", server, 1, figures | {"mediabot": {"last_s": own}})


@pytest.mark.parametrize(
    ("round_", "passes"),
    [
        (burst("ngircd", 4.0, 9.0, 16.0), True),
        (burst("ngircd", 6.0, 9.0, 16.0), False),
        (burst("hybrid", 6.0, 9.0, 16.0), True),
        (burst("ngircd", 6.0, None, 16.0), True),
        (burst("ngircd", None, None), False),
        (Round("long", "hybrid", 1, {"mediabot": {"disconnected": False}}), True),
        (Round("long", "hybrid", 1, {"mediabot": {"disconnected": True}}), False),
        (Round("busy", "hybrid", 1, errors={"limnoria": "did not join"}), False),
    ],
)
def test_mediabot_is_held_to_the_best_peer_and_must_stay_connected(round_, passes):
    assert (round_.failures() == []) == passes


def test_an_answer_that_never_came_ranks_last():
    assert percentile([None, 2.0, 1.0], 0.5) == 2.0
    assert percentile([None, 2.0, 1.0], 1) is None
