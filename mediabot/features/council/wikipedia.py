"""Wikipedia, or any MediaWiki that has the extension TextExtracts."""

from collections.abc import Sequence
from urllib.parse import urlencode

from mediabot.plugin import Language, Request, Unavailable, __version__
from mediabot.services.ai import wire
from mediabot.services.ai.wire import Failure, code_at, count_at, dig, list_at, text_at
from mediabot.services.markup.runner import parse_documents

from . import settings
from .search import (
    CALL_SECONDS,
    REPLY_MAX_BYTES,
    RESULTS_MAX,
    Engine,
    Search,
    Source,
    search_terms,
    source_at,
)

WHOLE_ARTICLES_MAX = 2  # Each takes a request, so a third article gives only its introduction.
SINGLE_TERMS_MAX = 3

_RATE_ERRORS = ("ratelimited", "maxlag")
_PASSING_ERRORS = ("cirrussearch-too-busy", "cirrussearch-backend", "internal_api_error")


class Wikipedia(Engine):
    name = "Wikipedia"
    takes_questions = False

    async def search(self, search: Search) -> list[Source]:
        # Only words: its search has operators, and wants every word unless told otherwise.
        terms = search_terms(search.query)
        if not terms:
            return []
        pages = await self._find((" OR " if search.is_broad else " ").join(terms), search.language)
        # A stock MediaWiki has no OR, so try single terms.
        if not pages and search.is_broad and len(terms) > 1:
            for term in sorted(terms, key=len, reverse=True)[:SINGLE_TERMS_MAX]:
                pages += await self._find(term, search.language)
        return [
            source_at(text_at(page, "fullurl"), text_at(page, "title"), text)
            for page, text in zip(pages, await self._texts(pages), strict=True)
        ]

    async def extract(self, sources: Sequence[Source], language: Language) -> dict[str, str]:
        wanted = sources[:WHOLE_ARTICLES_MAX]
        pages = [
            dig(await self._get(language, titles=source.title, prop="extracts"), 0)
            for source in wanted
        ]
        return dict(zip((source.url for source in wanted), await self._texts(pages), strict=True))

    async def _find(self, query: str, language: Language) -> list[object]:
        pages = await self._get(
            language,
            generator="search",
            gsrsearch=query,
            gsrwhat="text",  # Or a stock MediaWiki searches only titles.
            gsrlimit=RESULTS_MAX,
            prop="extracts|info|pageprops",
            ppprop="disambiguation",
            inprop="url",
            exintro=1,
        )
        articles = (page for page in pages if dig(page, "pageprops", "disambiguation") is None)
        return sorted(articles, key=lambda page: count_at(page, "index"))[:RESULTS_MAX]

    async def _texts(self, pages: Sequence[object]) -> list[str]:
        """The extracts are HTML, because in plain ones ten to the power of 30 reads 1030."""
        bodies = [("text/html", text_at(page, "extract").encode()) for page in pages]
        try:
            documents = await parse_documents(self._world.processes, bodies) if bodies else []
        except Unavailable as error:
            raise Failure("unusable", error.reason) from error
        return [document.text for document in documents]

    async def _get(self, language: Language, **parameters: object) -> list[object]:
        common = {"action": "query", "format": "json", "formatversion": 2}
        base = self.config[settings.WIKIPEDIA_URL].replace("{lang}", language.partition("-")[0])
        about = "; ".join(filter(None, ["IRC bot", self.config[settings.WIKIPEDIA_CONTACT]]))
        headers = {"User-Agent": f"Mediabot/{__version__} ({about})"}
        url = f"{base}?{urlencode(common | parameters)}"
        request = Request(url, headers, seconds=CALL_SECONDS, max_bytes=REPLY_MAX_BYTES)
        body = await wire.exchange(self._world, request, lambda status, _: wire.by_status(status))
        if dig(body, "error"):
            code = code_at(body, "error", "code")
            reason = "service" if code.startswith(_PASSING_ERRORS) else "request"
            raise Failure("rate" if code in _RATE_ERRORS else reason, code, 200)
        return list_at(body, "query", "pages")
