import pytest

from tests.simulation.judge import FLAGS, LEVELS
from tests.simulation.life import Simulation


@pytest.mark.invariant
def test_days_of_anything_leak_nothing_and_fill_nothing(tmp_path):
    simulation = Simulation(tmp_path, seed=1)
    simulation.live(days=3, events=200)
    assert list(simulation.judge.faults) == []
    # Silence would pass too.
    kinds = [*FLAGS, *LEVELS, "script", "forben"]
    assert {f"{kind} allowed" for kind in kinds} <= simulation.judge.checked.keys()
