"""Turns a question into an answer. It returns the answer, and never writes to IRC itself.

An inquiry waits twice: for the plans, while the first search runs, and for the synthesis. A lone
provider is not asked for a plan if a search on the question itself finds the subject. A linked page
and the channel's own documents are tried before any web search. If too few providers give a plan,
nothing that a model wrote is returned. The synthesiser never sees what the other providers claimed.
"""

from collections.abc import Callable, Sequence

from mediabot.plugin import Bot, Refusal, Text, render
from mediabot.services.ai import wire
from mediabot.services.ai.cleaning import clean
from mediabot.services.ai.models import Models
from mediabot.services.ai.providers import Contribution, Provider, as_text
from mediabot.services.ai.vendors import Prompt, Reply
from mediabot.services.ai.wire import Failure

from . import dates, layout, plans, settings, wording
from .evidence import Catalogue, Fault
from .openai_search import read_cited
from .own_sources import ChannelDocuments, OwnSources, own_sources
from .plans import Plan
from .prompts import Prompts
from .question import Answer, Question
from .research import Research
from .routing import Kind
from .search import Engine
from .words import stems

SYNTHESIS_TIMEOUTS = 2  # Provider timeouts that the synthesis may take in all, with fallbacks.
SUBJECT_MAX_CHARS = 200
DOCUMENTED_MIN_TERMS = 3  # A line with fewer may be small talk that the documents match by chance.
QUOTATION_MAX_BYTES = 480
SHOWN_REPLY_MAX_CHARS = 2000  # Of a refused reply, in the request to correct it.


