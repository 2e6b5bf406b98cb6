"""Pairs the server's echoes and refusals with the requests that have left for one channel."""

from collections.abc import Hashable, Iterable, Sequence
from functools import partial

from mediabot.irc.isupport import ISupport, ModeChange
from mediabot.irc.modes import rewritten_forms
from mediabot.runtime.limits import Recent
from mediabot.runtime.tasks import Scope
from mediabot.services.channel_queue import Answer, Invite, Kick, Operation, Request

ANSWER_SECONDS = 10  # After so long, a request counts as ignored, and may be sent again.
LEAST_LIKENESS = 0.5  # How similar, from 0 to 1, an echoed list entry must be to the one sent.
REMEMBERED_MAX = 2000  # Unanswered requests. The oldest is forgotten.


class Unanswered:
    """The requests that were sent and have had no answer.

    A request stays after its timeout, so that its late echo is not matched to another request.
    """

    def __init__(self, isupport: ISupport, scope: Scope) -> None:
        self._isupport = isupport
        self._scope = scope
        self._sent: Recent[Hashable, tuple[Request, Operation]] = Recent(REMEMBERED_MAX)

    def add(self, line: dict[Request, Operation]) -> None:
        for request, operation in line.items():
            if isinstance(operation, ModeChange):
                self._sent.pop(self._key(operation._replace(adding=not operation.adding)), None)
            self._sent[self._key(operation)] = request, operation
        self._scope.later(ANSWER_SECONDS, partial(self._give_up, line))

    def holds(self, operation: Operation) -> bool:
        """Tell whether an operation was sent, however long ago, and is still unanswered."""
        return self._key(operation) in self._sent

    def find(self, operation: Operation) -> Request | None:
        """Return the request for the same operation, if it still awaits an answer."""
        request, _ = self._sent.get(self._key(operation), (None, None))
        return request if request and not request.answer.done else None

    def absorb(self, request: Request, operation: Operation) -> bool:
        """Give a repeated request the first one's answer instead of sending it.

        Otherwise a second kick could hit somebody who has already rejoined.
        """
        first = self.find(operation)
        if first is None:
            return False
        if not isinstance(operation, Kick) and self._sent[self._key(operation)][1] != operation:
            return False
        request.sent.succeed(None)
        first.answer.when_done(lambda: request.answer.succeed(first.answer.result()))
        return True

    def accept(self, operation: Operation, entry: str = "") -> bool:
        request, _ = self._sent.pop(self._key(operation), (None, None))
        if request:
            request.answer.succeed(Answer(accepted=True, entry=entry))
        return request is not None

    def modes_shown(self, changes: Sequence[ModeChange], *, by_me: bool) -> None:
        unasked = [each for each in changes if not self.accept(each, each.argument)]
        for shown in unasked if by_me else ():
            is_entry = shown.adding and shown.letter in self._isupport.list_modes
            if is_entry and (original := self._original_of(shown)):
                self.accept(original, shown.argument)

    def refuse(self, named: set[str], refusal: str, *, names_channel: bool) -> None:
        """Match an error reply to its requests.

        `named` holds the reply's folded parameters. Some replies name only the channel.
        """
        open_ = {key: pair for key, pair in self._sent.items() if not pair[0].answer.done}
        meant = [key for key, (_, operation) in open_.items() if self._subject(operation) in named]
        if names_channel:
            for request, _ in open_.values():  # Some servers give one reply for a whole line.
                request.likely_refusal = refusal
            meant = meant or (list(open_) if len(open_) == 1 else [])
        for key in meant:
            self._sent.pop(key)[0].answer.succeed(Answer(refusal=refusal))

    def _original_of(self, shown: ModeChange) -> ModeChange | None:
        """Find the change that the server has echoed in another form, by rule or by similarity."""
        entry, candidates = self._isupport.fold(shown.argument), {}
        for request, sent in self._sent.values():
            if isinstance(sent, ModeChange) and sent[:2] == shown[:2]:
                if entry in rewritten_forms(self._isupport, sent.argument):
                    return sent
                if not request.answer.done:
                    candidates[self._isupport.fold(sent.argument)] = sent
        if not candidates:
            return None
        import difflib

        closest = difflib.get_close_matches(entry, candidates, 1, LEAST_LIKENESS)
        return candidates[closest[0]] if closest else None

    def _give_up(self, requests: Iterable[Request]) -> None:
        for request in requests:
            request.answer.succeed(Answer(refusal=request.likely_refusal))

    def _subject(self, operation: Operation) -> str:
        if isinstance(operation, ModeChange):
            is_setting = operation.letter in self._isupport.setting_modes
            return self._isupport.fold(operation.letter if is_setting else operation.argument)
        return self._isupport.fold(operation.nick) if isinstance(operation, Kick | Invite) else ""

    def _key(self, operation: Operation) -> Hashable:
        if isinstance(operation, Kick):
            return operation.user
        kind = operation[:2] if isinstance(operation, ModeChange) else type(operation).__name__
        return kind, self._subject(operation)
