"""`make bench`: Mediabot beside its peers, which are installed on first use."""

import argparse
import dataclasses
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from tests.bench.peers import BenchError, report, run_and_exit
from tests.bench.peers.bots import BOTS, Bot, Setup
from tests.bench.peers.install import install
from tests.bench.peers.process import find_python
from tests.bench.peers.scenarios import SCENARIOS, Results, Sizes, warm_up
from tests.support.outside import cache_folder


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make bench", description="Benchmark IRC bots.")
    add = parser.add_argument
    add("--only", default="", metavar="A,B", help=f"any of: {', '.join([*BOTS, *SCENARIOS])}")
    add("--runs", type=int, default=3, help="repetitions to take medians over (default 3)")
    add("--json", type=Path, metavar="FILE", help="also write the report here")
    add("--python", metavar="PATH", help="interpreter for every Python bot")
    for size in dataclasses.fields(Sizes):
        text = f"{size.metadata['help']} (default %(default)s)"
        add(f"--{size.name}", type=type(size.default), default=size.default, help=text)
    args = parser.parse_args()
    args.only = set(filter(None, args.only.split(",")))
    if unknown := args.only - BOTS.keys() - SCENARIOS.keys():
        parser.error(f"--only: unknown {', '.join(sorted(unknown))}")
    for name in ("runs", "lines", "seconds", "idle", "rate", "users", "timeout"):
        if getattr(args, name) <= 0:
            parser.error(f"--{name} must be positive")
    return args


def _chosen_bots(args: argparse.Namespace) -> list[Bot]:
    setup = Setup(cache_folder(), args.python or find_python())
    wanted = args.only & BOTS.keys() or BOTS.keys()
    return [adapter(setup) for name, adapter in BOTS.items() if name in wanted]


def _run_scenario(name: str, sizes: Sizes, results: dict[str, Results], bot: Bot) -> None:
    try:
        SCENARIOS[name](bot, sizes, results[bot.name])
    except BenchError as error:
        results[bot.name].errors.append(f"{name}: {error}")


def _measure(bots: list[Bot], args: argparse.Namespace, sizes: Sizes) -> dict[str, Results]:
    results = {bot.name: Results("unavailable") for bot in bots}
    ready = []
    for bot in bots:
        try:
            results[bot.name].version = bot.prepare()
            warm_up(bot, sizes)
            ready.append(bot)
        except (BenchError, OSError) as error:
            results[bot.name].errors.append(f"warm_up: {error}")
    wanted = args.only & SCENARIOS.keys() or SCENARIOS.keys()
    for run in range(1, args.runs + 1):
        for name in filter(wanted.__contains__, SCENARIOS):
            print(f"run {run}/{args.runs}: {name}", file=sys.stderr)
            # Taking turns spreads the machine's other load over all bots. Idle bots cannot
            # disturb each other, so they wait side by side.
            with ThreadPoolExecutor(len(bots) if name == "idle" else 1) as pool:
                list(pool.map(partial(_run_scenario, name, sizes, results), ready))
    return results


def main() -> int:
    """Run the benchmark. The status is 1 if Mediabot had an error or any bot could not start."""
    args = _arguments()
    bots = _chosen_bots(args)
    for bot in bots:
        install(bot)
    sizes = Sizes(**{size.name: getattr(args, size.name) for size in dataclasses.fields(Sizes)})
    results = _measure(bots, args, sizes)
    summary = {"settings": dataclasses.asdict(sizes) | {"runs": args.runs}}
    summary |= report.summarise(results)
    print(report.table(summary))
    if args.json:
        args.json.write_text(json.dumps(summary, indent=1) + "\n")
    return any(
        result.errors and (name.startswith("mediabot") or not (result.samples or result.checks))
        for name, result in results.items()
    )


if __name__ == "__main__":
    run_and_exit(main)
