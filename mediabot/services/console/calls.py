"""A command given through the control socket. Its answers are collected instead of being sent."""

from collections.abc import Hashable, Sequence
from typing import Any

from mediabot.core.commands.calls import PAGED_LINES_MAX, Call
from mediabot.core.commands.registry import Command
from mediabot.core.network.network import Network
from mediabot.core.rooms import Guard
from mediabot.i18n import Text
from mediabot.runtime.errors import Refusal
from mediabot.runtime.tasks import Flow, Future, any_done, sleep
from mediabot.store.accounts import Account, if_still_proven
from mediabot.text import plain

LINE_MAX_BYTES = 450  # About what an IRC line can carry. Commands count on no more.
SERVER_SECONDS = 3  # For the IRC server to take or refuse what a command has sent it.
COMMAND_SECONDS = 25  # A slower command goes on, but its answer is not waited for.
ANSWERS_MAX = 2 * PAGED_LINES_MAX  # Further lines are left out.


def one_line(text: str) -> str:
    """Refuse what nobody could have typed on IRC."""
    if any(mark in text for mark in "\0\r\n"):
        raise Refusal("That must be on one line.")
    if (size := len(text.encode())) > LINE_MAX_BYTES:
        raise Refusal(
            "That is too long: {size} bytes, and the limit is {most}.",
            size=size,
            most=LINE_MAX_BYTES,
        )
    return text.strip()


class SocketCall(Call):
    def __init__(self, network: Network, account: Account) -> None:
        super().__init__(network, None)
        self.nick = account.name
        self.answers: list[str] = []
        self._proven = account
        self._awaited: list[Future[Any]] = []

    @property
    def account(self) -> Account | None:
        now = self.bot.directory.accounts.get(self._proven.id)
        return if_still_proven(now, self._proven.password)

    @property
    def caller_key(self) -> Hashable:
        return "console", self._proven.id

    def notice(
        self, message: Text | str, guard: Guard | None = None, *, private: bool = True
    ) -> None:
        is_vetoed = self.lost_rights() or (guard and guard())
        if len(self.answers) < ANSWERS_MAX and not is_vetoed:
            self.answers.append(plain(self.render_private(message)))

    def page(self, lines: Sequence[Text | str], *, private: bool = False) -> None:
        for line in lines[:PAGED_LINES_MAX]:
            self.notice(line)
        if (left := len(lines) - PAGED_LINES_MAX) > 0:
            self.notice(Text("({count} more left out)", count=left))

    def expect(self, answer: Future[Any]) -> None:
        self._awaited.append(answer)

    async def run(self, command: Command, text: str) -> bool:
        """Hand a command to the dispatcher, and tell whether it was carried out."""
        outcome: Future[bool] = Future()
        is_waiting = False

        async def follow(flow: Flow[None]) -> None:
            try:
                await flow
                outcome.succeed(True)
            finally:
                outcome.succeed(False)

        def handler(*values: Any) -> Flow[None] | None:
            nonlocal is_waiting
            if flow := command.handler(*values):
                is_waiting = True
                return follow(flow)
            outcome.succeed(True)
            return None

        self.bot.dispatcher.invoke(self, command._replace(handler=handler), text)
        if is_waiting:
            alarm = sleep(self.bot.loop, COMMAND_SECONDS)
            await any_done([outcome, alarm])
            alarm.cancel()
            if not outcome.done:
                self.notice(Text("That is taking long, and may still be carried out."))
        patience = sleep(self.bot.loop, SERVER_SECONDS)
        for answer in self._awaited:
            await any_done([answer, patience])
        patience.cancel()
        return outcome.done and outcome.result() and not self.is_refused
