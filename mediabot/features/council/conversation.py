"""The council on IRC: who may ask, the queue, delivery and memory.

Each channel's questions are answered one at a time, so a follow-up can use the previous answer.
Every line is checked as it leaves, and only an answer that has left is remembered. Refusals go by
NOTICE, which no bot may answer.
"""

import logging
from collections.abc import Sequence
from functools import partial

from mediabot.plugin import (
    BUG,
    Bot,
    Future,
    IrcCall,
    Language,
    Person,
    Refusal,
    Room,
    Subscription,
    Task,
    Text,
    Unavailable,
    User,
    Visit,
    any_done,
    events,
    horizon_of,
    plain,
    shorten,
)
from mediabot.services.ai import META_AI
from mediabot.services.ai import settings as ai_settings
from mediabot.services.ai.models import Models

from . import (
    dates,
    exchanges,
    knowledge,
    layout,
    memory,
    routing,
    settings,
    wording,
)
from .bot_loops import LoopGuard
from .council import Council
from .dates import Window
from .exchanges import Exchange, Speaker
from .library import Library
from .question import Answer, Question
from .shortener import Shortener
from .words import language_of

log = logging.getLogger(__name__)

FEATURE = "council"
CHANNEL_JOBS_MAX = 4  # At work or waiting. More are refused.
ASKER_JOBS_MAX = 2
JOBS_MAX = 24
WAIT_MAX_SECONDS = 90  # A question that waits longer is refused.
SLOW_NOTICE_SECONDS = 5  # An asker who waits this long for a slow provider is told why.
REFUSAL_SECONDS = 30  # Between two of the same refusal to one person.
SHIELD_BYTES = 3  # For the zero-width space that the outbox puts before command-like text.

_BUSY = Text("I have too many questions waiting. Ask again shortly.")


class _AskedQuestion(IrcCall):
    """One addressed line, answered in its own language."""

    def __init__(self, room: Room, user: User, text: str) -> None:
        super().__init__(room.network, user, room)
        self.text = plain(text)
        self.visit = Visit(room, META_AI)
        self.task: Task[None] | None = None
        self.is_withdrawn = False
        # Saved now, since the login is forgotten if the client leaves.
        self.asked_as = self.speaker

    @property
    def local_language(self) -> Language:
        return language_of(self.text, self.room.language)

    @property
    def speaker(self) -> Speaker:
        return memory.speaker_of(self.network, self.user)

    @property
    def line_bytes(self) -> int:
        fits = partial(self.network.outbox.fits_one_line, self.room.name)
        sizes = range(layout.LINE_MAX_BYTES, 0, -10)
        return next((size for size in sizes if fits("x" * (size + SHIELD_BYTES))), 100)

    def veto(self) -> str | None:
        if self.is_withdrawn:
            return "withdrawn"
        return self.visit.veto() if self.bot.config[ai_settings.ENABLED] else "kill_switch"


