"""A SearXNG instance. It gives only excerpts, so the bot reads the pages itself."""

import re
from collections.abc import Sequence
from urllib.parse import urlencode

from mediabot.plugin import Language, Request, Task, Unavailable
from mediabot.services.ai import wire
from mediabot.services.ai.wire import Failure, list_at, text_at
from mediabot.services.markup import fetch

from . import dates, settings
from .search import (
    CALL_SECONDS,
    QUERY_MAX_CHARS,
    REPLY_MAX_BYTES,
    RESULTS_MAX,
    Engine,
    Search,
    Source,
    source_at,
)

# At the start of a word, these choose an engine, a redirect, a language or a timeout.
_OPERATOR = re.compile(r"(?<!\S)[!:<]+")
_RANGE_DAYS = {"day": 1, "month": 30, "year": 365}


class Searxng(Engine):
    name = "SearXNG"
    takes_questions = True

    async def search(self, search: Search) -> list[Source]:
        query = _OPERATOR.sub("", search.query[:QUERY_MAX_CHARS])
        parameters = {"q": query, "format": "json"}
        if search.window and not search.is_broad:  # It leaves out engines that have no dates.
            age = (dates.day_at(self._world.loop.clock.time()) - search.window.first).days
            if fitting := [name for name, days in _RANGE_DAYS.items() if age < days]:
                parameters["time_range"] = fitting[0]
        url = f"{self.config[settings.SEARXNG_URL]}/search?{urlencode(parameters)}"
        request = Request(url, seconds=CALL_SECONDS, max_bytes=REPLY_MAX_BYTES)
        body = await wire.exchange(self._world, request, self._failure)
        results = list_at(body, "results")
        if not results and list_at(body, "unresponsive_engines"):
            raise Failure("service", "unresponsive_engines", 200)
        return [
            source_at(
                text_at(each, "url"),
                text_at(each, "title"),
                text_at(each, "content"),
                dates.parse(text_at(each, "publishedDate")),
            )
            for each in results[:RESULTS_MAX]
        ]

    async def extract(self, sources: Sequence[Source], language: Language) -> dict[str, str]:
        loop = self._world.loop
        tasks = {source.url: Task(loop, self._read(source.url, language)) for source in sources}
        try:
            return {url: await task for url, task in tasks.items()}
        finally:
            for task in tasks.values():
                task.cancel()

    async def _read(self, url: str, language: Language) -> str:
        try:
            return (await fetch.read_document(self._world, self.config, url, language)).text
        except Unavailable:
            return ""

    @staticmethod
    def _failure(status: int, _: object) -> Failure:
        if status == 403:  # Its settings do not list the format.
            return Failure("request", "json_is_off", status)
        return Failure("request", "", status) if status == 404 else wire.by_status(status)
