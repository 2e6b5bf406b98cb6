"""The whole bot, with real SQLite, on a fake clock and a fake network."""

from collections.abc import Awaitable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeVar, cast

from mediabot import app, built_in
from mediabot.config import ini
from mediabot.core.accounts import passwords
from mediabot.core.bot import Bot
from mediabot.core.network.network import Network
from mediabot.core.rooms import Room
from mediabot.irc.message import Message
from mediabot.runtime.tasks import Task
from mediabot.services.plugins.manager import Plugins
from mediabot.store import accounts, channels
from mediabot.store.accounts import Account, Level
from mediabot.testing.fake_server import FakeServer, source
from mediabot.testing.fakes import FakeHttp, FakeLoop, FakeProcesses, FakeSockets, fake_world

T = TypeVar("T")

PASSWORD = "correct-horse"
BASE_SETTINGS = """
[main]
DATA_DIR=data
[connection]
CONN_SERVER=irc.test
CONN_CHANNELS=#lab,#other
[antiflood]
SEND_INTERVAL_MS=0
NICKFLOOD_MAX_COMMANDS=0
CHANFLOOD_MAX_COMMANDS=0
[backup]
KEEP_DAILY=0
"""


def settings_text(changes: str, base: str = BASE_SETTINGS) -> str:
    """Add the base settings that `changes` does not give itself."""
    given = {(block.name, entry.key) for block in ini.parse(changes)[0] for entry in block.entries}
    kept = [
        f"[{block.name}]\n{entry.key}={entry.value}"
        for block in ini.parse(base)[0]
        for entry in block.entries
        if (block.name, entry.key) not in given
    ]
    return "\n".join([changes, *kept, ""])


