"""Kills a real bot while it writes, and looks in its database for all that it confirmed."""

import contextlib
import itertools
import re
import shutil
import signal
import sqlite3
import threading
import time
from collections import Counter
from typing import NamedTuple

from mediabot.store.files import DATABASE_NAME
from tests.support import scripts
from tests.support.live import Client

LONGEST_LIFE_SECONDS = 0.5  # Of writing.
LONGEST_START_SECONDS = 0.25


class Write(NamedTuple):
    """In `line` and `proof`, `{0}` only rises. `{1}` counts confirmations, and `{2}` is 10 more."""

    line: str
    confirmation: str
    proof: str  # What must be found, after `SELECT 1 FROM`.
    most: int = 1000  # In one life.


WRITES = {
    "quote": Write("q add q{0}", r"Quote \d+ saved", "quote WHERE text = 'q{0}'"),
    "factoid": Write("learn k{0} = v", "Learnt", "factoid WHERE key = 'k{0}'", 20),
    "reminder": Write("tell nobody r{0}", "I will tell", "reminder WHERE text = 'r{0}'", 8),
    "chanset": Write(
        "chanset description {0}", r"Saved\.$", "channel WHERE description + 0 >= {0}"
    ),
    "account": Write("adduser u{0}", "Ask u", "account WHERE name = 'u{0}'", 2),
    "ban": Write("ban *!*@h{0}.test 1h", r"Ban \d+", "ban WHERE target = '*!*@h{0}.test'", 2),
    "karma": Write("karma + ben", "ben now has", "karma WHERE score >= {1}", 1),
    "zone": Write("date user add z{0} UTC", "Saved. For", "zone WHERE nick_key = 'z{0}'", 20),
    "command": Write(
        "addcmd c{0} message General hi",
        r"!?c\d+ is ready",
        "custom_command WHERE key = 'c{0}'",
        10,
    ),
    "alias": Write("alias a{0} echo hi", r"!a\d+ is ready", "custom_command WHERE key = 'a{0}'", 2),
    "responder": Write(
        "addresponder t{0} | hi", "I will answer", "responder WHERE key = 't{0}'", 4
    ),
    "timer": Write("addtimer n{0} 6h hi", r"n\d+, every", "announcement WHERE key = 'n{0}'", 1),
    "entry": Write("entrymsg {0}", "Whoever joins", "entry_message WHERE template + 0 >= {0}"),
    "filter": Write("filter add w{0} report", "Banned", "filter WHERE key = 'w{0}'", 8),
    "note": Write("note ben n{0}", r"Note \d+", "person_record WHERE text = 'n{0}'", 8),
    "warning": Write("warn ben x{0}", "Warned", "person_record WHERE text = 'x{0}'", 2),
    "rule": Write("cmdlevel 8ball {2}", "In #lab, for level", "command_rule WHERE level >= {2}", 2),
    "threshold": Write("protect volume {2}", "volume", "protect_limit WHERE most >= {2}", 1),
    "document": Write(
        "tally owl", "Tally", "script_document WHERE document ->> '$.counts.owl' >= {1}", 2
    ),
}


class Killer:
    def __init__(self, bot, port, dice):
        self.confirmed = Counter()
        self._bot, self._port, self._dice = bot, port, dice
        self._numbers = itertools.count(1)
        self._proofs = []
        bot.configure(scripts.bridge(f"{scripts.APPLY}SIDECARS=examples/tally.py"))

    def run(self, kills):
        """Raise `AssertionError` at the first loss or damage."""
        with Client(self._port, "ben"):
            for number in range(kills):
                with Client(self._port, f"ann{number}") as ann:
                    self._bot.start()
                    if number % 10 == 9:  # While it recovers from the kill before.
                        time.sleep(self._dice.uniform(0, LONGEST_START_SECONDS))
                        self._bot.stop(signal.SIGKILL)
                    else:
                        self._write_until_killed(ann)
                self._inspect()

    def _write_until_killed(self, ann):
        ann.expect(":mediabot.* JOIN")
        ann.login("ann")
        # Only ten reminders may wait.
        self._proofs = [proof for proof in self._proofs if not proof.startswith("reminder")]
        ann.ask("!remind cancel all")
        axe = threading.Timer(self._dice.uniform(0, LONGEST_LIFE_SECONDS), self._bot.process.kill)
        axe.start()
        written = Counter()
        waiting = {kind: self._order(ann, kind) for kind in self._dice.sample(list(WRITES), 6)}
        while text := ann.expect(r"^:mediabot\S* (?:QUIT|(?:PRIVMSG|NOTICE) \S+ :(.*))")[1]:
            for kind in [kind for kind in waiting if re.match(WRITES[kind].confirmation, text)]:
                self.confirmed[kind] += 1
                written[kind] += 1
                self._proofs.append(WRITES[kind].proof.format(*waiting[kind]))
                if written[kind] < WRITES[kind].most:
                    waiting[kind] = self._order(ann, kind)
        axe.join()
        assert self._bot.process.wait() == -signal.SIGKILL

    def _order(self, ann, kind):
        count = self.confirmed[kind] + 1
        numbers = next(self._numbers), count, count + 10
        ann.send(f"PRIVMSG #lab :!{WRITES[kind].line.format(*numbers)}")
        return numbers

    def _inspect(self):
        """On a copy, so that the bot itself must recover the journal at its next start."""
        copy = self._bot.data.with_name("copy")
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(self._bot.data, copy, ignore=shutil.ignore_patterns("*.sock"))
        with contextlib.closing(sqlite3.connect(copy / DATABASE_NAME)) as db:
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            assert db.execute("PRAGMA foreign_key_check").fetchall() == []
            for index in ("log_index", "quote_trigrams"):
                db.execute(f"INSERT INTO {index} ({index}) VALUES ('integrity-check')")
            for table, column in (("quote", "text"), ("factoid", "key"), ("zone", "nick_key")):
                db.execute(f"CREATE INDEX {table}_proof ON {table} ({column})")
            lost = [each for each in self._proofs if not any(db.execute(f"SELECT 1 FROM {each}"))]
        assert not lost, lost
