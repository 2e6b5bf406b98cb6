"""Draws a channel's next questions, from the source that the settings name."""

import logging
import os
from collections import defaultdict

from mediabot.plugin import Bot, Recent, Refusal, Room, shorten

from . import opentdb
from .files import CATEGORY_MAX_BYTES, Collection, key_of, split_topic
from .question import Question
from .settings import QUESTIONS, SOURCE

log = logging.getLogger("mediabot.trivia")

REMEMBERED_MAX = 1000  # This many recent questions per channel are repeated only as a last resort.
_SHIPPED = os.path.join(os.path.dirname(__file__), "questions")


class Supply:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._collections: dict[str, Collection] = {}  # By path.
        self._asked: dict[int, Recent[str, None]] = defaultdict(lambda: Recent(REMEMBERED_MAX))

    def forget_files(self) -> None:
        self._collections.clear()

    def note_asked(self, room: Room, question: Question) -> None:
        self._asked[room.id][question.text] = None

    async def collection(self, room: Room) -> Collection:
        shipped = os.path.join(_SHIPPED, f"{room.language}.txt")
        shipped = shipped if os.path.exists(shipped) else os.path.join(_SHIPPED, "en.txt")
        path = self._bot.config[QUESTIONS] or shipped
        if (found := self._collections.get(path)) is None:
            found = await self._bot.db.scan(lambda _: Collection(path))  # Off the bot's thread.
            for fault in found.faults:
                log.warning("%s", fault)
            if found.pools:
                self._collections[path] = found
        return found

    async def categories(self, room: Room) -> list[str]:
        if self._bot.config[SOURCE] == "opentdb":
            return sorted(opentdb.CATEGORIES)
        return sorted((await self.collection(room)).categories.values(), key=key_of)

    async def draw(self, room: Room, topic: str, count: int) -> list[Question]:
        """Return up to `count` questions, and at least one. `topic` is as a user typed it."""
        category, difficulty = split_topic(topic)
        key, is_online = key_of(category), self._bot.config[SOURCE] == "opentdb"
        key = opentdb.OTHER_NAMES.get(key, key) if is_online else key
        if key and key not in map(key_of, await self.categories(room)):
            raise Refusal(
                "There is no category called {name}. See {prefix}trivia categories",
                name=shorten(category, CATEGORY_MAX_BYTES),
                prefix=room.prefix,
            )
        draw = opentdb.fetch(self._bot, key, difficulty, count) if is_online else None
        questions = await (draw or self._from_files(room, key, difficulty, count))
        if not questions:
            raise Refusal("There are not enough questions of that kind.")
        return questions

    async def _from_files(
        self, room: Room, category: str, difficulty: str, count: int
    ) -> list[Question]:
        collection = await self.collection(room)
        if not collection.pools:
            raise Refusal(
                "The question files hold no question. A Master can say: {prefix}trivia check",
                prefix=room.prefix,
            )
        pool = collection.pools.get((category, difficulty), [])
        order = {text: place for place, text in enumerate(self._asked[room.id])}
        drawn = self._bot.world.random.sample(pool, min(len(pool), count + len(order)))
        return sorted(drawn, key=lambda question: order.get(question.text, -1))[:count]
