"""A command given through the control socket. Its answers are collected instead of being sent."""

from collections.abc import Hashable, Sequence
from typing import Any

from mediabot.core.commands.calls import PAGED_LINES_MAX, Call
from mediabot.core.commands.registry import Command
from mediabot.core.network.network import Network
from mediabot.core.rooms import Guard
from mediabot.i18n import Text
from mediabot.runtime.errors import Refusal
from mediabot.runtime.tasks import Future, any_done, sleep
from mediabot.store.accounts import Account, if_still_proven
from mediabot.text import plain

LINE_MAX_BYTES = 450  # About what an IRC line can carry. No command expects longer input.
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
    front_end = "console"

    def __init__(self, network: Network, account: Account) -> None:
        super().__init__(network, None)
        self.nick = account.name
        self.answers: list[str] = []
        self._proven = account
        self._unfinished: list[Future[Any]] = []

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

    def expect(self, work: Future[Any]) -> None:
        self._unfinished.append(work)

    async def run(self, command: Command, text: str) -> bool:
        """Hand a command to the dispatcher, and tell whether it was carried out."""
        self.bot.dispatcher.invoke(self, command, text)
        alarm = sleep(self.bot.loop, COMMAND_SECONDS)
        try:
            for work in self._unfinished:  # The list grows as one step leads to another.
                if not work.done:
                    await any_done([work, alarm])
                if not work.done:
                    self.notice(Text("That is taking long, and may still be carried out."))
                    return False
        finally:
            alarm.cancel()
        return not self.has_failed and not any(work.error for work in self._unfinished)