class Conversations:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._jobs: list[_AskedQuestion] = []
        self._loops = LoopGuard(bot.loop.clock)
        for event in (events.DirectoryChanged, events.Reloaded):
            bot.bus.add(Subscription(event, self._withdraw_forbidden, bot.scope(FEATURE)))
        bot.bus.add(
            Subscription(
                events.Forgetting,
                lambda event: self.withdraw_all_of(event.person),
                bot.scope(FEATURE),
            )
        )

    async def hear(self, said: events.Said) -> None:
        job = _AskedQuestion(said.room, said.user, said.addressed)
        if self._bot.dispatcher.admit(job):
            await self._take(job)

    async def ask(self, room: Room, user: User, text: str) -> None:
        """For a command, which has already passed the flood limits."""
        await self._take(_AskedQuestion(room, user, text))

    async def _take(self, job: _AskedQuestion) -> None:
        try:
            if self._loops.is_looping((job.room, job.caller_key), job.text.casefold()):
                raise Refusal("This looks like two bots talking, so I am pausing for a minute.")
            if not await self._answer_locally(job):
                self._enqueue(job)
        except (Refusal, Unavailable) as error:
            self._refuse(job, error)

    async def forget(self, said: events.Said) -> None:
        job = _AskedQuestion(said.room, said.user, said.addressed)
        if not self._bot.dispatcher.admit(job):
            return
        for other in list(self._jobs):
            if other.room is job.room and other.speaker.is_same(job.speaker):
                self._withdraw(other)
        try:
            await self._bot.db.write(exchanges.forget, job.room.id, job.speaker)
        except Unavailable as error:
            self._refuse(job, error)
        else:
            job.notice(Text("I have forgotten your questions here, and my answers to them."))

    def withdraw_all_of(self, person: Person) -> None:
        for job in list(self._jobs):
            who = job.asked_as
            if person.owns(job.network.name, who.nick_key, who.services_key, who.account_id):
                self._withdraw(job)

    def _withdraw_forbidden(self, _: object) -> None:
        """Cancel questions that are no longer allowed, before they send more to the providers."""
        for job in [job for job in self._jobs if job.veto()]:
            self._withdraw(job)

    async def _answer_locally(self, job: _AskedQuestion) -> bool:
        if knowledge.tell_chanset(job, job.text):
            return True
        if not self._bot.config[ai_settings.ENABLED]:
            return False
        if knowledge.asks_for_sources(job.text):
            lines = await self._last_sources(job)
        elif lines := knowledge.public_answer(self._bot, job.text, job.prefix, job.language):
            lines = layout.answer_lines(f"{job.user.nick}: {' '.join(lines)}", job.line_bytes)
        for line in lines:
            self._say(job, line)
        return bool(lines)

    async def _last_sources(self, job: _AskedQuestion) -> list[str]:
        for own in [each for each in self._jobs if each.caller_key == job.caller_key]:
            if own.task and own.room is job.room:
                await any_done([own.task])  # An earlier answer is remembered only once it is sent.
        remembered = await memory.recall(job)
        last = next((e for e in reversed(remembered) if e.subject or e.citations), None)
        if last and last.citations:
            return [layout.citation_line(c, job.language, job.line_bytes) for c in last.citations]
        none = Text("My last answer here had no sources.")
        if not remembered:
            none = Text("I remember no answer here.")
        return [f"{job.user.nick}: {job.render(none)}"]

    def _enqueue(self, job: _AskedQuestion) -> None:
        self._bot.service(Council).check_ready()
        here = sum(other.room is job.room for other in self._jobs)
        own = sum(other.caller_key == job.caller_key for other in self._jobs)
        if here >= CHANNEL_JOBS_MAX or own >= ASKER_JOBS_MAX or len(self._jobs) >= JOBS_MAX:
            raise Refusal(_BUSY)
        self._jobs.append(job)
        self._start_next()
        if job in self._jobs and not job.task:
            self._bot.scope(FEATURE).later(WAIT_MAX_SECONDS, partial(self._give_up_waiting, job))

    def _give_up_waiting(self, job: _AskedQuestion) -> None:
        if job in self._jobs and not job.task:
            self._jobs.remove(job)
            self._refuse(job, Refusal(_BUSY))

    def _start_next(self) -> None:
        for job in self._jobs:
            busy = {other.room for other in self._jobs if other.task}
            if job.room not in busy and len(busy) < self._bot.config[settings.MAX_JOBS]:
                job.task = self._bot.scope(FEATURE).spawn(self._work(job))
                # `_end` is deferred, since a task can finish before `spawn` returns.
                job.task.when_done(partial(self._bot.loop.call_soon, partial(self._end, job)))

    def _end(self, job: _AskedQuestion) -> None:
        self._jobs.remove(job)
        if self._bot.running:
            self._start_next()

    def _withdraw(self, job: _AskedQuestion) -> None:
        job.is_withdrawn = True
        if job.task:
            job.task.cancel()
        else:
            self._jobs.remove(job)

    async def _work(self, job: _AskedQuestion) -> None:
        try:
            if not job.veto():
                await self._deliver(job, await self._consult(job))
        except (Refusal, Unavailable) as error:
            self._refuse(job, error)
        except Exception:
            job.notice(BUG)
            raise

    async def _consult(self, job: _AskedQuestion) -> Answer:
        council, room = self._bot.service(Council), job.room
        council.check_ready()
        if limit := await memory.admit(self._bot, room, job.asked_as):
            raise wording.over_limit(limit)
        remembered, speaker = await memory.recall(job), job.speaker

        def is_nick(word: str) -> bool:
            user = job.network.state.user(word)
            return user is not None and room.channel in user.channels

        kind, follows_up = routing.route(job.text, bool(remembered), is_nick)
        subject = memory.last_subject(remembered, speaker)
        history = memory.history(remembered, speaker)
        question = Question(
            job.text,
            job.language,
            speaker.nick,
            history,
            manuals=[each for each in self._bot.service(Library).manuals if each.is_for(room)],
            room=room,
            horizon=(await horizon_of(job)).at,
        )
        if follows_up:
            window = self._window_so_far(remembered, speaker)
            question = question._replace(subject=subject, window=window)
        timer = self._bot.scope(FEATURE).later(SLOW_NOTICE_SECONDS, partial(self._warn_slow, job))
        try:
            return await council.answer(question, kind, subject)
        finally:
            timer.cancel()

    def _window_so_far(self, remembered: Sequence[Exchange], speaker: Speaker) -> Window | None:
        """Return the dates that a follow-up inherits from the question that set the subject."""
        researched = [each for each in remembered if each.subject]
        own = [each for each in researched if each.speaker.is_same(speaker)]
        for exchange in reversed(own or researched):
            window = dates.window_of(exchange.question, dates.day_at(self._bot.now()))
            if window or not routing.route(exchange.question, True, lambda _: False).follows_up:
                return window
        return None

    def _warn_slow(self, job: _AskedQuestion) -> None:
        if any(provider.is_slow for provider in self._bot.service(Models).providers):
            job.notice(Text("I am working on it. My model is slow, and may take a few minutes."))

    async def _deliver(self, job: _AskedQuestion, answer: Answer) -> None:
        mark = ai_settings.mark(self._bot.config) if answer.is_by_a_model else ""
        lines = layout.answer_lines(
            f"{job.user.nick}: {mark}{answer.text}", job.line_bytes - len(mark)
        )
        lines[1:] = [mark + line for line in lines[1:]]
        sent = [self._say(job, line) for line in lines]
        if answer.citations and not job.veto():
            urls = [citation.url for citation in answer.citations]
            shown = await self._bot.service(Shortener).shorten_all(urls)
            links = list(zip(urls, shown, strict=True))
            self._say(job, layout.sources_line(links, job.language, job.line_bytes))
        if reason := next(filter(None, [await each for each in sent]), None):
            self._bot.diagnose("delivery", action="drop", reason=reason)
            return
        speaker = job.asked_as._replace(nick=job.user.nick, nick_key=job.user.key)
        text = shorten(answer.text, 2 * job.line_bytes)
        exchange = Exchange(speaker, job.text, text, answer.subject, answer.citations)
        kept = self._bot.config[settings.MEMORY_TURNS]
        try:
            await self._bot.db.write(exchanges.add, job.room.id, self._bot.now(), exchange, kept)
        except Unavailable as error:  # The asker has the answer, and need not hear of this.
            log.warning("an answer was not remembered: %s", error)

    def _say(self, job: _AskedQuestion, line: str) -> Future[str | None]:
        """Return the reason why the line was dropped, or None once it has left."""
        outcome: Future[str | None] = Future()
        outcome.when_done(partial(self._loops.answered, (job.room, job.caller_key)))
        job.visit.say(line, guard=job.veto, done=outcome.succeed)
        return outcome

    def _refuse(self, job: _AskedQuestion, error: Refusal | Unavailable) -> None:
        if isinstance(error, Refusal):
            text = error.text
        else:
            log.warning("the council failed: %s", error)
            text = Text("My database is unavailable.")
        if self._bot.limits.take(("council", job.caller_key, text), 1, REFUSAL_SECONDS):
            job.notice(text)
