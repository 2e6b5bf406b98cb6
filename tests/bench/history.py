"""A bot with a long past: how fast it answers when idle, while it prunes and while it forgets.

    python -m tests.bench.history [--lines 5000000] [--keep FOLDER]

The loop, the threads and SQLite are real; IRC and the feeds' servers are fakes in this process.
The database takes minutes to build, so `--keep` stores it for the next run.
"""

import argparse
import contextlib
import itertools
import os
import random
import shutil
import statistics
import sys
import tempfile
import time
import zlib
from collections import defaultdict
from functools import partial
from pathlib import Path

from mediabot import built_in
from mediabot.config.sections.main import LOG_DAYS
from mediabot.features.log import Expiry
from mediabot.features.rss import queries as feeds
from mediabot.runtime.tasks import Future, Task, sleep
from mediabot.store import accounts, channels, log, schema, search
from mediabot.store.accounts import Level
from mediabot.testing.fake_server import source
from mediabot.testing.fakes import response
from tests.bench.rig import Rig
from tests.bench.timing import report
from tests.support.outside import ROOT

DAY = 86400
DAYS, NICKS, WORDS, QUOTES, FEEDS = 89, 2000, 50_000, 50_000, 200
END = 1_800_050_000  # Of the log. The bot's clock starts here.
CHANNELS = ["#lab", *(f"#chan{number}" for number in range(1, 20))]  # The first has 28% of it.
LINES_PER_SECOND = 50  # Heard all along.
IDLE_ROUNDS = 10

# `{}` is a number that changes at each round.
COMMANDS = [
    *("seen nick1999", "seen nick19*", "last nick1 5", "last nobody"),
    *("qlog w1", "qlog w1 w2 w3", "qlog w40000 w1", "qlog w300 w400 w500", "qlog -n nick900 w1"),
    *("stats nick1", "top", "top today", "top month", "top year", "top 24h", "recap", "recap 24h"),
    *("date Tokyo", "tell nick7 hello", "remind me in 2h tea", "remind list", "remind cancel all"),
    *("q random", "q search w40000 w39999", "q search w1", "q stats", "topquote", "q add fresh {}"),
    "rss list",
]


def zipf(count):
    return list(itertools.accumulate(1 / rank for rank in range(1, count + 1)))


class Talk:
    """Seeded lines in which words, nicks and channels all follow Zipf's law."""

    def __init__(self):
        self._chance = random.Random(1)
        words = [f"w{number}" for number in range(1, WORDS + 1)]
        self._words = self._chance.choices(words, cum_weights=zipf(WORDS), k=2_000_000)

    def text(self):
        start = self._chance.randrange(len(self._words) - 60)
        return " ".join(
            self._words[start : start + min(50, 1 + int(self._chance.expovariate(0.1)))]
        )

    def rows(self, times):
        choose, count = self._chance.choices, len(times)
        places = choose(range(1, len(CHANNELS) + 1), cum_weights=zipf(len(CHANNELS)), k=count)
        people = choose(range(1, NICKS + 1), cum_weights=zipf(NICKS), k=count)
        kinds = choose([log.Kind.MESSAGE, log.Kind.JOIN, log.Kind.QUIT], [90, 5, 5], k=count)
        for place, at, kind, person in zip(places, times, kinds, people, strict=True):
            nick = f"nick{person}"
            services = nick if person % 2 else ""
            yield place, at, kind, nick, source(nick), services, 0, "" if kind else self.text()


