"""The mode changes, kicks, topics and invitations that wait for one channel.

A queue has one line in the outbox at a time, and requests made meanwhile share the next line. Modes
go first, so that a ban is set before its kick. Each request's plan is called again just before its
line is sent, and the line is rebuilt if a plan has changed.
"""

from collections.abc import Callable, Hashable
from functools import partial
from typing import NamedTuple

from mediabot.core.rooms import Visit
from mediabot.irc.isupport import ModeChange
from mediabot.irc.modes import format_modes
from mediabot.irc.state import User
from mediabot.runtime.tasks import Future, Scope

WAITING_MAX = 4000  # Requests in one queue. A further one is dropped as `queue_full`.
ARGUMENTS_MAX_BYTES = 300  # Leaves room for the bot's mask and the channel's name in the line.


class Kick(NamedTuple):
    user: User
    nick: str
    reason: str


class Topic(NamedTuple):
    text: str


class Invite(NamedTuple):
    nick: str


Operation = ModeChange | Kick | Topic | Invite
Plan = Callable[[], Operation | str]  # What to send now, or else the reason to send nothing.


class Answer(NamedTuple):
    """The server's answer to a request. If the server said nothing, every field has its default."""

    accepted: bool = False
    entry: str = ""  # A mode's argument as the server showed it, which it may have rewritten.
    refusal: str = ""  # In the server's words.


class Request:
    """One queued operation.

    `sent` gives None once the line has left, or else the reason why not. `answer` comes after.
    """

    __slots__ = ("answer", "likely_refusal", "plan", "sent")

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.sent: Future[str | None] = Future()
        self.answer: Future[Answer] = Future()
        self.likely_refusal = ""  # An error reply that did not say which request it was about.

    def drop(self, reason: str) -> None:
        self.sent.succeed(reason)
        self.answer.succeed(Answer())


Batch = dict[Hashable, Operation]


class ChannelQueue:
    """`repeats` may absorb a duplicate of a request just sent. `leaving` gets each line sent."""

    def __init__(
        self,
        visit: Visit,
        scope: Scope,
        repeats: Callable[[Request, Operation], bool],
        leaving: Callable[[dict[Request, Operation]], None],
        *,
        automatic: bool,
    ) -> None:
        self.waiting: dict[Hashable, Request] = {}
        self._visit = visit
        self._room = visit.room
        self._scope = scope
        self._repeats = repeats
        self._leaving = leaving
        self._automatic = automatic
        self._busy = False

    def add(self, key: Hashable, request: Request) -> None:
        if len(self.waiting) >= WAITING_MAX:
            request.drop("queue_full")
            return
        self.waiting[key] = request
        if not self._busy:
            self._busy = True
            self._scope.later(0, self._send_next)

    def _send_next(self) -> None:
        batch = self._next_batch()
        self._busy = bool(batch)
        if batch:
            taken: list[Request] = []
            self._room.network.outbox.send(
                *self._words(list(batch.values())),
                guard=partial(self._take, batch, taken),
                done=partial(self._line_done, batch, taken),
                automatic=self._automatic,
            )

    def _take(self, batch: Batch, taken: list[Request]) -> str | None:
        if self._next_batch() != batch:
            return "changed"
        line = {self.waiting.pop(key): operation for key, operation in batch.items()}
        taken += line
        self._leaving(line)
        return None

    def _line_done(self, batch: Batch, taken: list[Request], dropped: str | None) -> None:
        if dropped not in {None, "changed"}:
            taken += [self.waiting.pop(key) for key in batch if key in self.waiting]
        for request in taken:
            if dropped:
                request.drop(dropped)
            request.sent.succeed(None)
        if dropped in {None, "changed"}:
            self._send_next()
        else:  # Go through the loop, or a full outbox would cause one recursion for each line.
            self._scope.later(0, self._send_next)

    def _next_batch(self) -> Batch:
        """Choose what the next line carries, and drop the requests that want nothing now."""
        batch: Batch = {}
        veto = self._visit.veto()
        for key in sorted(self.waiting, key=lambda key: isinstance(key, User)):  # Kicks last.
            # A callback has taken it out of this queue.
            if (request := self.waiting.get(key)) is None:
                continue
            operation = veto or request.plan()
            if isinstance(operation, str):
                self.waiting.pop(key).drop(operation)
            elif self._repeats(request, operation):
                del self.waiting[key]
            elif not batch or self._share_a_line([*batch.values(), operation]):
                batch[key] = operation
            else:
                break
        return batch

    def _share_a_line(self, operations: list[Operation]) -> bool:
        isupport = self._room.network.state.isupport
        modes = [each for each in operations if isinstance(each, ModeChange)]
        kicks = [each for each in operations if isinstance(each, Kick)]
        if len(modes) == len(operations):
            size = sum(len(each.argument.encode()) + 3 for each in modes)
            fits = sum(bool(each.argument) for each in modes) <= isupport.modes_per_line
            settings = [each.letter for each in modes if each.letter in isupport.setting_modes]
            # Given one setting twice in a line, some servers apply only one of the two.
            fits &= len(set(settings)) == len(settings)
        elif len(kicks) == len(operations) and len({each.reason for each in kicks}) == 1:
            size = len("".join([kicks[0].reason, *(f"{each.nick}," for each in kicks)]).encode())
            fits = len(kicks) <= isupport.kicks_per_line
        else:
            return False
        return fits and size <= ARGUMENTS_MAX_BYTES

    def _words(self, operations: list[Operation]) -> list[str]:
        name = self._room.name
        match operations[0]:
            case Kick(reason=reason):
                nicks = (each.nick for each in operations if isinstance(each, Kick))
                return ["KICK", name, ",".join(nicks), reason]
            case Topic(text):
                return ["TOPIC", name, text]
            case Invite(nick):
                return ["INVITE", nick, name]
        modes = (each for each in operations if isinstance(each, ModeChange))
        return ["MODE", name, *format_modes(modes)]
