"""The list of scenarios, and what Mediabot must achieve in each.

A scenario is a coroutine that takes a `Stage` and returns its figures by name. In every one,
Mediabot must also stay connected.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from tests.bench.live import replies


class Target(NamedTuple):
    """The most that one of Mediabot's figures may be, as a share of the best peer's."""

    figure: str
    ratio: float
    by_server: Mapping[str, float] = {}


class Scenario(NamedTuple):
    play: Callable
    target: Target | None = None  # Without one, the peers are not run.


SCENARIOS = {
    "busy": Scenario(replies.busy, Target("median_s", 0.5)),
    # Hybrid itself reads only five lines at once, and then one a second.
    "burst": Scenario(replies.burst, Target("last_s", 0.5, {"hybrid": 0.8})),
    "long": Scenario(replies.long),
}
