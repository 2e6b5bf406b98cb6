"""IRC clients that play people. Each has a host of its own, and notes when each line came."""

import asyncio
import contextlib
import time
from typing import NamedTuple

from mediabot.irc.message import Message, split_source
from tests.bench.peers import BenchError
from tests.bench.peers.server import HOST

now = time.monotonic


class Line(NamedTuple):
    at: float
    nick: str
    verb: str
    params: list[str]


async def until(condition, seconds):
    """Return the condition's first true value, or its last one when time is up."""
    deadline = now() + seconds
    while not (value := condition()) and now() < deadline:
        await asyncio.sleep(0.2)
    return value


class Person:
    def __init__(self, number, nick):
        self.nick = nick
        # The first 250 share no /16, so a ban on a range hits only one.
        self.host = f"127.{number % 250}.{number // 250}.1"
        self.heard = []
        self._writer = self._reading = None

    async def connect(self, port):
        reader, self._writer = await asyncio.open_connection(HOST, port, local_addr=(self.host, 0))
        self._reading = asyncio.create_task(self._read(reader))
        self.send(f"NICK {self.nick}")
        self.send(f"USER {self.nick} 0 * :{self.nick}")
        if not await until(lambda: self.lines("001"), 30):
            raise BenchError(f"{self.nick} could not connect")

    def close(self):
        if self._writer:
            self._writer.close()

    def send(self, line):
        if not self._writer.is_closing():
            self._writer.write(f"{line}\r\n".encode())

    def say(self, target, text):
        self.send(f"PRIVMSG {target} :{text}")

    async def join(self, channel):
        """Return whether the server let this person in."""
        self.send(f"JOIN {channel}")
        return bool(await until(lambda: self.lines("JOIN", nick=self.nick, word=channel), 15))

    def is_in(self, channel):
        """Tell whether this person's last join came after their last kick."""
        joins = self.lines("JOIN", nick=self.nick, word=channel)
        kicks = self.lines("KICK", word=f"{channel} {self.nick}")
        return max((x.at for x in joins), default=0) >= max((x.at for x in kicks), default=1)

    def lines(self, *verbs, nick=None, word=""):
        """Return what was heard with one of these verbs, from a nick, holding a word."""
        found = (line for line in self.heard if line.verb in verbs and nick in {None, line.nick})
        return [line for line in found if word in " ".join(line.params)]

    async def _read(self, reader):
        with contextlib.suppress(OSError):
            async for raw in reader:
                message = Message(raw.decode(errors="replace").rstrip("\r\n"))
                nick = split_source(message.source)[0]
                self.heard.append(Line(now(), nick, message.verb, message.params))
                if message.verb == "PING":
                    self.send(f"PONG :{message.params[-1]}")
