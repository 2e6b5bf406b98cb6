"""`make bench-live`: Mediabot and its peers at their default settings, on real servers."""

import argparse
import asyncio
import itertools
import json
import sys
from pathlib import Path

from tests.bench.live import servers
from tests.bench.live.report import SUBJECT, Round
from tests.bench.live.scenarios import SCENARIOS
from tests.bench.live.stage import CONFIGS, open_stage
from tests.bench.peers import FAILURES, run_and_exit
from tests.bench.peers.bots import BOTS, Setup
from tests.bench.peers.install import install
from tests.bench.peers.process import find_python
from tests.support.outside import cache_folder

BOT_NAMES = (SUBJECT, "limnoria", "eggdrop")
START_GAP_SECONDS = 1  # Keeps the start-ups from competing for the processor.


def _arguments():
    parser = argparse.ArgumentParser(prog="make bench-live", description=__doc__)
    add = parser.add_argument
    add("--bots", nargs="+", choices=BOT_NAMES, default=BOT_NAMES)
    add("--scenarios", nargs="+", choices=SCENARIOS, default=list(SCENARIOS))
    add("--servers", nargs="+", choices=servers.SERVERS, default=servers.SERVERS)
    add("--seeds", nargs="+", type=int, default=[1, 2, 3], metavar="N", help="4 minutes each")
    add("--json", type=Path, metavar="FILE", help="also write the figures here")
    add("--isolated", action="store_true", help=argparse.SUPPRESS)
    return parser.parse_args()


async def _play(round_, bot):
    try:
        async with open_stage(bot, round_.server, round_.seed) as stage:
            figures = await SCENARIOS[round_.scenario].play(stage)
            round_.figures[bot.name] = figures | {"disconnected": stage.was_disconnected}
    except FAILURES as error:
        round_.errors[bot.name] = str(error)


async def _play_together(rounds, bots):
    """Each stage is idle most of the time, so they share the machine."""
    async with asyncio.TaskGroup() as group:
        for round_, bot in itertools.product(rounds, bots):
            if bot.name == SUBJECT or SCENARIOS[round_.scenario].target:
                group.create_task(_play(round_, bot))
                await asyncio.sleep(START_GAP_SECONDS)


def main():
    """The status is 1 if a target was missed, or something could not be measured."""
    args = _arguments()
    setup = Setup(cache_folder(), find_python(), CONFIGS)
    bots = [BOTS[name](setup) for name in args.bots]
    if not args.isolated:
        servers.install(args.servers)
        for bot in bots:
            install(bot)
        servers.restart_isolated("-m", __package__, *sys.argv[1:], "--isolated")
    servers.set_up_namespaces(args.servers)
    versions = {bot.name: bot.prepare() for bot in bots}
    print(*(f"{name}: {version}" for name, version in versions.items()), sep="\n", flush=True)
    played = []
    for seed in args.seeds:
        rounds = [
            Round(name, server, seed)
            for name, server in itertools.product(args.scenarios, args.servers)
            if server in (SCENARIOS[name].servers or args.servers)
        ]
        asyncio.run(_play_together(rounds, bots))
        print(*(f"\n{each.table(args.bots)}" for each in rounds), sep="\n", flush=True)
        played += rounds
    if args.json:
        report = {"versions": versions, "rounds": [each.as_data() for each in played]}
        args.json.write_text(json.dumps(report, indent=1) + "\n")
    failures = [failure for each in played for failure in each.failures()]
    print("", *failures or ["Nothing failed."], sep="\n")
    return bool(failures)


if __name__ == "__main__":
    run_and_exit(main)
