"""One client of the partyline, from its login to its end.

The client's rights are read again for each line in and each line out. Except for chat, nothing that
the client types reaches anybody else.
"""

import logging
from collections import deque
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

from mediabot.plugin import (
    COMMAND_CHAR,
    LANG,
    LOGIN_SECONDS,
    PAGED_LINES_MAX,
    Account,
    Call,
    Future,
    Guard,
    Level,
    Network,
    RateLimit,
    Refusal,
    Scope,
    Stream,
    Text,
    Unavailable,
    account_queries,
    first_word,
    render,
)

from .terminal import LINE_MAX_BYTES, Terminal

if TYPE_CHECKING:
    from .server import Partyline

log = logging.getLogger("mediabot.partyline")

LOGIN_WAIT_SECONDS = 60
FAILURES_MAX = 5  # On one connection, which is then closed.
WINDOW_SECONDS = 5
LINES_TAKEN_MAX = 10  # Per `WINDOW_SECONDS`. More are dropped, with one warning.
LINES_SENT_MAX = 30  # Per `WINDOW_SECONDS`, or during a login. More close the connection.
HISTORY_MAX = 10


class PartyCall(Call):
    front_end = "partyline"

    def __init__(self, session: "Session", network: Network) -> None:
        super().__init__(network, None)
        self.session = session
        self.nick = session.name

    @property
    def account(self) -> Account | None:
        return self.session.account

    @property
    def caller_key(self) -> Hashable:
        return "partyline", self.nick

    @property
    def prefix(self) -> str:
        return "."

    def notice(
        self, message: Text | str, guard: Guard | None = None, *, private: bool = True
    ) -> None:
        if self.account and not self.lost_rights() and not (guard and guard()):
            self.session.tell(self.render(message))

    def page(self, lines: Sequence[Text | str], *, private: bool = False) -> None:
        """A terminal has no pacing, so a page is long."""
        for line in lines[:PAGED_LINES_MAX]:
            self.notice(line)
        if (left := len(lines) - PAGED_LINES_MAX) > 0:
            self.notice(Text("({count} more left out)", count=left))


class Session:
    def __init__(self, party: "Partyline", stream: Stream) -> None:
        self.party = party
        self.bot = party.bot
        self.name = ""  # Empty until the login.
        self.network_name = ""
        self.log_level: int | None = None  # The lowest level that its live log shows. None is off.
        self.since = self.bot.loop.clock.monotonic()
        self.history: deque[str] = deque(maxlen=HISTORY_MAX)
        self.tasks: set[Future[Any]] = set()  # Of its commands that are still at work.
        self.scope = Scope(self.bot.loop, "partyline")
        self.terminal = Terminal(stream, self._hear, self._closed)
        self._proven: Account | None = None
        self._password_mark = 0
        self._asked_name = ""
        self._failures = 0
        self._checking = False
        self._typed_ahead: deque[str] = deque()
        self._limits = RateLimit(self.bot.loop.clock)
        self._deadline = self.scope.later(LOGIN_WAIT_SECONDS, self._time_out)

    @property
    def account(self) -> Account | None:
        """The account, while it has the password that was proven and the level that is needed."""
        if self._proven is None or self.terminal.closed:
            return None
        now = self.bot.directory.accounts.get(self._proven.id)
        now = account_queries.if_still_proven(now, self._proven.password)
        return now if now and now.level >= Level.MASTER else None

    @property
    def network(self) -> Network:
        networks = self.bot.networks
        return networks.get(self.network_name) or next(iter(networks.values()))

    def tell(self, message: Text | str) -> None:
        chosen = self.bot.directory.snapshot.language_of(self._proven)
        self.terminal.write(render(message, chosen or self.bot.config[LANG]))

    def end(self, message: Text) -> None:
        self.tell(message)
        self.terminal.close()

    def ask_name(self) -> None:
        self.terminal.ask(render(Text("Account: "), self.bot.config[LANG]))

    def drop_if_revoked(self) -> None:
        if self.name and not self.account:
            self.end(Text("Your level or password has changed. Goodbye."))

    def _time_out(self) -> None:
        self.end(Text("Time is up. Goodbye."))

    def _closed(self) -> None:
        self.scope.close()
        self.party.leave(self)

    def _hear(self, line: str | None) -> None:
        take, most = self._limits.take, LINE_MAX_BYTES
        if not take("sent", LINES_SENT_MAX, WINDOW_SECONDS) or (
            len(self._typed_ahead) >= LINES_SENT_MAX
        ):
            self.end(Text("Too many lines. Goodbye."))
        elif not take("taken", LINES_TAKEN_MAX, WINDOW_SECONDS):
            if take("warned", 1, WINDOW_SECONDS):
                self.tell(Text("Too fast: lines are dropped."))
        elif line is None:
            self.tell(Text("That line is over {most} bytes.", most=most))
        elif self._checking:
            self._typed_ahead.append(line)
        else:
            self._take(line)

    def _take(self, line: str) -> None:
        self.drop_if_revoked()
        if self.terminal.closed:
            return
        if not self.name:
            self._take_credentials(line)
        elif line.startswith(".") and line[1:2].isalnum():
            self.party.run(PartyCall(self, self.network), line[1:])
        elif self._may_be_private(line):
            self.tell(
                Text(
                    "Not shown to the others: it looks like a command or a password. Commands "
                    "start with a dot."
                )
            )
        elif line:
            self.party.announce(f"<{self.name}> {line}", but=self)

    def _may_be_private(self, line: str) -> bool:
        bare = line.lstrip(f"./ {self.bot.config[COMMAND_CHAR]}")
        if bare != line and bare[:1].isalnum() and not line.startswith(".."):
            return True
        command, rest = self.bot.commands.find(bare)
        is_secret = command is not None and command.takes_secret and bool(rest)
        return is_secret or self._password_mark in map(hash, [line, *line.split()])

    def _take_credentials(self, line: str) -> None:
        word, rest = first_word(line)
        if self._asked_name:
            name, password, self._asked_name = self._asked_name, line, ""
        elif word.lower() in {"login", ".login"} and first_word(rest)[1]:
            name, password = first_word(rest)
        elif word.lower() == ".quit":
            self.terminal.close()
            return
        else:
            self._asked_name = rest if word.lower() in {"login", ".login"} and rest else line
            if line:
                prompt = render(Text("Password: "), self.bot.config[LANG])
                self.terminal.ask(prompt, hidden=True)
            else:
                self.ask_name()
            return
        self._checking = True
        self.scope.spawn(self._log_in(name, password))

    async def _log_in(self, name: str, password: str) -> None:
        try:
            account = await self.party.authenticate(name, password, self.terminal.peer)
        except Refusal as refusal:
            self._refuse(refusal.text)
        except Unavailable as error:
            log.warning("cannot check a password: %s", error)
            self._refuse(Text("I cannot check that now."))
        else:
            self._proven, self.name = account, account.name
            # Python's keyed hash: enough to notice the password if it is typed again as chat.
            self._password_mark = hash(password)
            self._deadline.cancel()
            self.scope.later(LOGIN_SECONDS, self._time_out)
            self.party.enter(self)
        self._checking = False
        while self._typed_ahead and not self._checking:
            self._take(self._typed_ahead.popleft())

    def _refuse(self, reason: Text) -> None:
        self._typed_ahead.clear()  # Lines typed ahead were commands, not more login attempts.
        self._failures += 1
        self.tell(reason)
        if self._failures >= FAILURES_MAX:
            self.terminal.close()
        else:
            self.ask_name()
