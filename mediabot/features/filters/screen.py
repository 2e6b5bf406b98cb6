"""Applies a channel's filters: to what people say there, and to what the bot says there."""

import re
from collections.abc import Iterator, Sequence

from mediabot.plugin import (
    Bot,
    Refusal,
    Room,
    Stage,
    Subscription,
    Text,
    User,
    events,
    strip_formatting,
)
from mediabot.services.enforcement import ACTIONS, enforcer_for
from mediabot.services.links import has_link

from . import feature, queries
from .queries import CAPS, COLOURS, LINKS, WORD, Filter
from .words import Words, visible

CAPS_LETTERS = 12  # A line with fewer letters is never shouting.

WHY = {
    WORD: Text("a banned word"),
    LINKS: Text("a link from a stranger"),
    CAPS: Text("too many capitals"),
    COLOURS: Text("colours"),
}
_COLOUR = re.compile(r"\x03\d|\x04[0-9a-fA-F]{6}")


class Screen:
    """The `screen` of a room that has filters."""

    def __init__(self, room: Room, filters: Sequence[Filter]) -> None:
        self._room = room
        self.enforcer = enforcer_for(room)
        self.use(filters)

    def use(self, filters: Sequence[Filter]) -> None:
        self._by_key = {each.key: each for each in filters if each.kind == WORD}
        self._by_kind = {each.kind: each for each in filters}
        self._words = Words(self._by_key)

    def broken_by(self, text: str) -> list[Filter]:
        """Return the filters that a stranger's line would break, the harshest first."""
        return sorted(self._broken_by(text), key=lambda each: -ACTIONS.index(each.action))

    def hear(self, user: User, text: str) -> bool:
        """Act on a line, and tell whether it was forbidden."""
        self.enforcer.spoke(user)
        if broken := self._binding(user, text):
            self.enforcer.punish(user, broken.action, WHY[broken.kind])
        return broken is not None

    def vet(self, user: User, text: str) -> None:
        if broken := self._binding(user, text):
            why = WHY[broken.kind]
            raise Refusal(
                "That is not allowed in {channel}: {why}.", channel=self._room.name, why=why
            )

    def clean(self, text: str) -> str:
        if COLOURS in self._by_kind and _COLOUR.search(text):
            text = strip_formatting(text)
        if WORD in self._by_kind:
            text = self._words.censor(text)
        if self._shouts(text):
            words = text.split(" ")
            text = " ".join(word if self._keeps_case(word) else word.lower() for word in words)
        return text

    def _binding(self, user: User, text: str) -> Filter | None:
        broken = self.broken_by(text)
        if not broken or self.enforcer.is_staff(user):
            return None
        return next((x for x in broken if x.kind != LINKS or self.enforcer.is_stranger(user)), None)

    def _broken_by(self, text: str) -> Iterator[Filter]:
        kinds = self._by_kind
        if WORD in kinds:
            yield from {hit.key: self._by_key[hit.key] for hit in self._words.find(text)}.values()
        if LINKS in kinds and has_link(visible(text)):
            yield kinds[LINKS]
        if self._shouts(text):
            yield kinds[CAPS]
        if COLOURS in kinds and _COLOUR.search(text):
            yield kinds[COLOURS]

    def _shouts(self, text: str) -> bool:
        if CAPS not in self._by_kind or sum(map(str.isupper, text)) < CAPS_LETTERS // 2:
            return False
        said = "".join(word for word in visible(text).split() if not self._keeps_case(word))
        capitals = sum(map(str.isupper, said))
        letters = sum(map(str.isalpha, said))
        return (
            letters >= CAPS_LETTERS and 100 * capitals >= int(self._by_kind[CAPS].value) * letters
        )

    def _keeps_case(self, word: str) -> bool:
        """Nobody chooses the capitals of a link, or of another's nick."""
        return has_link(word) or self._room.network.state.user(word.strip(":,@")) is not None


class Screens:
    """Gives each room its screen. It listens to talk only while some room has one."""

    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._scope = bot.scope(feature.name)
        self._filters: dict[int, list[Filter]] = {}
        self._screens: dict[Room, Screen] = {}
        self._listeners: list[Subscription] = []
        for topic in (events.DirectoryChanged, events.Reloaded):  # Rooms come and go with these.
            bot.bus.add(Subscription(topic, lambda _: self._attach(), self._scope))

    def of(self, room: Room) -> Screen | None:
        return self._screens.get(room)

    async def load_all(self) -> None:
        for room_id in await self._bot.db.read(queries.filtered_channels):
            await self.load(room_id)

    async def load(self, room_id: int) -> None:
        self._filters[room_id] = filters = await self._bot.db.read(queries.of, room_id)
        if (room := self._bot.room(room_id)) and (screen := self.of(room)):
            screen.use(filters)
        self._attach()

    def _attach(self) -> None:
        known, self._screens = self._screens, {}
        for room in self._bot.rooms():
            if filters := self._filters.get(room.id):
                self._screens[room] = known.get(room) or Screen(room, filters)
            room.screen = self.of(room)
        if self._screens and not self._listeners:
            self._listen()
        while self._listeners and not self._screens:
            self._bot.bus.remove(self._listeners.pop())

    def _listen(self) -> None:
        self._listeners = [
            self._bot.bus.add(Subscription(topic, self._hear, self._scope, stage=Stage.PROTECT))
            for topic in (events.Said, events.Noticed, events.Unheeded)
        ]
        joins = Subscription(events.Joined, self._joined, self._scope)
        self._listeners.append(self._bot.bus.add(joins))

    def _hear(self, event: events.Said | events.Noticed | events.Unheeded) -> None:
        screen = self._screens.get(event.room)
        if screen and screen.hear(event.user, event.text) and isinstance(event, events.Said):
            event.claimed = True

    def _joined(self, event: events.Joined) -> None:
        if screen := self.of(event.room):
            screen.enforcer.joined(event.user)