class Harness:
    """The bot is `mediabot`, an operator in #lab (with ann and ben) and #other (with olga).

    With `plugin`, the path of a plugin's file or folder, it must load that plugin to start.
    """

    def __init__(
        self,
        folder: Path,
        settings: str = "",
        *,
        plugin: Path | str | None = None,
        start: bool = True,
        seed: int = 1,
        reorder: int | str | None = None,
        **server_options: Any,
    ) -> None:
        self.conf = folder / "mediabot.conf"
        self._plugin = Path(plugin).absolute() if plugin else None
        self._configure(settings)
        self.world = fake_world(seed=seed, reorder=reorder)
        self.loop = cast(FakeLoop, self.world.loop)
        self.clock = self.loop.clock
        self.http = cast(FakeHttp, self.world.http)
        self.processes = cast(FakeProcesses, self.world.processes)
        self.sockets = cast(FakeSockets, self.world.sockets)
        self.server = FakeServer(self.loop, **server_options)
        self.server.members = {"#lab": ["ann", "ben"], "#other": ["olga"]}
        self.sockets.on_connect = self.server.accept
        self.hears_of_changes = True  # False stands for a kernel that cannot watch a folder.
        self.bot: Bot = cast(Bot, None)  # Until `start`.
        if start:
            self.start()

    def _configure(self, settings: str) -> None:
        base = BASE_SETTINGS
        if path := self._plugin:
            base += f"[plugins]\nAUTOLOAD=1\nENABLED={path.stem}\nPLUGIN_DIR={path.parent}\n"
        self.conf.write_text(settings_text(settings, base))

    def write_plugins(self, files: Mapping[str, str]) -> None:
        """Write texts into `plugins/`, each under its path there: `{"tea/__init__.py": text}`."""
        for name, text in files.items():
            path = self.conf.parent / "plugins" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")

    def start(self) -> Self:
        load = partial(built_in.load_config, str(self.conf), {})
        self.bot = app.build_bot(self.world, load(), load)
        self.life = Task(self.loop, self.bot.run(hears_of_changes=self.hears_of_changes))
        self.loop.settle()
        self.startup = self.take()
        if self._plugin and (fault := self.bot.service(Plugins).faults.get(self._plugin.stem)):
            self.stop()
            raise AssertionError(f"{self._plugin.stem} is not loaded: {fault}")
        return self

    def stop(self) -> None:
        if self.bot and not self.life.done:
            self.bot.stop("Bye")
            self.loop.settle()
            self.advance(0 if self.life.done else 5)
            assert self.life.done
            self.life.result()

    def restart(self, down_seconds: float = 0) -> Self:
        self.stop()
        self.clock.elapsed += down_seconds
        self.take()
        return self.start()

    def reload(self, settings: str) -> None:
        self._configure(settings)
        try:
            self.bot.reload()
        finally:
            self.loop.settle()

    @property
    def network(self) -> Network:
        return next(iter(self.bot.networks.values()))

    def room(self, name: str = "#lab") -> Room:
        return cast(Room, self.network.room(name))  # None for a channel that is not registered.

    def advance(self, seconds: float) -> None:
        self._report_changes()
        self.loop.advance(seconds)

    def jump(self, seconds: float) -> None:
        """Let a long time pass in one step: each waiting timer fires once."""
        self._report_changes()
        self.clock.elapsed += seconds
        self.loop.settle()

    def _report_changes(self) -> None:
        """Stand in for the kernel's watch on the data folder, which a test may have changed."""
        if self.hears_of_changes and self.bot and self.bot.running:
            self.bot.look_at_database_soon()

    def finish(self, awaitable: Awaitable[T], seconds: float = 0) -> T:
        return self.loop.finish(awaitable, seconds)

    def query(self, sql: str, *parameters: object) -> list[Any]:
        self.finish(self.bot.recorder.flush())
        return self.finish(self.bot.db.read(lambda db: db.execute(sql, parameters).fetchall()))

    def hear(self, *lines: str | bytes) -> None:
        """Take raw lines from the server."""
        self.server.send(*lines)
        self.loop.settle()

    def take(self) -> list[str]:
        """Return the raw lines sent since the last look."""
        lines, self.server.received = self.server.received, []
        return lines

    def said(self, target: str | None = None) -> list[str]:
        """Return the texts of the messages and notices since the last look."""
        return [
            message.params[1]
            for message in map(Message, self.take())
            if message.verb in {"PRIVMSG", "NOTICE"} and target in {None, message.params[0]}
        ]

    def type(self, nick: str, text: str, to: str = "#lab") -> None:
        self.hear(f":{source(nick)} PRIVMSG {to} :{text}")

    def tell(self, nick: str, text: str, to: str = "#lab") -> list[str]:
        """Say something, and return what the bot says at once, to anyone."""
        self.take()
        self.type(nick, text, to)
        return self.said()

    def whisper(self, nick: str, text: str) -> list[str]:
        return self.tell(nick, text, self.server.nick)

    def join(self, nick: str, channel: str = "#lab") -> None:
        self.hear(f":{source(nick)} JOIN {channel}")

    def login(
        self,
        nick: str,
        level: Level = Level.USER,
        channel_level: int | None = None,
        channel: str = "#lab",
    ) -> Account:
        """Put somebody in a channel, logged in to the account of that name, made if need be."""
        directory = self.bot.directory
        while not (account := directory.account_named(nick)):
            hashed = passwords.hash_password(PASSWORD)
            self.finish(directory.change(accounts.add, nick, level, self.bot.now(), hashed))
        if channel_level is not None:
            room_id = self.room(channel).id
            self.finish(directory.change(channels.grant, room_id, account.id, channel_level))
        user = self.network.state.user(nick)
        if user is None or self.room(channel).channel not in user.channels:
            self.join(nick, channel)
        self.bot.logins.begin(
            self.network, self.network.state.users[self.network.fold(nick)], account
        )
        self.loop.settle()
        return account

    def chanset(self, *flags: str, channel: str = "#lab") -> None:
        changes = {self.bot.chansets[flag[1:].lower()].name: flag[0] == "+" for flag in flags}
        self.finish(self.bot.directory.change(channels.set_flags, self.room(channel).id, changes))
