"""Weeks of the whole bot on fakes. It prints what was checked, what grew, and every fault."""

import argparse
import logging
import sys
import tempfile
from functools import partial
from pathlib import Path

from mediabot.core.accounts import passwords
from tests.simulation.life import Simulation


def show_progress(simulation, shown):
    news = [fault for fault in simulation.judge.faults if fault not in shown]
    shown.update(news)
    print(f"day {len(simulation.sizes)}: {len(shown)} faults", *news, sep="\n    ", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=28)
    parser.add_argument("--events", type=int, default=400, help="in each of a day's 12 scenes")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    passwords.SCRYPT_COST = (4, 1, 1)
    logging.getLogger("mediabot").propagate = False
    with tempfile.TemporaryDirectory() as folder:
        simulation = Simulation(Path(folder), options.seed)
        simulation.live(options.days, options.events, partial(show_progress, simulation, set()))
    days = simulation.sizes
    for rule, count in sorted(simulation.judge.checked.items()):
        print(f"{count:9} checks: {rule}")
    print("\nThe containers and tables that grew, after each quarter of the run:")
    quarters = [days[(len(days) - 1) * part // 4] for part in (1, 2, 3, 4)]
    for name in sorted(days[-1], key=days[-1].get, reverse=True):
        if days[-1][name] > max(day.get(name, 0) for day in days[: len(days) // 2 + 1]):
            print("".join(f"{day.get(name, 0):8}" for day in quarters), name)
    sys.exit("\n".join(simulation.judge.faults) or None)


if __name__ == "__main__":
    main()
