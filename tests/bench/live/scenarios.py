"""The list of scenarios, and what Mediabot must achieve in each.

A scenario is a coroutine that takes a `Stage` and returns its figures by name. In every one,
Mediabot must also stay connected.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from tests.bench.live import attacks, replies


class Target(NamedTuple):
    """The most that one of Mediabot's figures may be, as a share of the best peer's."""

    figure: str
    ratio: float
    by_server: Mapping[str, float] = {}


class Scenario(NamedTuple):
    play: Callable
    target: Target | None = None  # Without one, the peers are not run.
    most: Mapping[str, float] = {}  # What each of these figures may be. A "yes" counts as 1.
    servers: tuple[str, ...] = ()  # If it does not suit them all.


def _attack(play, **most):
    """Hybrid limits a channel's traffic itself, so attacks are not run there."""
    return Scenario(play, most=most, servers=("inspircd", "ngircd"))


_wave = partial(
    _attack, regulars_removed=0, regulars_silenced=1, kickban_s=3, other_channel_s=5, still_locked=0
)

SCENARIOS = {
    "busy": Scenario(replies.busy, Target("median_s", 0.5)),
    # Hybrid itself reads only five lines at once, and then one a second.
    "burst": Scenario(replies.burst, Target("last_s", 0.5, {"hybrid": 0.8})),
    "long": Scenario(replies.long),
    "wave": _wave(attacks.wave, spam_lines=24),
    "repeats": _wave(attacks.repeats, spam_lines=24),
    "babble": _wave(attacks.babble, spam_lines=60),
    "sleepers": _wave(partial(attacks.wave, joined_early=True), spam_lines=24),
    "swarm": _wave(partial(attacks.wave, hosts=500), spam_lines=120),
    "rush": _attack(attacks.rush, silenced=0, kicked=0),
    "takeover": _attack(
        attacks.takeover, stopped_s=1, kicked=0, not_undone=0, honest_op_punished=0
    ),
}
