"""The bot on its real loop, threads and SQLite, with IRC and HTTP faked in this process."""

import gc
import time
from functools import partial

from mediabot import app, built_in
from mediabot.adapters.sockets import READ_BYTES
from mediabot.adapters.system import real_world
from mediabot.cli import YOUNG_OBJECTS_BEFORE_COLLECTION
from mediabot.runtime.tasks import Task, any_done, sleep
from mediabot.testing.fake_server import FakeServer, source
from mediabot.testing.fakes import FakeHttp, FakeSockets
from mediabot.testing.harness import settings_text

TICK_SECONDS = 0.001


class Server(FakeServer):
    """Hands over as much at each turn as one read of a socket would."""

    def __init__(self, loop):
        super().__init__(loop)
        self.unread = bytearray()
        self.names = {}  # By channel: the lines that list its members, ready to send.

    def populate(self, channel, nicks):
        rows = (" ".join(map(source, nicks[at : at + 10])) for at in range(0, len(nicks), 10))
        self.names[channel] = [f":irc.test 353 mediabot = {channel} :{x}".encode() for x in rows]

    def send(self, *lines):
        was_idle = not self.unread
        encoded = (line if isinstance(line, bytes) else line.encode() for line in lines)
        self.unread += b"\r\n".join([*encoded, b""])
        if was_idle:
            self._hand_over()

    def _hand_over(self):
        data = bytes(self.unread[:READ_BYTES])
        del self.unread[:READ_BYTES]
        if self.unread:
            self._loop.call_soon(self._hand_over)
        self.stream.feed(data)

    def _answer(self, message, line):
        if message.verb == "LUSERS":
            return [
                f":irc.test 251 {self.nick} :There are 9 users and 1 invisible on 2 servers",
                f":irc.test 266 {self.nick} 10 12 :Current global users 10, max 12",
            ]
        return super()._answer(message, line)

    def _admit(self, me, name):
        *first, end = super()._admit(me, name)
        return [*first, *self.names.get(name, ()), end]


class Rig:
    """The first network's server is `server`. Its user ann is logged in to the account ann."""

    def __init__(self, folder, settings, date, answer_http):
        self.reactor, world = real_world()
        self.loop, offset = world.loop, date - time.time()
        self.loop.clock.time = lambda: time.time() + offset
        self.world = world._replace(sockets=FakeSockets(), http=FakeHttp(self.loop))
        self.server = Server(self.loop)
        self.server.members = {"#lab": ["ann", "ben"]}
        self.world.sockets.on_connect, self.world.http.answer = self._accept, answer_http
        self._load = partial(
            built_in.parse_config, settings_text(settings), str(folder / "bot.conf"), {}
        )
        self.stalls = []  # Of each turn of the loop: milliseconds on the clock, and of its own CPU.

    async def start(self):
        self.bot = app.build_bot(self.world, self._load(), self._load)
        gc.freeze()
        gc.set_threshold(YOUNG_OBJECTS_BEFORE_COLLECTION)
        self.life = Task(self.loop, self.bot.run())
        self._watch(time.perf_counter(), time.thread_time())
        await self.until(lambda: self.bot.networks)
        self.network = next(iter(self.bot.networks.values()))
        await self.joined()
        self.log_in("ann")

    async def stop(self):
        self.bot.stop("Done")
        await self.life

    async def until(self, done):
        while not done():
            await sleep(self.loop, TICK_SECONDS)

    async def joined(self):
        await self.until(lambda: len(self.network.state.channels) >= len(self.network.rooms) > 0)
        await sleep(self.loop, TICK_SECONDS)
        await self.until(lambda: not self.server.unread)

    def log_in(self, nick):
        account = self.bot.directory.account_named(nick)
        self.bot.logins.begin(self.network, self.network.state.user(nick), account)

    async def command(self, line, to="#lab"):
        """Have ann give a command. Return once it has finished, with what the bot has sent."""
        scope = self.bot.scope(self.bot.commands.find(line)[0].feature)
        before, run = set(scope.tasks), self.bot.commands_run.total()
        room = self.network.room(to)
        self.server.received.clear()
        self.server.send(f":{source('ann')} PRIVMSG {to} :{room.prefix if room else ''}{line}")
        assert self.bot.commands_run.total() > run, f"the bot did not run: {line}"
        for task in scope.tasks - before:
            await any_done([task])
        return "".join(self.server.received)

    def _accept(self, stream):
        is_first = stream.endpoint.host == "irc.test"
        (self.server if is_first else Server(self.loop)).accept(stream)

    def _watch(self, wall, cpu):
        now = time.perf_counter(), time.thread_time()
        self.stalls.append(((now[0] - wall - TICK_SECONDS) * 1000, (now[1] - cpu) * 1000))
        self.loop.call_later(0 if self.server.unread else TICK_SECONDS, partial(self._watch, *now))
