"""The research for one question: at most two searches and three sources."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from mediabot.plugin import Flow, Loop, Task, sleep
from mediabot.services.ai.providers import Record
from mediabot.services.ai.wire import Failure

from . import dates
from .evidence import Catalogue
from .passages import PAGE_MAX_CHARS, Paragraph, Query
from .question import Question
from .search import Engine, Search, Source
from .settings import CATALOGUE_CHARS, PREFERRED_DOMAINS
from .subject import Subject
from .words import key_words

T = TypeVar("T")

SOURCES_MAX = 3
GOOD_OVERLAP = 0.5  # Of a query's terms, in one paragraph and its page's title.
DOMAIN_BONUS = 0.25
FRESHNESS_BONUS = 0.15  # For today's page. It halves in a year.
IN_WINDOW_BONUS = 0.5  # When dates were asked for, a dated page beats an undated one.
ORDER_BONUS = 0.03  # For each place higher in the engine's own ranking.
IDENTIFIERS_MAX = 3

_CVE = re.compile(r"\bCVE-\d{4}-\d{4,}\b", re.I)


class Research:
    def __init__(
        self, loop: Loop, engine: Engine, question: Question, report: Callable[[Record], None]
    ) -> None:
        self.failure: Failure | None = None  # Of the last search.
        self._loop = loop
        self._engine = engine
        self._question = question
        self._report = report
        self._today = dates.day_at(loop.clock.time())
        self._window = dates.window_of(question.text, self._today) or question.window
        self._identifiers = _CVE.findall(question.text.upper())[:IDENTIFIERS_MAX]
        self._used: list[str] = []
        self._early: Task[list[Source]] | None = None
        self._query = Query(question.text)
        self._subject = Subject([question.text])
        self._found: list[Source] = []
        self._scans: dict[Source, list[Paragraph]] = {}

    @property
    def has_started(self) -> bool:
        return bool(self._used)

    def start_early(self) -> None:
        """Search on the question itself, while the contributors are still reading it."""
        if self._engine.takes_questions:
            self._early = Task(self._loop, self._search(self._question.text))

    def cancel(self) -> None:
        if self._early:
            self._early.cancel()

    async def first_look(self) -> Catalogue:
        """Search on the question alone, with no provider's query. `finish` may still follow."""
        self._found = await (self._early or self._search(self._question.text))
        self._found = await self._with_whole_texts((await self._rank(self._found))[:SOURCES_MAX])
        self._early = None
        return await self._catalogue(self._found)

    async def finish(self, queries: Sequence[str], *, redo: bool = False) -> Catalogue:
        """`queries` are in configured order. With `redo`, the first search missed the subject."""
        text = self._question.text
        self._query, self._scans = Query(text, queries), {}
        self._subject = Subject(queries if redo or self._question.subject else [text, *queries])
        had_first_look = self.has_started and not self._early
        if not had_first_look:
            self._found = await (self._early or self._search(queries[0] if queries else text))
        ranked = [] if redo else await self._rank(self._found)
        # A keyword engine has matched every word somewhere on the page, so accept any excerpt.
        good = GOOD_OVERLAP if self._engine.takes_questions or had_first_look else 0
        is_weak = all(self._overlap(source) < good for source in ranked)
        if is_weak and not (self.failure and self.failure.reason in {"quota", "access", "tls"}):
            again = await self._search(self._next_query(queries), is_broad=True)
            ranked = await self._rank([*ranked, *again])
        return await self._catalogue(await self._with_whole_texts(ranked[:SOURCES_MAX]))

    async def _catalogue(self, sources: Sequence[Source]) -> Catalogue:
        scans = {source: await self._scan(source) for source in sources}
        return Catalogue(self._query, self._subject, scans, self._engine.config[CATALOGUE_CHARS])

    def _next_query(self, queries: Sequence[str]) -> str:
        used = [each.casefold() for each in self._used]
        unused = (query for query in queries if query.casefold() not in used)
        return next(unused, " ".join(key_words(self._used[0])) or self._used[0])

    async def _search(self, query: str, *, is_broad: bool = False) -> list[Source]:
        self._used.append(query)
        missing = [each for each in self._identifiers if each not in query.upper()]
        with_text = not (self.failure and self.failure.code == "too_large")
        search = Search(
            " ".join([*missing, query]), self._question.language, self._window, is_broad, with_text
        )
        self.failure = None
        try:
            return await self._call("search", lambda: self._engine.search(search))
        except Failure as failure:
            self.failure = failure
            return []

    async def _with_whole_texts(self, sources: Sequence[Source]) -> list[Source]:
        texts: dict[str, str] = {}
        if lacking := [source for source in sources if not source.is_whole]:
            try:
                language = self._question.language
                texts = await self._call("extract", lambda: self._engine.extract(lacking, language))
            except Failure:
                return list(sources)  # Their excerpts will do.
        return [
            source._replace(text=text[:PAGE_MAX_CHARS], is_whole=True)
            if (text := texts.get(source.url, "").strip())
            else source
            for source in sources
        ]

    async def _call(self, step: str, call: Callable[[], Flow[T]]) -> T:
        health = self._engine.health
        if health.resting:
            raise Failure(health.resting, "resting")
        record = Record(self._engine.name.lower(), step, "")
        with record.kept(self._loop.clock, health, self._report):
            result = await call()
            record.status = 200
        return result

    async def _rank(self, found: Sequence[Source]) -> list[Source]:
        scores: dict[Source, float] = {}
        seen = set()
        for place, source in enumerate(found):
            page = source.url.partition("#")[0].partition("://")[2].rstrip("/")
            if page not in seen and self._is_admissible(source):
                seen.add(page)
                await self._scan(source)
                scores[source] = self._score(source) - ORDER_BONUS * place
        # If no page shares a word with the query, keep them all: they may be in another language.
        related = [source for source in scores if self._overlap(source)] or scores
        return sorted(related, key=lambda source: -scores[source])

    def _is_admissible(self, source: Source) -> bool:
        if not source.host or not dates.admits(source.published, self._window, self._today):
            return False
        whole = f"{source.url} {source.title} {source.text}" if self._identifiers else ""
        return not whole or any(each in whole.upper() for each in self._identifiers)

    async def _scan(self, source: Source) -> list[Paragraph]:
        if source not in self._scans:
            self._scans[source] = self._query.scan(source.text)
            await sleep(self._loop, 0)  # IRC gets a turn between pages.
        return self._scans[source]

    def _score(self, source: Source) -> float:
        score = overlap = self._overlap(source)
        domains = self._engine.config[PREFERRED_DOMAINS]
        if any(f".{source.host}".endswith(f".{each.removeprefix('www.')}") for each in domains):
            score += DOMAIN_BONUS * min(1, overlap / GOOD_OVERLAP)
        if source.published:
            score += FRESHNESS_BONUS * 0.5 ** ((self._today - source.published).days / 365)
            score += IN_WINDOW_BONUS if self._window else 0
        return score

    def _overlap(self, source: Source) -> float:
        title = self._query.terms_in(source.title)
        paragraphs = {paragraph.terms for paragraph in self._scans[source]}
        return max(self._subject.share(title | terms) for terms in paragraphs or [frozenset()])
