"""Every command, console page and subcommand, for a small bot and for a very large one.

    python -m tests.bench.scale [small|large] [--only PART] [--all] [--keep FOLDER]

A hold is the CPU time of one turn of the loop. The large log takes minutes to build, so `--keep`
stores it, in the form that `tests.bench.history` keeps too.
"""

import argparse
import contextlib
import itertools
import logging
import shutil
import statistics
import tempfile
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

from mediabot import built_in
from mediabot.config.sections.main import SEND_INTERVAL_MS
from mediabot.core.accounts import passwords
from mediabot.core.commands.registry import Where
from mediabot.features.talkers import queries as hailo
from mediabot.runtime.limits import RateLimit
from mediabot.runtime.tasks import Task, sleep
from mediabot.store import accounts, bulk, channels, log, schema
from mediabot.store.accounts import Level
from mediabot.testing.fake_server import source
from mediabot.testing.fakes import response
from mediabot.testing.harness import PASSWORD, Harness
from tests.bench import console, feeds, history
from tests.bench.peers.server import Server
from tests.bench.rig import Rig
from tests.bench.timing import subcommand
from tests.support import youtube
from tests.support.chat import chat
from tests.support.live import BotProcess
from tests.support.scripts import HELLO
from tests.support.vendors import Vendors


class Size(NamedTuple):
    channels: int  # On the first network. Each of the others has a tenth as many.
    networks: int
    users: int  # The first channel has three tenths of them, and the others follow Zipf's law.
    accounts: int  # Each has a level on three channels.
    lines: int
    brain_lines: int


SIZES = {
    "small": Size(20, 1, 300, 20, 20_000, 1000),
    "large": Size(500, 3, 100_000, 5000, 5_000_000, 100_000),
}
ROUNDS = 3
SHOWN = 15
LAST = {"die", "hailo_reset"}  # Timed among the upheavals, since they cannot be undone.
# Beside the examples: what makes a command walk all that the bot holds.
HARDER = [
    *("seen *9z*", "seen n*", "stats nick1", "top year", "top 24h", "recap 24h", "last nick1 5"),
    *("qlog w300 w400 w500", "access #lab", "userinfo user7", "ban *!*@*.nowhere.example 1h"),
    *("chanset #lab +Protect", "chanset #lab -Protect", "hailo_status #chan19", "help"),
]


def channel_names(size):
    return [*history.CHANNELS, *(f"#chan{number}" for number in range(20, size.channels))]


