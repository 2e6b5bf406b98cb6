"""What is read before the web: the page that a question links to, or the channel's documents."""

import abc
import logging
import re
from collections.abc import Sequence

from mediabot.plugin import Bot, Refusal, Unavailable, sleep
from mediabot.services.ai.notes import NotesWanted
from mediabot.services.links import find_links, remove_links
from mediabot.services.markup import fetch

from . import settings
from .evidence import Catalogue
from .library import Library
from .passages import PAGE_MAX_CHARS, Query
from .question import Question
from .search import Source, host_of, section_source, source_at
from .subject import Subject
from .words import STEMS_MAX, key_words, stems

log = logging.getLogger(__name__)

# Unless the question has a factoid's keyword, the factoid must hold this share of its terms.
NOTE_SHARE = 0.5
RELEVANCE_BONUS = 12  # For the passages of the section that a search ranks first.
SECTIONS_PER_TURN = 20

# Words that point at a page, and so are not what is sought on it.
_POINTS_AT_A_PAGE = re.compile(
    r"\b(says?|said|according|summar[iy]\w*|tl;?dr|read|page|article|link|site|mentions?"
    r"|about(?=\W*$)|dit|disent|selon|d.apr[eè]s|r[eé]sum\w*|lis|lire|lien|parle)\b",
    re.I,
)


class OwnSources(abc.ABC):
    is_final = False  # An answer that these sources lack is not sought on the web.
    rules_out_memory = False  # If true, a model's memory may not answer in their place.

    def __init__(self, bot: Bot, question: Question, sought: str) -> None:
        self._bot = bot
        self._question = question
        self._sought = sought

    @abc.abstractmethod
    async def _sources(self, phrasings: Sequence[str]) -> list[Source]: ...

    async def catalogue(self, queries: Sequence[str] = ()) -> Catalogue:
        """`queries` are the providers' phrasings of the question."""
        phrasings = [self._sought, *queries]
        query, scans = Query(self._sought, queries), {}
        for number, source in enumerate(await self._sources(phrasings), 1):
            bonus = RELEVANCE_BONUS * source.relevance
            paragraphs = query.scan(source.text, source.heading)
            scans[source] = [each._replace(bonus=bonus) for each in paragraphs]
            if number % SECTIONS_PER_TURN == 0:
                await sleep(self._bot.loop, 0)
        scans = {s: scan for s, scan in scans.items() if any(p.terms for p in scan)} or scans
        subject = Subject(queries if queries and self._question.subject else phrasings)
        return Catalogue(query, subject, scans, self._bot.config[settings.CATALOGUE_CHARS])


class ChannelDocuments(OwnSources):
    """The folders and the factoids of the channel where the question was asked."""

    def __init__(self, bot: Bot, question: Question) -> None:
        super().__init__(bot, question, question.text)
        self.rules_out_memory = bool(question.manuals)

    async def _sources(self, phrasings: Sequence[str]) -> list[Source]:
        words = list(dict.fromkeys(key_words(" ".join(phrasings))))[:STEMS_MAX]
        sources = await self._notes(phrasings)
        for manual in self._question.manuals:
            try:
                sources += await self._bot.service(Library).search(manual, words)
            except Unavailable as error:
                log.warning("documents %s: %s", manual.name, error)
                raise Refusal("I cannot search this channel's documents now.") from error
        return sources

    async def _notes(self, phrasings: Sequence[str]) -> list[Source]:
        if (room := self._question.room) is None:
            return []
        query, subject = Query(" ".join(phrasings)), Subject(phrasings)
        wanted = NotesWanted(room, list(query.weights), self._question.horizon, [])
        self._bot.bus.emit(wanted)
        return [
            source_at(note.reference, note.title, f"{note.title}: {note.text}")
            for search in wanted.searches
            for note in await search
            if query.weights.keys() >= set(stems(note.title) or [note.title])
            or subject.share(query.terms_in(f"{note.title} {note.text}")) >= NOTE_SHARE
        ]


class LinkedPage(OwnSources):
    """A link may be merely mentioned, as in "why does apt fail on URL?". Then it is not final."""

    def __init__(self, bot: Bot, question: Question, url: str) -> None:
        words = question.text.replace(url, " ")
        sought = _POINTS_AT_A_PAGE.sub(" ", words)
        super().__init__(bot, question, sought)
        self.is_final = self.rules_out_memory = sought != words or not key_words(words)
        self._url = url.partition("#")[0]
        self._sections: list[Source] | None = None

    async def catalogue(self, queries: Sequence[str] = ()) -> Catalogue:
        """If the question only asks what the page is about, any of its passages will do."""
        queries = [remove_links(each) for each in queries] if key_words(self._sought) else []
        return await super().catalogue(queries)

    async def _sources(self, phrasings: Sequence[str]) -> list[Source]:
        if self._sections is None:
            try:
                self._sections = await self._read()
            except Unavailable as error:
                self._bot.diagnose("page", outcome=error.reason)
                if self.is_final:
                    raise _unreadable(error.reason) from error
                self._sections = []
        return self._sections

    async def _read(self) -> list[Source]:
        bot, language = self._bot, self._question.language
        if bot.config[settings.WEB_MODE] == "off":
            raise Unavailable("web_off")
        document = await fetch.read_document(bot.world, bot.config, self._url, language)
        sources, chars = [], 0
        for heading, anchor, text in document.sections:
            url = f"{self._url}#{anchor}"
            url = url if anchor and host_of(url) else self._url
            sources.append(section_source(url, document.title, heading, text))
            if (chars := chars + len(text)) >= PAGE_MAX_CHARS:
                break
        return sources


def _unreadable(reason: str) -> Refusal:
    if reason == "web_off":
        return Refusal("I am set up not to read web pages.")
    if reason == "not_a_page":
        return Refusal("That link has no text that I can read.")
    if reason.startswith("http_"):
        return Refusal("That page answered HTTP {status}.", status=reason.removeprefix("http_"))
    return Refusal("I could not fetch that page. It must be on the public web.")


def own_sources(bot: Bot, question: Question) -> list[OwnSources]:
    """Return them in the order in which they are tried. Only a question's first link is read."""
    urls = (link.text for link in find_links(question.text) if link.is_web and host_of(link.text))
    documents = ChannelDocuments(bot, question)
    if url := next(urls, ""):
        page = LinkedPage(bot, question, url)
        return [page] if page.is_final else [page, documents]
    return [documents]
