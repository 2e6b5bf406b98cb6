"""One live bot connected to one server, and the ways to wait for it."""

import contextlib
import itertools
import re
import time
from collections.abc import Iterator
from pathlib import Path

from tests.bench.peers import BenchError
from tests.bench.peers.bots import Bot
from tests.bench.peers.process import ProcessTree
from tests.bench.peers.server import Server
from tests.bench.peers.traffic import LOBBY, PROBER, source, wire
from tests.support.certificates import Certificates

COMMAND_PREFIX = f"{source(PROBER)} PRIVMSG {LOBBY} :"
_NOT_SEEN = re.compile(r"(n't|not|never) (seen|know|remember)|no record", re.IGNORECASE)


class Driver:
    """Talks to a bot the way a user in its channel would."""

    def __init__(self, server: Server, tree: ProcessTree, timeout: float) -> None:
        self.server = server
        self.tree = tree
        self.timeout = timeout
        self._serial = itertools.count()

    def token(self) -> str:
        """Return a word, also a valid nick, that the bot has not met before."""
        return f"tok{next(self._serial)}x"

    def answer(self, word: str, seconds: float) -> tuple[float, str] | None:
        """Wait for the bot to say a word, and return when and in what line it did."""
        said = self.server.said
        if self.server.wait(lambda: any(word in text for _, text in said), seconds):
            return next(entry for entry in said if word in entry[1])
        return None

    def ask(self, command: str, word: str, seconds: float | None = None) -> tuple[float, str]:
        """Give a command whose answer must contain a word."""
        self.server.said.clear()
        self.server.send(wire([f"{COMMAND_PREFIX}!{command} {word}"]))
        seconds = seconds or self.timeout
        answer = self.answer(word, seconds)
        if answer is None:
            raise BenchError(f"no answer to !{command} in {seconds:g} s")
        return answer

    def echo(self) -> float:
        """Give `!echo`, and return when the answer came."""
        return self.ask("echo", self.token())[0]

    def seen(self, nick: str) -> float:
        """Give `!seen` until the bot admits to knowing the nick, and return when it did."""
        for _ in range(40):
            arrived, text = self.ask("seen", nick)
            if not _NOT_SEEN.search(text):
                return arrived
            self.server.pause(0.05)
        raise BenchError(f"!seen keeps answering {text!r}")

    def catch_up(self) -> float:
        """Return when the bot had read everything, replies to its own queries included."""
        server = self.server
        deadline = time.perf_counter() + self.timeout
        while time.perf_counter() < deadline:
            server.queries = 0
            arrived = self.echo()
            if not server.wait(lambda: server.queries, 0.2):
                return arrived
        raise BenchError(f"still sending queries after {self.timeout:g} s")

    def settle(self) -> float:
        """Wait up to 5 s for background work to end, and return the CPU time used so far."""
        used = self.tree.cpu_seconds()
        for _ in range(25):
            self.server.pause(0.2)
            before, used = used, self.tree.cpu_seconds()
            if used - before < 0.005:
                break
        return used


@contextlib.contextmanager
def launch(bot: Bot, server: Server, home: Path, timeout: float) -> Iterator[Driver]:
    """Start a bot, yield once it has asked to join every channel, and stop it afterwards."""
    with contextlib.closing(server):
        if bot.uses_tls:
            server.context = Certificates(home).server_context()
        config = bot.configure(home, server.port, list(server.members))
        tree = ProcessTree(bot.argv(config), bot.cwd(home), home)

        def joined() -> bool:
            return server.requested >= server.members.keys()

        try:
            server.wait(lambda: joined() or tree.exited(), timeout)
            if not joined():
                raise BenchError("did not join its channels")
            yield Driver(server, tree, timeout)
        except BenchError as error:
            time.sleep(0.2)  # Let a crashing bot finish its traceback.
            raise BenchError(f"{error} (stderr: {tree.last_words() or 'empty'})") from error
        finally:
            tree.terminate()
            server.close()
            tree.reap(grace=3)