def other_networks(size):
    names = ",".join(channel_names(size)[: size.channels // 10])
    section = "[connection.net{0}]\nCONN_SERVER=net{0}.test\nCONN_CHANNELS={1}\n"
    return "".join(section.format(number, names) for number in range(1, size.networks))


def crowds(size):
    """Yield each channel with its members."""
    everybody = itertools.cycle(f"nick{number}" for number in range(1, size.users + 1))
    for rank, name in enumerate(channel_names(size), 1):
        yield name, list(itertools.islice(everybody, size.users * 3 // 10 // rank))


def build(path, size, keep):
    """Add channels, accounts, levels, sightings and two brains to the fixture of `history`."""
    shutil.copy(history.fixture(keep, size.lines), path)
    chance, hashed, now = Random(1), passwords.hash_password(PASSWORD), history.END
    with (
        contextlib.closing(schema.open_database(str(path), built_in.schema())) as db,
        schema.transaction(db),
    ):
        db.execute("PRAGMA cache_size = -200000")
        accounts.set_password(db, 1, hashed)
        channels.register(db, "default", channel_names(size), str.lower, now)
        for number in range(size.accounts):
            account_id = accounts.add(db, f"user{number}", Level.USER, now, hashed)
            accounts.link(db, "default", f"nick{number}", account_id)
            for place in (1, *chance.sample(range(2, size.channels + 1), 2)):
                channels.grant(db, place, account_id, chance.randint(1, 400))
            channels.set_welcome(db, place, account_id, "automode", "v")
        for place, (_, nicks) in enumerate(crowds(size), 1):
            channels.set_flags(db, place, dict.fromkeys(["Karma", "Factoids", "Games"], True))
            rows = [(place, now - 99, log.Kind.JOIN, x, source(x), "", 0, "") for x in nicks]
            bulk.insert(db, "INSERT OR IGNORE INTO seen", rows)
        talk = itertools.islice(chat(chance), size.brain_lines)
        lessons = [hailo.Lesson("nick1", "", 0, line) for line in talk]
        hailo.learn(db, {1: lessons, 20: lessons}, size.brain_lines, time.time())


def serve_http(request):
    if "youtube.test" in request.url:
        return response(request, *youtube.answer(request.url, request.headers))
    return history.serve_feed(request)


class Bench(Rig):
    def __init__(self, folder, size):
        settings = (
            f"[main]\nYOUTUBE_APIKEY={youtube.KEY}\nYOUTUBE_API_URL=https://youtube.test\n"
            f"[connection]\nCONN_CHANNELS=#lab\n{other_networks(size)}"
        )
        super().__init__(folder, settings, history.END, serve_http)
        self.crowds = dict(crowds(size))
        for name, nicks in self.crowds.items():
            self.server.populate(name, nicks)
        self.results = defaultdict(list)  # Milliseconds: in all, and of the longest hold.

    async def run(self, part, shown):
        await self.measure("start, and join every channel", self.start())
        await self.bot.db.write(lambda db: db.execute("UPDATE feed SET enabled = 0"))
        await sleep(self.loop, 2)
        self.show("start", 1)
        await part(self)
        await self.measure("stop", self.stop())
        self.show(part.__name__, shown)

    async def commands(self):
        declared = [each for feature in self.bot.features.values() for each in feature.commands]
        flags = {each.chanset.name: True for each in declared if each.chanset}
        await self.bot.directory.change(channels.set_flags, 1, flags)
        lines = [*HARDER, *(each.example for each in declared if each.name not in LAST)]
        for line in lines * ROUNDS:
            command = self.bot.commands.find(line)[0]
            is_private = command.where is Where.PRIVATE or command.takes_secret
            await self.put_back()
            await self.measure(line, self.command(line, "mediabot" if is_private else "#lab"))
        for mistake in ["sene ben", "logni ann x", "nosuchthing"] * ROUNDS:
            await self.put_back()
            line = self.network.room("#lab").prefix + mistake
            await self.measure(line, self.hear(f":{source('ann')} PRIVMSG #lab :{line}"))

    async def put_back(self):
        """Undo what the last example did to ann, ben and the channel."""
        bot, room = self.bot, self.network.room("#lab")
        bot.limits = RateLimit(self.loop.clock)
        if not room.registration.auto_join:
            await bot.directory.change(channels.set_field, room.id, "auto_join", True)
        await self.joined()
        await self.command("unban ben")
        for nick in ("ann", "ben"):
            if self.network.state.user(nick) not in room.channel.members:
                self.server.send(f":{source(nick)} JOIN #lab")
            if not bot.directory.account_named(nick):
                level = Level.OWNER if nick == "ann" else Level.USER
                await bot.directory.change(accounts.add, nick, level, bot.now())
        if not self.network.state.user("ann").login:
            self.log_in("ann")

    async def upheavals(self):
        await self.put_back()
        await self.during("hailo_status #chan19", "karmatop")
        await self.during("purge #chan19 confirm", "learn tea = hot")
        await self.during("hailo_reset #lab", "learn tea = hot")
        me, nicks = f":{self.network.state.me.source}", self.crowds["#lab"]
        split = [f":{source(nick)} QUIT :a.test b.test" for nick in nicks[::3]]
        back = [f":{source(nick)} JOIN #lab" for nick in nicks[::3]]
        for name, lines in {
            f"a netsplit of {len(split)}": split,
            "their return": back,
            "the bot's own new nick": [f"{me} NICK mediabot_", ":mediabot_!b@h NICK mediabot"],
            f"a kick from a channel of {len(nicks)}": [":ann!a@h KICK #lab mediabot :Out"],
        }.items():
            await self.measure(name, self.hear(*lines))
            await self.bot.recorder.flush()
        await self.measure("a lost connection", self.hear("ERROR :Closing link"))

    async def during(self, long_job, line):
        job = Task(self.loop, self.measure(long_job, self.command(long_job)))
        await sleep(self.loop, 0.005)
        while not job.done:
            self.bot.limits = RateLimit(self.loop.clock)
            await self.measure(f"{line.split()[0]} during {long_job}", self.command(line))
            await sleep(self.loop, 0.02)

    async def hear(self, *lines):
        self.server.send(*lines)
        await self.until(lambda: not self.server.unread)

    async def measure(self, name, work):
        await sleep(self.loop, 0.003)
        first, began = len(self.stalls), time.perf_counter()
        await work
        taken = (time.perf_counter() - began) * 1000
        await sleep(self.loop, 0.003)
        self.results[name].append((taken, max(cpu for _, cpu in self.stalls[first:])))

    def show(self, title, shown):
        rows = []
        for name, results in self.results.items():
            times, holds = zip(*results, strict=True)
            rows.append((name, max(times), statistics.median(times), max(holds), min(holds)))
        slowest, longest = (sorted(rows, key=lambda row, at=at: -row[at])[:shown] for at in (1, 3))
        heading = f"{title} ({len(rows)}), ms"
        print(f"\n{heading:40}{'worst':>9}{'median':>9}{'hold: worst':>13}{'least':>7}")
        for row in dict.fromkeys(slowest + longest):
            print("{:40.38}{:9.1f}{:9.1f}{:13.1f}{:7.1f}".format(*row))
        self.results.clear()


def paced_joins(size):
    """On the fake clock, since it takes minutes."""
    settings = (
        f"[connection]\nCONN_CHANNELS={','.join(channel_names(size))}\n"
        f"[antiflood]\nSEND_INTERVAL_MS={SEND_INTERVAL_MS.default}"
    )
    with tempfile.TemporaryDirectory() as folder:
        lab, sent = Harness(Path(folder), settings), {}
        while lab.network.outbox.depth:
            if "WHO" in sent and "asked" not in sent:
                sent["asked"] = lab.clock.elapsed
                lab.network.outbox.query("LUSERS")
            lab.advance(1)
            sent |= {line.split()[0]: lab.clock.elapsed for line in lab.take()}
        lab.stop()
    last = ", ".join(f"{verb} {sent.get(verb, 0):.0f} s" for verb in ("JOIN", "WHO"))
    print(f"\nat the default pace, the last of each leaves after: {last}")
    print(f"another query meanwhile waits {sent['LUSERS'] - sent['asked']:.0f} s")


def irc(part, folder, size, shown):
    bench = Bench(folder, size)
    bench.reactor.run(bench.run(part, shown))


def subcommands(folder):
    print()
    (feed := folder / "feed.xml").write_bytes(feeds.feed_of(1000, 1800))
    with contextlib.closing(Server({})) as server, Vendors().serve() as vendors:
        bot = BotProcess(folder, server.port, vendors.settings("openai", "tavily"))
        bot.conf.chmod(0o600)
        began = time.perf_counter()
        bot.start()
        assert server.wait(lambda: server.requested, 30), bot.output
        print(f"run, until its first JOIN: {time.perf_counter() - began:.2f} s")
        bot.stop()
        for words in (["check"], ["user", "list"], ["doctor"], ["feed", feed], ["script", HELLO]):
            subcommand(bot.conf, *words)
        subcommand(bot.conf, "user", "add", "dora", "--password-stdin", stdin=PASSWORD)
        subcommand(bot.conf, "ask", "why is the sky blue?")
        subcommand(bot.conf, "restore", subcommand(bot.conf, "backup"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", nargs="?", choices=SIZES, default="large")
    parser.add_argument("--only", choices=["web", "cli", "joins", "commands", "upheavals"])
    parser.add_argument("--all", action="store_true", help=f"show more than the worst {SHOWN}")
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    size = SIZES[options.size]
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        keep = options.keep or folder
        make = partial(build, size=size, keep=keep)
        history.install(history.kept(keep, options.size, make), folder)
        print(size)
        shown = None if options.all else SHOWN
        parts = {
            "web": partial(console.run, folder),
            "cli": partial(subcommands, folder),
            "joins": partial(paced_joins, size),
            "commands": partial(irc, Bench.commands, folder, size, shown),
            "upheavals": partial(irc, Bench.upheavals, folder, size, shown),
        }
        for part in [options.only] if options.only else parts:
            parts[part]()


if __name__ == "__main__":
    main()
