"""The indexes of all the folders of documents, and a search of those that one channel may read."""

import logging
from collections.abc import Sequence

from mediabot.plugin import DATA_DIR, Bot, Config, Unavailable
from mediabot.services.documents.index import Index, remove_others

from .folders import Manual, manuals_in
from .search import Source, section_source

log = logging.getLogger(__name__)

PARTS_MAX = 8  # From one folder, for one question.


class Library:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._thread = bot.world.workers(1)
        self._config: Config | None = None
        self._manuals: list[Manual] = []
        self._is_refreshing = False
        self.faults: dict[str, str] = {}  # Why a folder could not be indexed, by its section.

    @property
    def manuals(self) -> Sequence[Manual]:
        if self._config is not self._bot.config:
            self._config, self._manuals = self._bot.config, manuals_in(self._bot.config)
        return self._manuals

    async def refresh(self) -> None:
        """Follow the folders' changes. One that cannot be read keeps its last index."""
        if self._is_refreshing:
            return
        self._is_refreshing = True
        try:
            data_dir, manuals = self._bot.config[DATA_DIR], self.manuals
            await self._thread.run(lambda: remove_others(data_dir, [m.folder for m in manuals]))
            for manual in manuals:
                await self._refresh(manual)
        finally:
            self._is_refreshing = False

    async def _refresh(self, manual: Manual) -> None:
        try:
            if count := await self._index(manual).refresh(self._bot.world.processes):
                log.info("documents %s: %d file(s) indexed", manual.name, count)
            self.faults.pop(manual.name, None)
        except Unavailable as error:
            if self.faults.get(manual.name) != str(error):
                log.warning("documents %s: %s", manual.name, error)
            self.faults[manual.name] = str(error)

    async def search(self, manual: Manual, words: Sequence[str]) -> list[Source]:
        """Return the best sections, each with only those of its parts that matched."""
        parts = await self._index(manual).search(words, PARTS_MAX)
        sources = []
        for place in dict.fromkeys((part.file, part.anchor) for part in parts):
            own = sorted(part for part in parts if (part.file, part.anchor) == place)
            text = "\n".join(part.text for part in own)
            source = section_source(manual.reference(*place), own[0].title, own[0].heading, text)
            relevance = max(part.score for part in own) / parts[0].score
            sources.append(source._replace(relevance=relevance))
        return sources

    def _index(self, manual: Manual) -> Index:
        return Index(self._bot.config[DATA_DIR], manual.folder, self._thread)
