"""One game in one channel: a single question, or a round of them."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence

from mediabot.plugin import (
    Bot,
    Call,
    Chanset,
    Future,
    Plural,
    Series,
    Signature,
    Text,
    Unavailable,
    User,
    Visit,
    any_done,
    signature_of,
    sleep,
)

from . import queries
from .question import HINTS, Question
from .settings import SECONDS
from .supply import Supply

log = logging.getLogger("mediabot.trivia")

PAUSE_SECONDS = 5  # Between the questions of a round.
SILENT_QUESTIONS_MAX = 3  # A round ends after so many in a row during which nobody spoke.
LEADERS_SHOWN = 5

TRIVIA = Chanset("Trivia", Text("Allow the quiz."), default=True)
_DIFFICULTIES = {"easy": Text("easy"), "medium": Text("medium"), "hard": Text("hard")}


def scoreboard(scores: Iterable[tuple[str, int]]) -> str:
    return ", ".join(f"{nick} {score}" for nick, score in scores)


class Games(dict[int, "Game"]):
    """The games being played, by room."""

    def __init__(self, _: Bot) -> None:
        super().__init__()


class Game:
    def __init__(self, call: Call) -> None:
        self.starter = call.caller_key
        self._bot, self._room = call.bot, call.room
        self._visit = Visit(call.room, TRIVIA)
        self._stopped: Future[None] = Future()
        self._open: Question | None = None
        self._winner: Future[Signature] = Future()
        self._mistaken: set[str] = set()  # The `user@host` of everybody who has chosen wrongly.
        self._silent_questions = 0
        self._points: Counter[str] = Counter()  # By folded nick.
        self._nicks: dict[str, str] = {}

    @property
    def leaders(self) -> str:
        best = self._points.most_common(LEADERS_SHOWN)
        return scoreboard((self._nicks[key], points) for key, points in best)

    def stop(self) -> None:
        self._stopped.succeed(None)

    def hear(self, user: User, line: str) -> bool:
        """Tell whether the line has won the open question."""
        self._silent_questions = 0
        address = user.source.partition("!")[2]
        if self._open is None or address in self._mistaken:
            return False
        verdict = self._open.judge(line)
        if verdict:
            self._open = None
            self._winner.succeed(signature_of(self._room.network, user))
        elif verdict is not None:
            self._mistaken.add(address)
        return bool(verdict)

    async def play(self, questions: Sequence[Question]) -> None:
        for number, question in enumerate(questions, 1):
            if number > 1:
                await any_done([self._stopped, sleep(self._bot.loop, PAUSE_SECONDS)])
            place = f"{number}/{len(questions)}" if len(questions) > 1 else ""
            if self._stopped.done or not await self._ask(question, place):
                break
            await self._conclude(question)
            if self._stopped.done or self._silent_questions >= SILENT_QUESTIONS_MAX:
                break
        if len(questions) > 1 and self._points:
            self._visit.say(Text("The round is over: {scores}", scores=self.leaders))
        elif len(questions) > 1:
            self._visit.say(Text("The round is over, and nobody scored."))

    async def _ask(self, question: Question, place: str) -> bool:
        """Wait for a winner, with hints. Return False if the question could not be sent."""
        seconds = self._bot.config[SECONDS]
        topic = [place, question.category, _DIFFICULTIES.get(question.difficulty, "")]
        parts: list[Text | str] = [
            Series(["[", Series(filter(None, topic), ", "), "]"], ""),
            question.text,
        ]
        if question.choices:
            parts += [question.listed(), Text("({seconds} s, one guess each)", seconds=seconds)]
        else:
            parts.append(Text("({seconds} s)", seconds=seconds))
        # The clock starts when the question leaves, however long it has waited for its turn.
        failure: Future[str | None] = Future()
        self._visit.say(Series(parts), done=failure.succeed)
        if await failure:
            return False
        self._bot.service(Supply).note_asked(self._room, question)
        self._open, self._winner, self._mistaken = question, Future(), set()
        self._silent_questions += 1
        for number in range(1, HINTS + 2):
            pause = sleep(self._bot.loop, seconds / (HINTS + 1))
            await any_done([self._winner, self._stopped, pause])
            if self._winner.done or self._stopped.done:
                break
            if number <= HINTS and (number == 1 or question.hint(number) != question.hint(1)):
                self._visit.say(
                    Text("Hint: {hint}", hint=question.hint(number)),
                    guard=lambda: None if self._open is question else "answered",
                )
        self._open = None
        return True

    async def _conclude(self, question: Question) -> None:
        answer = question.answers[0]
        if not self._winner.done:
            self._visit.say(Text("Nobody found it. The answer was: {answer}", answer=answer))
            return
        winner, now = self._winner.result(), int(self._bot.now())
        self._points[winner.nick_key] += 1
        self._nicks[winner.nick_key] = winner.nick
        total: Text
        try:
            score = await self._bot.db.write(queries.add_point, self._room.id, winner, now)
            total = Plural("{count} point in all", "{count} points in all", count=score)
        except Unavailable as error:
            log.warning("a point was not saved: %s", error)
            total = Text("the point could not be saved")
        self._visit.say(
            Text(
                "Well done, {nick}! The answer was: {answer} ({total})",
                nick=winner.nick,
                answer=answer,
                total=total,
            )
        )