def build_log(path, lines):
    db, talk = schema.open_database(str(path), built_in.schema()), Talk()
    db.executescript("PRAGMA synchronous = OFF; PRAGMA cache_size = -200000")
    with schema.transaction(db):
        channels.register(db, "default", CHANNELS, str.lower, END - DAYS * DAY)
    for first in range(0, lines, 10_000):
        numbers = range(first, min(first + 10_000, lines))
        rows = list(talk.rows([END - DAYS * DAY * (lines - each) // lines for each in numbers]))
        with schema.transaction(db):
            log.append(db, rows, list({(row[0], row[3]): row for row in rows}.values()))
    db.close()


def add_the_rest(path):
    db, talk = schema.open_database(str(path), built_in.schema()), Talk()
    with schema.transaction(db):
        accounts.add(db, "ann", Level.OWNER, END, "-")
        for number in range(1, QUOTES + 1):  # Not by `quotes.add`, which looks for twins.
            text, nick = f"{talk.text()} n{number}", f"nick{number % 300}"
            row = (number, text, search.fold(text), END, nick, nick)
            db.execute("INSERT INTO quote VALUES (1, ?, ?, ?, ?, 0, ?, ?, '', 0)", row)
        db.execute("INSERT INTO quote_book VALUES (1, ?)", (QUOTES,))
        for number in range(FEEDS):
            place = 1 + number % len(CHANNELS)
            feeds.add(db, place, f"feed{number}", f"https://feeds.test/{number}", 30, 3)
    db.close()


def serve_feed(request):
    items = "".join(f"<item><title>News {n}</title><guid>{n}</guid></item>" for n in range(50))
    return response(request, f"<rss><channel><title>News</title>{items}</channel></rss>")


class Bench(Rig):
    def __init__(self, folder):
        settings = f"[connection]\nCONN_CHANNELS={','.join(CHANNELS)}"
        super().__init__(folder, settings, END, serve_feed)
        self.rounds = itertools.count()

    async def run(self):
        await self.start()
        self.chatter()
        await self.measure("first use, while every feed is polled", None, 1)
        await self.measure("the rest of the polls", self.polls())
        await self.measure("idle", None, IDLE_ROUNDS)
        self.bot.config = self.bot.config.with_values({LOG_DAYS: DAYS - 9})
        await self.measure("pruning a tenth of the log", Expiry(self.bot).run())
        await self.measure("forgetting the third busiest person", self.forget("nick3"))
        await self.stop()

    def chatter(self):
        self.server.send(f":{source('ben')} PRIVMSG #chan1 :w1 w20 w300 and so on")
        self.loop.call_later(1 / LINES_PER_SECOND, self.chatter)

    async def polls(self):
        unread = "SELECT 1 FROM feed WHERE NOT primed AND NOT failures"
        while await self.bot.db.read(lambda db: db.execute(unread).fetchone()):
            await sleep(self.loop, 0.2)

    async def forget(self, nick):
        self.server.send(f":{source('ann')} PRIVMSG mediabot :forgetme {nick} confirm")
        while self.bot.scope("privacy").tasks:
            await sleep(self.loop, 0.05)

    async def ask(self, command):
        """Return the milliseconds until the command has finished and its answer has left."""
        self.bot.limits.give_back(("recap", 1, ("default", source("ann").partition("!")[2])))
        started = time.perf_counter()
        answer = await self.command(command)
        taken = (time.perf_counter() - started) * 1000
        assert answer, command
        assert not any(sign in answer for sign in ("Usage", "Try again", "failed")), answer
        return taken

    async def measure(self, title, work, rounds=0):
        """Give every command in turn, for so many rounds or as long as the work lasts."""
        await sleep(self.loop, 0.01)  # Working out the last figures was a stall of our own.
        self.stalls.clear()
        times, started = defaultdict(list), time.perf_counter()
        task = Task(self.loop, work) if work else Future()
        for _ in range(rounds) if rounds else iter(lambda: task.done, True):
            number = next(self.rounds)
            for command in COMMANDS:
                times[command].append(await self.ask(command.format(number)))
                await sleep(self.loop, 0.02)
        if work:
            task.result()
        print(f"\n{title}: {time.perf_counter() - started:.1f} s")
        for name, stalls in zip(("clock", "CPU"), zip(*self.stalls, strict=True), strict=False):
            usual = statistics.quantiles(stalls, n=1000, method="inclusive")[-1]
            print(f"  loop stall by {name}: 99.9% {usual:.1f} ms, worst {max(stalls):.1f} ms")
        for command, taken in times.items():
            report(f"  {command}", taken)


def build(path, lines):
    build_log(path, lines)
    add_the_rest(path)


def kept(folder, name, make):
    """Return a fixture's path, having made it if there is none in the present format."""
    scripts = (each.read_bytes() for each in sorted((ROOT / "mediabot").rglob("*.sql")))
    path = folder / f"{name}-{zlib.crc32(b''.join(scripts)):08x}.db"
    if not path.exists():
        make(path.with_suffix(".new"))
        path.with_suffix(".new").rename(path)
    return path


def fixture(folder, lines):
    return kept(folder, lines, partial(build, lines=lines))


def install(database, folder):
    (folder / "data").mkdir()
    shutil.copy(database, folder / "data/mediabot.db")
    os.sync()
    print(f"{database.name}: {QUOTES} quotes, {FEEDS} feeds, {database.stat().st_size >> 20} MiB")


@contextlib.contextmanager
def installed(arguments, description):
    """Yield a bot's folder that holds the fixture which the command line asks for."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--lines", type=int, default=5_000_000)
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args(arguments)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        install(fixture(options.keep or folder, options.lines), folder)
        yield folder


def main(arguments=()):
    with installed(arguments, __doc__) as folder:
        bench = Bench(folder)
        bench.reactor.run(bench.run())


if __name__ == "__main__":
    main(sys.argv[1:])
