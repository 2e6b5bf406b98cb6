"""One server, one bot and the people around it: all that a scenario works with."""

import asyncio
import contextlib
import random
import string
import tempfile
from pathlib import Path

from mediabot.testing.harness import PASSWORD
from tests.bench.live.people import Person, now, until
from tests.bench.live.servers import server_named
from tests.bench.peers import BenchError
from tests.bench.peers.bots import NICK
from tests.bench.peers.process import ProcessTree
from tests.support.live import mediabot

CONFIGS = Path(__file__).with_name("configs")
CONNECTING_MAX = 8  # At once. ngircd loses connections when more than ten are waiting.
READY_SECONDS = 150
PROMPT_SECONDS = 3  # A bot that answers within this has finished joining.


class Stage:
    """The same seed gives every bot the same people, words and timing."""

    def __init__(self, bot, port, seed, cleanup):
        self.bot = bot
        self.random = random.Random(seed)
        self.people = []
        self._port = port
        self._cleanup = cleanup

    @property
    def was_disconnected(self):
        return any(person.lines("QUIT", nick=NICK) for person in self.people)

    def word(self):
        """Return a new word that is also a valid nick."""
        return "".join(self.random.choices(string.ascii_lowercase, k=8))

    async def connect_people(self, count):
        people = [Person(len(self.people) + n + 1, self.word()) for n in range(count)]
        self.people += people
        for at in range(0, count, CONNECTING_MAX):
            await asyncio.gather(*(p.connect(self._port) for p in people[at : at + CONNECTING_MAX]))
        return people

    async def start_bot(self, channels, accounts=None):
        """Return the seconds until the bot is in each channel and answers promptly.

        `channels` maps each name to somebody who is there. `accounts` maps the names of
        Mediabot's accounts to their levels.
        """
        home = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="mediabot-")))
        config = self.bot.configure(home, self._port, list(channels))
        for name, level in (accounts or {}).items():
            options = ["--level", level, "--password-stdin", "--conf", config]
            await asyncio.to_thread(mediabot, "user", "add", name, *options, stdin=PASSWORD)
        tree = ProcessTree(self.bot.argv(config), self.bot.cwd(home), home)
        self._cleanup.callback(tree.reap, 0)
        start, people = now(), channels.values()
        if not await until(lambda: all(p.lines("JOIN", nick=NICK) for p in people), READY_SECONDS):
            raise BenchError(f"did not join its channels (stderr: {tree.last_words() or 'empty'})")
        channel, person = list(channels.items())[-1]
        while (left := start + READY_SECONDS - now()) > 0:
            delay = await self.echo(person, channel, f"ready{now():.0f}", min(left, 20))
            if delay is not None and delay < PROMPT_SECONDS:
                return now() - start
        raise BenchError(f"did not answer promptly within {READY_SECONDS} s of its start")

    async def echo(self, person, channel, text, seconds):
        """Give `!echo`, and return the delay of the answer, or None if none came in time."""
        asked, word = now(), text.split()[0]
        person.say(channel, f"!echo {text}")
        found = await until(
            lambda: person.lines("PRIVMSG", "NOTICE", nick=NICK, word=word), seconds
        )
        return found[0].at - asked if found else None


@contextlib.asynccontextmanager
async def open_stage(bot, server_name, seed):
    """Run a server for this bot alone, and stop everything afterwards."""
    with contextlib.ExitStack() as cleanup:
        server = await asyncio.to_thread(cleanup.enter_context, server_named(server_name))
        stage = Stage(bot, server.port, seed, cleanup)
        try:
            yield stage
        finally:
            for person in stage.people:
                person.close()
            # Off the loop, which is timing the answers on other stages.
            await asyncio.to_thread(cleanup.close)
