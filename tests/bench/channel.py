"""Moderation and community memory, with every table full and a crowded channel.

    python -m tests.bench.channel [--quotes 50000] [--quote-chars 130] [--members 2000]

SQLite and its syncs are real; IRC is a fake in this process. The database's work runs inline,
so "loop" is a command's CPU time less that of its queries, which have threads of their own.
"""

import argparse
import gc
import logging
import random
import statistics
import tempfile
import time
from pathlib import Path

from mediabot.cli import YOUNG_OBJECTS_BEFORE_COLLECTION
from mediabot.features.custom import queries as custom_commands
from mediabot.features.factoids import queries as factoids
from mediabot.features.moderation import queries as bans
from mediabot.store import search
from mediabot.store.accounts import Level
from mediabot.testing.fake_server import ISUPPORT, source
from mediabot.testing.harness import Harness

ROUNDS = 15
LINES = 30_000

# `{}` is the number of the round.
LINES_TYPED = [
    *("!q add fresh {}", "!q view 25000", "!q random", "!quote nick7", "!q del 1{}", "!q stats"),
    *(
        "!q search absent",
        "!q search e",
        "!q search zz",
        "!q search eee tat",
        "!q search e t a o i n s r zz",
        "!topquote 10",
    ),
    *("!learn new{} = it", "?word77", "!factoids", "!factoids *zz*", "!factoids top"),
    *("!forget new{}", "nick{}++", "!karma nick500", "!karmatop 10"),
    *("!cmd9 ben", "!addcmd own{} message General %r", "!searchcmd absent", "!countcmd General"),
    *("!roll 20d1000+5", "!choose a | b", "!flip 10", "!8ball well?", "!calc 2^10/3"),
    "!calc " + "+".join(["1.1^1.7"] * 24),
    *("!poll Q? | a | b", "!vote 1", "!pollstop"),
    *("!voice nick1{}", "!kick nick5{}", "!kickban nick7{} 1h", "!bans", "!unban nick7{}"),
]


def fill(db, options):
    chance = random.Random(1)
    words = ["".join(chance.choices("eeettaaooinnsrhldcu", k=2 + n % 7)) for n in range(20_000)]

    def text(length):
        return " ".join(chance.choices(words, k=length // 6))

    for number in range(1, options.quotes + 1):
        quote, nick = text(options.quote_chars), f"nick{number % 300}"
        row = (number, quote, search.fold(quote), number % 50, nick, nick)
        db.execute("INSERT INTO quote VALUES (1, ?, ?, ?, 1, ?, ?, ?, '', 0)", row)
        row = (chance.randint(-50, 50), f"nick{number}", f"nick{number}")
        db.execute("INSERT INTO karma VALUES (1, ?, ?, ?, '', 0)", row)
    db.execute("INSERT INTO quote_book VALUES (1, ?)", (options.quotes,))
    for number in range(factoids.FACTOIDS_MAX - 100):
        row = (f"word{number}", text(200), number % 9)
        db.execute("INSERT INTO factoid VALUES (1, ?1, ?1, ?2, ?2, 1, ?3, '', '', '', 0, 0)", row)
    for number in range(custom_commands.COMMANDS_MAX - 100):
        row = (f"cmd{number}", f"%target% %r {text(200)}")
        db.execute(
            "INSERT INTO custom_command (key, name, is_action, category, template, folded,"
            " created_at) VALUES (?1, ?1, 0, 'General', ?2, ?2, 0)",
            row,
        )
    for number in range(bans.BANS_MAX - 50):
        mask = f"*!*@host{number}.test"
        bans.put(db, bans.Ban(1, "ban", mask, "b", mask, "", 75, "spam", "ann", 0, 1 << 32))


class QueryClock:
    def __init__(self, db):
        self.seconds = 0.0
        for pool in (db._reader.thread, db._scanner.thread, db._writer):
            pool.run = lambda work, run=pool.run: run(lambda: self._time(work))

    def _time(self, work):
        started = time.process_time()
        try:
            return work()
        finally:
            self.seconds += time.process_time() - started


def time_commands(lab, queries):
    times = {line: [] for line in LINES_TYPED}
    for number in range(ROUNDS):
        for line, taken in times.items():
            lab.take()
            before = time.perf_counter(), time.process_time(), queries.seconds
            lab.type("ann", line.format(number))
            wall, cpu = time.perf_counter() - before[0], time.process_time() - before[1]
            taken.append((wall, cpu, cpu - (queries.seconds - before[2])))
            assert "Usage" not in "".join(lab.take()) != "", line
        lab.advance(31)
    print(f"{'ms':36}{'first':>8}{'median':>8}{'CPU':>8}{'loop':>8}{'loop, first':>13}")
    for line, taken in times.items():
        medians = "".join(
            f"{statistics.median(each) * 1000:8.1f}" for each in zip(*taken, strict=True)
        )
        print(f"{line[:34]:36}{taken[0][0] * 1000:8.1f}{medians}{taken[0][2] * 1000:13.1f}")


def time_lines(lab, queries, title, lines):
    before = time.process_time() - queries.seconds
    for start in range(0, len(lines), 50):
        lab.hear(*lines[start : start + 50])
        lab.clock.elapsed += 1
    spent = time.process_time() - queries.seconds - before
    print(f"{title}: {spent / len(lines) * 1e6:.1f} µs of the loop's CPU each")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quotes", type=int, default=50_000)
    parser.add_argument("--quote-chars", type=int, default=130)
    parser.add_argument("--members", type=int, default=2000)
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        lab = Harness(Path(folder), isupport=f"{ISUPPORT} MAXLIST=b:100")
        lab.finish(lab.bot.db.write(fill, options))
        nicks = [f"nick{number}" for number in range(options.members)]
        lab.server.members["#lab"] = nicks
        lab.restart().login("ann", Level.OWNER)
        gc.freeze()
        gc.set_threshold(YOUNG_OBJECTS_BEFORE_COLLECTION)
        queries = QueryClock(lab.bot.db)
        time_commands(lab, queries)
        talk = [
            f":{source(nicks[n % len(nicks)])} PRIVMSG #lab :has anyone tried build {n} on Debian?"
            for n in range(LINES)
        ]
        for flags in ("-Karma -Factoids", "+Karma +Factoids"):
            lab.chanset(*flags.split())
            time_lines(lab, queries, f"a line, {flags}", talk)
        lab.chanset("+Protect")  # The lines are so alike that it takes them for a wave.
        time_lines(lab, queries, "a line whose sender +Protect kicks", talk)
        joins = [f":{source(f'guest{number}')} JOIN #lab" for number in range(2000)]
        time_lines(lab, queries, "a join, against a full ban table and +Protect", joins)
        lab.stop()


if __name__ == "__main__":
    main()
