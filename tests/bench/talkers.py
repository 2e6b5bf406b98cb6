"""Hailo with a full brain, and what the talkers' flags cost on each line.

Replies and commands are timed from the server's side, against a real bot process.
"""

import contextlib
import itertools
import logging
import tempfile
import time
from pathlib import Path
from random import Random

from mediabot import built_in
from mediabot.features.talkers import markov
from mediabot.features.talkers import queries as hailo
from mediabot.store import channels, schema
from mediabot.testing.harness import PASSWORD, Harness
from tests.bench.peers.server import Server
from tests.bench.timing import ask, report, say, timed
from tests.support.chat import chat
from tests.support.live import BotProcess

BRAIN_LINES = 100_000
REPEATS = 100  # Extra lines, since a repeated one is learned once.
SAMPLES = 300
SETTINGS = """
[main]
LOG_LEVEL=warning
[hailo]
HAILO_LINES_PER_MINUTE=0
HAILO_REPLY_INTERVAL_SECONDS=0
HAILO_FLOOD_MAX_REPLIES=0
"""


def fill_brain(path, lines):
    with contextlib.closing(schema.open_database(str(path), built_in.schema())) as db:
        db.execute("PRAGMA cache_size = -100000")
        with schema.transaction(db):
            (room_id,) = channels.register(db, "default", ["#lab"], str.lower, 0)
            lessons = [
                hailo.Lesson("ann", "", 0, next(lines)) for _ in range(BRAIN_LINES + REPEATS)
            ]
            hailo.learn(db, {room_id: lessons}, BRAIN_LINES, time.time())
    print(f"a brain of {BRAIN_LINES} lines: {path.stat().st_size / 2**20:.0f} MiB")
    with contextlib.closing(schema.connect(str(path), read_only=True)) as db:
        db.execute("BEGIN")
        replies = [
            timed(markov.compose, db, room_id, next(lines), Random(n), clock=time.process_time)
            for n in range(SAMPLES)
        ]
    report("composing a reply, CPU", replies)


def through_irc(folder, lines):
    def amid_talk(text):
        """Time a command while 500 lines a second are said."""
        times = []
        for _ in range(SAMPLES):
            for line in itertools.islice(lines, 5):
                say(server, "ann", line)
            server.pause(0.01)
            times.append(ask(server, text))
        return times

    server = Server({"#lab": ["ann"]})
    with contextlib.closing(server), BotProcess(folder, server.port, SETTINGS) as bot:
        fill_brain(bot.data / "mediabot.db", lines)
        bot.add_user("ann")
        bot.start()
        server.wait(lambda: server.who_rows, 30)
        ask(server, f"login ann {PASSWORD}", "mediabot")
        for flag in ("-Hailo", "+Hailo"):
            ask(server, f"!chanset {flag}")
            report(f"{flag}, echo amid talk", amid_talk("!echo hi"))
            report(f"{flag}, a saved change amid talk", amid_talk("!hailo_chatter 3"))
        named = (f"mediabot: {next(lines)}" for _ in range(SAMPLES))
        report("a reply, there and back", [ask(server, text) for text in named])
        print(f"hailo_status: {ask(server, '!hailo_status'):.0f} ms")
        print(f"hailo_reset: {ask(server, '!hailo_reset #lab'):.0f} ms")


def per_line(folder, lines):
    talk = [f":ann!ann@ann.example PRIVMSG #lab :{line}" for line in itertools.islice(lines, 5000)]
    for flag in ("not installed", "all off", "+Wit", "+Spark", "+Hailo"):
        (folder / flag).mkdir()
        bot = Harness(folder / flag)
        bot.chanset("-Log", *[flag] * flag.startswith("+"))
        if flag == "not installed":
            bot.bot.uninstall("talkers")
        # `send` runs the loop's share only; the database's comes when the loop settles.
        best = min(timed(bot.server.send, *talk, clock=time.process_time) for _ in range(2))
        print(f"{flag}: {best / len(talk) * 1000:.1f} µs of CPU a line")
        bot.stop()


def main():
    logging.disable(logging.WARNING)
    lines = chat(Random(1))
    for part in (per_line, through_irc):
        with tempfile.TemporaryDirectory() as folder:
            part(Path(folder), lines)


if __name__ == "__main__":
    main()
