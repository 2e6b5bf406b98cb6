"""What a source and a search engine are, and Tavily's engine.

A source's URL came from an engine, the asker or the settings, and never from a model.
"""

import abc
import re
from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple

from mediabot.plugin import Config, Language, World, plain, shorten
from mediabot.services.ai import wire
from mediabot.services.ai.providers import Health
from mediabot.services.ai.wire import Failure, list_at, text_at

from . import dates, settings
from .dates import Window
from .passages import PAGE_MAX_CHARS
from .words import key_words

CALL_SECONDS = 10
EXTRACT_SECONDS = 7  # What Tavily may spend on a batch, inside our own deadline.
REPLY_MAX_BYTES = 6 << 20
RESULTS_MAX = 5
QUERY_MAX_CHARS = 400
TERMS_MAX = 12
TITLE_MAX_BYTES = 160
DOMAINS_MAX = 300

_LINK = re.compile(r"https?://([\w.-]{1,253})(?::\d{1,5})?(?:[/?#]\S{0,2000})?")
_TERM = re.compile(r"\w+(?:\.\w+)*[+#]*")
_SOCIAL = ["facebook.com", "instagram.com", "tiktok.com", "pinterest.com"]


class Source(NamedTuple):
    url: str  # A factoid or an unpublished document has its name here, and no host.
    title: str = ""
    published: date | None = None
    text: str = ""
    is_whole: bool = False  # Else `text` is only an excerpt.
    heading: str = ""  # When it is one section of a page.
    relevance: float = 0  # By the search of a folder, from 0 to 1.

    @property
    def host(self) -> str:
        return host_of(self.url)


class Search(NamedTuple):
    query: str
    language: Language
    window: Window | None = None
    is_broad: bool = False
    with_text: bool = True


def host_of(url: str) -> str:
    """Return the host of a link that is fit to show, or ""."""
    link = _LINK.fullmatch(url) if url.isprintable() else None
    return link[1].lower().removeprefix("www.") if link else ""


def source_at(url: str, title: str, text: str = "", published: date | None = None) -> Source:
    return Source(url, shorten(plain(title), TITLE_MAX_BYTES), published, text[:PAGE_MAX_CHARS])


def section_source(url: str, title: str, heading: str, text: str) -> Source:
    both = ": ".join(dict.fromkeys(filter(None, [title, heading])))
    return source_at(url, both, text)._replace(heading="" if heading == title else heading)


def search_terms(query: str) -> list[str]:
    """Return a query's words, less the common ones that are no part of a name ("The Who")."""
    typed = _TERM.findall(query[:QUERY_MAX_CHARS])
    is_capitalised = [word[0].isupper() and word != "I" for word in typed]
    is_capitalised[:1] = is_capitalised[:1] if is_capitalised[1:2] == [True] else [False]
    terms = [
        word
        for word, is_name in zip(typed, is_capitalised, strict=False)
        if key_words(word) or is_name or not word.isalpha() or _is_letter(word, query)
    ]
    return [word.lower() for word in terms or typed][:TERMS_MAX]


def _is_letter(word: str, query: str) -> bool:
    """Tell the "c" of "vitamin c" from that of "c'est", and from the word "a"."""
    stands_alone = re.search(rf"(?<![\w'’-]){word}(?![\w'’-])", query)
    return len(word) == 1 and word.lower() not in "aàiy" and bool(stands_alone)


class Engine(abc.ABC):
    """Both calls raise a `Failure`."""

    name: str
    takes_questions: bool  # Else it needs a contributor's key words.

    def __init__(self, world: World, config: Config) -> None:
        self.config = config
        self.health = Health(world.loop.clock)
        self._world = world

    @abc.abstractmethod
    async def search(self, search: Search) -> list[Source]: ...

    @abc.abstractmethod
    async def extract(self, sources: Sequence[Source], language: Language) -> dict[str, str]:
        """Return whole texts by URL. A page that cannot be read is left out."""


class Tavily(Engine):
    name = "Tavily"
    takes_questions = True

    async def search(self, search: Search) -> list[Source]:
        body: dict[str, object] = {
            "query": search.query[:QUERY_MAX_CHARS],
            "search_depth": "basic",
            "max_results": RESULTS_MAX,
            "include_published_date": True,
            "include_raw_content": search.with_text and "text",
            "exclude_domains": _SOCIAL,
        }
        if not search.is_broad and (domains := self.config[settings.PREFERRED_DOMAINS]):
            body |= {"include_domains": domains[:DOMAINS_MAX], "include_domains_mode": "prefer"}
        if window := search.window:
            body["start_date"] = window.first.isoformat()
            if window.last < dates.day_at(self._world.loop.clock.time()):
                body["end_date"] = window.last.isoformat()
        return [self._source(each) for each in (await self._post("/search", body))[:RESULTS_MAX]]

    async def extract(self, sources: Sequence[Source], language: Language) -> dict[str, str]:
        urls = [source.url for source in sources]
        body = {
            "urls": urls,
            "extract_depth": "basic",
            "format": "text",
            "timeout": EXTRACT_SECONDS,
        }
        results = await self._post("/extract", body)
        return {text_at(each, "url"): text_at(each, "raw_content") for each in results}

    def _source(self, result: object) -> Source:
        whole = text_at(result, "raw_content").strip()
        return source_at(
            text_at(result, "url"),
            text_at(result, "title"),
            whole or text_at(result, "content"),
            dates.parse(text_at(result, "published_date")),
        )._replace(is_whole=bool(whole))

    async def _post(self, path: str, body: Mapping[str, object]) -> list[object]:
        headers = {"Authorization": f"Bearer {self.config[settings.TAVILY_KEY]}"}
        request = wire.post(self.config[settings.TAVILY_URL] + path, headers, body, CALL_SECONDS)
        request = request._replace(max_bytes=REPLY_MAX_BYTES)
        return list_at(await wire.exchange(self._world, request, self._failure), "results")

    @staticmethod
    def _failure(status: int, _: object) -> Failure:
        special = {404: "request", 432: "quota", 433: "quota", 434: "service"}.get(status)
        return Failure(special, "", status) if special else wire.by_status(status)