class Inquiry:
    """The work on one question."""

    def __init__(
        self, bot: Bot, question: Question, kind: Kind, engine: Engine | None, last_subject: str
    ) -> None:
        self._bot = bot
        self._config = config = bot.config
        self._models = models = bot.service(Models)
        self._members = models.providers
        self._question = question
        self._kind = kind
        self._last_subject = last_subject
        self._prompts = Prompts(question, dates.day_at(bot.now()), config[settings.MAX_TOKENS])
        mode = config[settings.WEB_MODE]
        self._may_search = mode != "off" and kind not in {"personal", "possessive"}
        self._may_search &= kind != "task" or mode == "always"
        self._engine = engine if self._may_search else None
        self._research = self._engine and Research(bot.loop, self._engine, question, models.report)
        self._own = own_sources(bot, question)
        if self._own[0].is_final:
            self._kind, self._may_search, self._research = "plain", False, None
        elif kind == "personal":
            self._own = []
        elif kind == "possessive":
            self._own = [ChannelDocuments(bot, question)]
        self._untried = list(self._own)  # The own sources that no model has read yet.
        self._is_documented = False  # An own source is on the subject of the question itself.
        self._unanswered: Answer | None = None  # The result, if the own sources lacked the answer.
        self._plans: dict[Provider, Plan] = {}
        self._writers: list[Provider] = []  # Who may write the answer, in configured order.
        self._failures: dict[str, str] = {}
        self._evidence = "none"

    async def run(self) -> Answer:
        started, outcome = self._bot.loop.clock.monotonic(), "cancelled"
        try:
            answer = await self._deliberate()
            outcome = answer.basis
            return answer
        except Refusal:
            outcome = "failed"
            raise
        finally:
            if self._research:
                self._research.cancel()
            self._bot.diagnose(
                "answer",
                outcome=outcome,
                council="full" if len(self._writers) == len(self._members) else "degraded",
                contributors=f"{len(self._writers)}/{len(self._members)}",
                route=self._kind,
                evidence=self._evidence,
                ms=round((self._bot.loop.clock.monotonic() - started) * 1000),
            )

    async def _deliberate(self) -> Answer:
        if answer := await self._look_at_own_sources():
            return answer
        research = self._research
        if research and self._kind == "plain" and not self._is_documented:
            research.start_early()
            if len(self._members) == 1 and (answer := await self._without_a_plan(research)):
                return answer
        if not await self._consult():
            if research and research.has_started:
                catalogue = await research.finish([])
                if quotation := self._quote(catalogue, wording.NO_SYNTHESIS):
                    return quotation
            raise wording.failed(self._failures)
        if not self._is_factual():
            if any(plan.wants_research for plan in self._plans.values()):
                return await self._unsourced()
            return Answer(await self._without_sources(), "conversation")
        queries = self._queries()
        answer = await self._look_up(queries)
        # Record no subject for a possessive question, or a follow-up would send it to a search
        # engine.
        return answer if self._kind == "possessive" else answer._replace(subject=queries[0])

    async def _look_at_own_sources(self) -> Answer | None:
        """Note whether an own source covers the question. If so, a lone provider answers now."""
        is_lone = self._kind == "plain" and len(self._members) == 1
        for own in self._own if self._kind != "task" else ():
            catalogue = await own.catalogue()
            if not catalogue.best_on_subject():
                continue
            if not is_lone:
                self._is_documented = True
                return None
            self._writers = list(self._members)
            if answer := await self._from_own_sources(own, catalogue):
                return answer._replace(subject=self._question.text)
        return None

    async def _from_own_sources(self, own: OwnSources, catalogue: Catalogue) -> Answer | None:
        """Answer from these sources, or return None if the search should go on elsewhere."""
        self._untried.remove(own)
        answer = await self._synthesise(catalogue)
        can_go_on = self._untried or self._can_search or not own.rules_out_memory
        if answer.basis != "insufficient" or not can_go_on:
            return answer
        self._unanswered = answer
        return None

    @property
    def _can_search(self) -> bool:
        has_openai = any(each.name == "openai" for each in self._members)
        return self._may_search and (has_openai or self._engine is not None)

    async def _without_a_plan(self, research: Research) -> Answer | None:
        """Answer in one call if the first search found the subject. Otherwise return None."""
        catalogue = await research.first_look()
        if not catalogue.best_on_subject():
            return None
        self._writers = list(self._members)
        answer = await self._synthesise(catalogue)
        return answer._replace(subject=self._question.text)

    async def _consult(self) -> bool:
        """Collect the plans, and tell whether there are enough."""
        for provider in self._members:
            if reason := provider.health.resting:
                self._failures[provider.name] = reason
                self._bot.diagnose(
                    "provider", provider=provider.name, step="plan", outcome="resting"
                )
        awake = [each for each in self._members if each.name not in self._failures]
        has_openai = self._may_search and any(each.name == "openai" for each in awake)
        engine = self._engine.name if self._engine else "OpenAI" if has_openai else ""
        if not engine and any(own.rules_out_memory for own in self._own):
            engine = "documents"
        quorum = self._models.quorum
        prompt = self._prompts.plan(engine, will_research=bool(engine) and self._kind == "plain")
        self._plans, failures = await plans.gather(self._bot.loop, awake, quorum, prompt)
        self._writers = list(self._plans)
        self._failures |= failures
        return len(self._plans) >= max(1, quorum)

    def _is_factual(self) -> bool:
        if self._kind == "plain" or (
            self._may_search and self._config[settings.WEB_MODE] == "always"
        ):
            return True
        if self._is_documented and len(stems(self._question.text)) >= DOCUMENTED_MIN_TERMS:
            return True
        votes = sum(plan.wants_research for plan in self._plans.values())
        return self._kind in {"unsure", "possessive"} and votes * 2 >= len(self._plans)

    def _queries(self) -> list[str]:
        text, subject = self._question.text, self._question.subject[:SUBJECT_MAX_CHARS]
        queries = [plan.query for plan in self._plans.values() if plan.query] or [text]
        # A small model may only repeat a follow-up, which then has no subject.
        own = set(stems(text))
        return [f"{subject} {q}" if subject and own.issuperset(stems(q)) else q for q in queries]

    async def _look_up(self, queries: Sequence[str]) -> Answer:
        for own in list(self._untried):
            found = await own.catalogue(queries)
            if found.best_on_subject() and (answer := await self._from_own_sources(own, found)):
                return answer
        if research := self._research:
            borrowed = set(stems(queries[0])) & set(stems(self._last_subject))
            redo = (
                research.has_started
                and bool(borrowed)
                and borrowed.isdisjoint(stems(self._question.text))
            )
            catalogue = await research.finish(queries, redo=redo)
            if catalogue.best_on_subject():
                return await self._synthesise(catalogue)
        if self._may_search and (answer_with_links := await self._search_by_openai()):
            return answer_with_links
        if not (research and self._engine):
            if any(own.rules_out_memory for own in self._own):
                return self._unanswered or Answer(self._say(wording.INSUFFICIENT), "insufficient")
            return await self._unsourced()
        if catalogue.passages:
            return Answer(self._say(wording.INSUFFICIENT), "insufficient")
        if research.failure:
            raise wording.failed({self._engine.name: research.failure.reason})
        return Answer(self._say(wording.NOTHING_FOUND), "nothing_found")

    async def _unsourced(self) -> Answer:
        text = await self._without_sources()
        return Answer(f"{self._say(wording.UNSOURCED)} {text}", "unsourced")

    async def _synthesise(self, catalogue: Catalogue) -> Answer:
        self._evidence = "none"
        try:
            answer = await self._checked_synthesis(catalogue)
        except (Failure, Fault) as error:
            withheld = self._evidence != "none"
            why = wording.WITHHELD if withheld else wording.NO_SYNTHESIS
            if quotation := self._quote(catalogue, why):
                return quotation
            if not withheld:
                raise wording.failed({"AI": error.reason}) from error
            answer = Answer("", "insufficient", catalogue.cite(list(catalogue.passages.values())))
        answer = answer._replace(catalogue=catalogue.for_model())
        if answer.basis == "insufficient":
            return answer._replace(text=self._say(wording.INSUFFICIENT))
        if answer.basis == "partial":
            return answer._replace(text=f"{self._say(wording.PARTIAL)} {answer.text}")
        return answer

    async def _checked_synthesis(self, catalogue: Catalogue) -> Answer:
        def prompt(provider: Provider) -> Prompt:
            return self._prompts.synthesis(catalogue, correction, is_brief=provider.is_slow)

        correction: dict[str, str] = {}
        reply, record = await self._write("synthesis", prompt, as_text)
        try:
            return self._bind(catalogue, reply, "accepted")
        except Fault as fault:
            if not fault.can_be_corrected:
                raise
            correction = {"problem": str(fault), "your_reply": reply[:SHOWN_REPLY_MAX_CHARS]}
        writer = next(each for each in self._writers if each.name == record.provider)
        reply, _ = await writer.ask("correction", prompt(writer), writer.seconds, as_text)
        return self._bind(catalogue, reply, "corrected")

    def _bind(self, catalogue: Catalogue, reply: str, outcome: str) -> Answer:
        try:
            answer = catalogue.bind(reply, self._question.text)
        except Fault as fault:
            self._evidence = fault.reason
            raise
        self._evidence = outcome
        return answer

    def _quote(self, catalogue: Catalogue, why: Text) -> Answer | None:
        if (best := catalogue.best_on_subject()) is None:
            return None
        words = layout.quoted(best.text, self._question.language, QUOTATION_MAX_BYTES)
        source = catalogue.sources[best.source_id]
        quotation = wording.quotation(source.host or source.url, words)
        text = f"{self._say(why)} {self._say(quotation)}"
        return Answer(text, "quotation", catalogue.cite([best]), self._question.text)

    async def _search_by_openai(self) -> Answer | None:
        provider = next((each for each in self._plans if each.name == "openai"), None)
        if provider is None:
            return None
        prompt, seconds = self._prompts.own_search(), provider.seconds
        try:
            return (await provider.ask("web", prompt, seconds, read_cited)).value
        except Failure:
            return None

    async def _without_sources(self) -> str:
        """Use the reply in a provider's plan, or ask for a reply if no plan has one."""
        for provider in self._models.by_preference(list(self._plans)):
            if answer := self._plans[provider].answer:
                return answer
        prompt = self._prompts.from_memory()
        try:
            return (await self._write("reply", lambda _: prompt, _read_answer)).value
        except Failure as failure:
            raise wording.failed({"AI": failure.reason}) from failure

    async def _write(
        self, step: str, prompt: Callable[[Provider], Prompt], read: Callable[[Reply], str]
    ) -> Contribution[str]:
        writers = self._models.by_preference(self._writers)
        seconds = max(each.seconds for each in writers) * SYNTHESIS_TIMEOUTS
        return await self._models.in_turn(writers, step, prompt, seconds, read)

    def _say(self, text: Text) -> str:
        return render(text, self._question.language)


def _read_answer(reply: Reply) -> str:
    if answer := clean(wire.text_at(wire.object_in(reply.text), "answer")):
        return answer
    raise Failure("unusable", "no_answer")
