"""The console over the large fixture: each page's time, and how much 50 people delay `!echo`.

It is the part `web` of `tests.bench.scale`. The bot, the web process and the people are three
processes, so that only the bot's own threads compete with its loop for the interpreter.
"""

import contextlib
import multiprocessing
import sqlite3
import threading
import time
from random import Random

from mediabot import built_in
from mediabot.services.console.layout import all_pages
from tests.bench.peers.server import Server
from tests.bench.timing import cpu_ms, report
from tests.support.live import BotProcess
from tests.support.outside import free_port
from tests.support.site import Visitor, WebProcess

PEOPLE = 50
ECHOES = 600
ROUNDS = 10
SEARCHES = ["log?q=w300+w400+w500&", "log?nick=nick900&", "quotes?q=absent&"]
PATHS = [
    f"/console/{page}channel=1"
    for page in [*(f"{address}?" for address in all_pages(built_in.features())), *SEARCHES]
]


def run(folder):
    with contextlib.closing(sqlite3.connect(folder / "data/mediabot.db")) as db, db:
        db.execute("UPDATE feed SET enabled = 0")  # Their hosts are made up.
    port = free_port()
    settings = f"[main]\nLOG_DAYS=0\n[web]\nCONSOLE=1\nPORT={port}"
    with contextlib.closing(Server({"#lab": ["ben"]})) as server:
        bot = BotProcess(folder, server.port, settings).start()
        try:
            assert server.wait(lambda: "#lab" in server.requested, 120), bot.output
            server.pause(10)
            with WebProcess(bot.conf):
                _measure(server, bot, port)
        finally:
            bot.stop()


def _measure(server, bot, port):
    pages = multiprocessing.Process(target=_time_pages, args=(port, bot.process))
    pages.start()
    server.wait(lambda: not pages.is_alive(), 600)
    report("!echo, with nobody browsing", _echoes(server))
    for name, seconds in {"a page every 3 s each": 3, "never pausing": 0}.items():
        ready, served = multiprocessing.Event(), multiprocessing.Value("i", 0)
        crowd = multiprocessing.Process(target=_browse, args=(port, seconds, ready, served))
        crowd.start()
        assert server.wait(ready.is_set, 120)
        began = time.perf_counter()
        times = _echoes(server)
        rate = served.value / (time.perf_counter() - began)
        crowd.terminate()
        crowd.join()
        report(f"!echo, {PEOPLE} people, {name}", times, f"{rate:.0f} pages a second")
        server.pause(3)


def _time_pages(port, process):
    visitor = Visitor(port)
    visitor.log_in("ann")
    for path in PATHS:
        times, used = [], cpu_ms(process)
        for _ in range(ROUNDS):
            began = time.perf_counter()
            assert visitor.get(path).status == 200, path
            times.append((time.perf_counter() - began) * 1000)
        report(path, times, f"the bot's CPU {(cpu_ms(process) - used) / ROUNDS:5.1f} ms")


def _echoes(server):
    times = []
    for number in range(ECHOES):
        server.said.clear()
        began = time.perf_counter()
        server.send(f":ben!b@b.test PRIVMSG #lab :!echo {number}\r\n".encode())
        assert server.wait(lambda: server.said, 30)
        times.append((server.said[0][0] - began) * 1000)
        server.pause(0.02)
    return times


def _browse(port, seconds, ready, served):
    """One in ten is the Owner, and the others have a level on the channel."""

    def wander(visitor, random):
        while True:
            time.sleep(random.uniform(0, 2 * seconds))
            if visitor.get(random.choice(PATHS)).status == 200:
                with served.get_lock():
                    served.value += 1

    visitors = [Visitor(port) for _ in range(PEOPLE)]
    for number, visitor in enumerate(visitors):
        assert visitor.log_in(f"user{number}" if number % 10 else "ann").status == 303
    for number, visitor in enumerate(visitors):
        threading.Thread(target=wander, args=(visitor, Random(number))).start()
    ready.set()
