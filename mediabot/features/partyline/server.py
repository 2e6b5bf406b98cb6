"""The partyline's port, and the operators on it.

A client that reads too slowly is disconnected by its stream, and one that never logs in by
its session, so neither can hold the loop or grow the bot's memory.
"""

import logging
from collections.abc import Callable

from mediabot.plugin import (
    Account,
    Bot,
    Level,
    Origin,
    RateLimit,
    Refusal,
    Registry,
    Stream,
    Subscription,
    Text,
    __version__,
    events,
    first_word,
)
from mediabot.services.listening import Port, PortSettings

from . import commands, settings
from .console import Console
from .session import PartyCall, Session

log = logging.getLogger("mediabot.partyline")

STRANGERS_MAX = 16  # Clients not yet logged in. A newcomer pushes out the oldest.
OPERATORS_MAX = 32  # More are refused.
CONNECTIONS_PER_ADDRESS = (30, 10)  # At most 30 in 10 seconds. More are closed at once.
FAILURES_PER_ADDRESS = (15, 600)

_PORT_SETTINGS = PortSettings(
    settings.PARTYLINE_BIND,
    settings.PARTYLINE_PORT,
    settings.PARTYLINE_CERT_FILE,
    settings.PARTYLINE_KEY_FILE,
)


class Partyline:
    def __init__(self, bot: Bot) -> None:
        self.bot = bot
        self.sessions: list[Session] = []
        self.commands = Registry()  # Those that make sense only here. They are looked up first.
        self.commands.replace(commands.feature.commands)
        self.console = Console(self)
        self._port = Port(bot, bot.scope("partyline"), _PORT_SETTINGS, self._accept, log)
        self._limits = RateLimit(bot.loop.clock)
        self._on(events.Reloaded, self._follow_settings)
        self._on(events.DirectoryChanged, self._drop_revoked)
        self._on(events.Stopping, self._shut)
        self._follow_settings()

    @property
    def operators(self) -> list[Session]:
        return [session for session in self.sessions if session.account]

    def announce(self, message: Text | str, *, but: Session) -> None:
        for session in self.operators:
            if session is not but:
                session.tell(message)

    async def authenticate(self, name: str, password: str, address: str) -> Account:
        key = ("failures", address)
        if not self._limits.take(key, *FAILURES_PER_ADDRESS):
            raise Refusal("Too many attempts. Try again in ten minutes.")
        account = await self.bot.logins.authenticate(name, password, Origin("partyline", address))
        if account.level < Level.MASTER:
            log.warning("%s, from %s, lacks the level to log in", account.name, address)
            raise Refusal("The partyline needs Master.")
        self._limits.give_back(key)
        if len(self.operators) >= OPERATORS_MAX:
            raise Refusal("The partyline is full.")
        return account

    def enter(self, session: Session) -> None:
        name, peer = session.name, session.terminal.peer
        log.info("%s logged in from %s", name, peer)
        self.bot.dispatcher.audit(PartyCall(session, session.network), "partyline", peer)
        session.tell(Text("Welcome, {name}. Try .help; a line with no dot is chat.", name=name))
        self.announce(Text("*** {name} has joined.", name=name), but=session)

    def leave(self, session: Session) -> None:
        self.sessions.remove(session)
        self.console.follow_readers()
        if name := session.name:
            log.info("%s left", name)
            self.announce(Text("*** {name} has left.", name=name), but=session)

    def run(self, call: PartyCall, line: str) -> None:
        bot, session = self.bot, call.session
        command, rest = self.commands.find(line)
        if command is None:
            command, rest = bot.commands.find(line)
        if command is None:
            bot.dispatcher.run(call, line)  # The dispatcher suggests similar commands.
            return
        session.history.append(first_word(line)[0] if command.takes_secret else line)
        tasks = bot.scope(command.feature).tasks
        earlier = set(tasks)
        bot.dispatcher.invoke(call, command, rest)
        session.tasks = {task for task in session.tasks if not task.done} | (tasks - earlier)

    def _on(self, topic: type, callback: Callable[[], None]) -> None:
        self.bot.bus.add(Subscription(topic, lambda _: callback(), self.bot.scope("partyline")))

    def _follow_settings(self) -> None:
        self._port.follow_settings()
        if not self.bot.config[settings.PARTYLINE_PORT]:
            self._shut()

    def _shut(self) -> None:
        self._port.close()
        for session in list(self.sessions):
            session.end(Text("The partyline is closing."))

    def _drop_revoked(self) -> None:
        for session in list(self.sessions):
            session.drop_if_revoked()

    def _accept(self, stream: Stream) -> None:
        if not self._limits.take(("connections", stream.peer), *CONNECTIONS_PER_ADDRESS):
            stream.close()
            return
        strangers = [session for session in self.sessions if not session.name]
        if len(strangers) >= STRANGERS_MAX:
            strangers[0].terminal.close()
        self.sessions.append(session := Session(self, stream))
        session.tell(f"Mediabot {__version__} partyline")
        session.ask_name()
