"""Says a channel's responders, announcements and entry message when they are due.

The bot listens for lines only while some channel has a responder, and for arrivals only while
one has an entry message. None of the three is said while the outbox is behind.
"""

import unicodedata
from collections.abc import Callable, Collection
from functools import partial
from sqlite3 import Connection
from typing import Any, TypeVar

from mediabot.plugin import (
    Bot,
    IrcCall,
    Room,
    Stage,
    Subscription,
    Timer,
    User,
    Visit,
    events,
    search,
)

from . import automatic_queries as queries
from . import template
from .automatic_queries import Automatic
from .declaration import feature

T = TypeVar("T")

SAME_ANSWER_SECONDS = 30  # Between two uses of one responder.
ANSWERS = (4, 60)  # Per channel: at most 4 answers in 60 seconds. Others are skipped.
SPARE_CHARS = 12  # A line can be this much longer than its trigger, for colours and spaces.
ARRIVAL_SECONDS = 2  # Arrivals are gathered for this long, to tell a person from a crowd.
CROWD = 5  # This many arrivals together are a wave or a netsplit's end, and get no message.
ENTRY_NOTICES = (8, 60)  # Per channel: at most 8 in 60 seconds. Others are skipped.
RETURN_SECONDS = 3600  # No entry message for somebody who got it, or quit, this recently.

_NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalpha())


def _letters(text: str) -> bytes:
    """Return a text's letters a to z, which are the same whatever its case and accents."""
    letters = unicodedata.normalize("NFKD", text.casefold()).encode("ascii", "ignore")
    return letters.translate(None, _NOT_LETTERS)


class _Sieve:
    """Rules out nearly every line that is no trigger, far faster than folding it would."""

    def __init__(self, triggers: Collection[str]) -> None:
        self.triggers = triggers
        self.longest = max(map(len, triggers)) + SPARE_CHARS
        self.letters = set(map(_letters, triggers))


class Speaker:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._scope = bot.scope(feature.name)
        self._channels: dict[int, Automatic] = {}
        self._sieves: dict[int, _Sieve] = {}
        self._timers: dict[int, dict[str, Timer]] = {}
        self._arrivals: dict[int, list[User]] = {}
        self._subscriptions: list[Subscription] = []

    async def load(self) -> None:
        for room_id in await self._bot.db.read(queries.channels):
            stored = await self._bot.db.read(queries.of_channel, room_id)
            self._adopt(room_id, self._channels.get(room_id, stored))

    async def change(
        self, room: Room, query: Callable[[Connection, int, T], None], value: T
    ) -> None:
        def write(db: Connection) -> Automatic:
            query(db, room.id, value)
            return queries.of_channel(db, room.id)

        self._adopt(room.id, await self._bot.db.write(write))

    def _adopt(self, room_id: int, automatic: Automatic) -> None:
        self._forget(room_id)
        self._channels[room_id] = automatic
        if automatic.responders:
            self._sieves[room_id] = _Sieve(automatic.responders)
        for key in automatic.announcements:
            self._schedule(room_id, key, self._bot.now())
        self._listen()

    def _forget(self, room_id: int) -> None:
        self._channels.pop(room_id, None)
        self._sieves.pop(room_id, None)
        for timer in self._timers.pop(room_id, {}).values():
            timer.cancel()

    def _forget_purged(self, _: events.DirectoryChanged) -> None:
        registered = {each.id for each in self._bot.directory.snapshot.channels}
        for room_id in self._channels.keys() - registered:
            self._forget(room_id)

    def _listen(self) -> None:
        listeners: dict[type, Callable[[Any], None]]
        listeners = {events.DirectoryChanged: self._forget_purged}
        if self._sieves:
            listeners[events.Said] = self._hear
        if any(each.entry_message for each in self._channels.values()):
            listeners |= {events.Joined: self._joined, events.Quit: self._quit}
        for subscription in self._subscriptions:
            self._bot.bus.remove(subscription)
        self._subscriptions = [
            self._bot.bus.add(Subscription(topic, listener, self._scope, stage=Stage.ANSWER))
            for topic, listener in listeners.items()
        ]

    def _hear(self, said: events.Said) -> None:
        text, sieve = said.text, self._sieves.get(said.room.id)
        if sieve is None or len(text) > sieve.longest:
            return
        if text.isascii() and text.isprintable() and "  " not in text:
            key = text.lower().strip()  # What `search.fold` would give, ten times sooner.
        elif _letters(text) in sieve.letters:
            key = search.fold(text)
        else:
            return
        if key in sieve.triggers:
            self._respond(said, key)

    def _respond(self, said: events.Said, key: str) -> None:
        if said.claimed or said.is_command or said.addressed or said.from_bot or said.is_action:
            return
        bot, room, turn = self._bot, said.room, ("responder", said.room.id, key)
        responder = self._channels[room.id].responders[key]
        if (
            bot.world.random.randrange(100) < responder.chance
            and not room.network.outbox.is_behind
            and not bot.limits.wait(turn, 1, SAME_ANSWER_SECONDS)
            and bot.limits.take(("responders", room.id), *ANSWERS)
        ):
            bot.limits.take(turn, 1, SAME_ANSWER_SECONDS)
            said.claimed = True
            _say(room, responder.template, responder.phrase, said.user.nick)
            bot.db.write(queries.count_hit, room.id, key)  # A lost count is no failure to report.

    def _schedule(self, room_id: int, key: str, after: float) -> None:
        due = self._channels[room_id].announcements[key].next_after(after)
        announce = partial(self._announce, room_id, key, due)
        timer = self._scope.later(due - self._bot.now(), announce)
        self._timers.setdefault(room_id, {})[key] = timer

    def _announce(self, room_id: int, key: str, due: float) -> None:
        # At least `due + 1`, since a timer can fire early.
        self._schedule(room_id, key, max(due + 1, self._bot.now()))
        room, announcement = self._bot.room(room_id), self._channels[room_id].announcements[key]
        if room and room.channel and not room.network.outbox.is_behind:
            _say(room, announcement.template, announcement.name, room.network.state.me.nick)

    def _entry_message(self, room: Room) -> str:
        return self._channels[room.id].entry_message if room.id in self._channels else ""

    def _is_new(self, room: Room, user: User) -> bool:
        """Tell whether somebody was not here lately, and note that they are now."""
        return self._bot.limits.take(("entered", room.id, user.source), 1, RETURN_SECONDS)

    def _quit(self, event: events.Quit) -> None:
        for room in filter(self._entry_message, event.rooms):
            self._is_new(room, event.user)

    def _joined(self, event: events.Joined) -> None:
        room, user = event
        if user is room.network.state.me or not self._entry_message(room):
            return
        if room.id not in self._arrivals:
            self._scope.later(ARRIVAL_SECONDS, partial(self._welcome, room))
        if len(arrivals := self._arrivals.setdefault(room.id, [])) < CROWD:
            arrivals.append(user)

    def _welcome(self, room: Room) -> None:
        arrivals, text = self._arrivals.pop(room.id), self._entry_message(room)
        if len(arrivals) >= CROWD or not text or room.network.outbox.is_behind:
            return
        limits, notices = self._bot.limits, ("entry notices", room.id)
        for user in arrivals:
            is_here = room.channel in user.channels
            if is_here and not limits.wait(notices, *ENTRY_NOTICES) and self._is_new(room, user):
                limits.take(notices, *ENTRY_NOTICES)
                scene = template.scene_in(room, "entrymsg", user.nick)
                call = IrcCall(room.network, user, None)
                call.subject = room  # So the notice is dropped if they leave first.
                call.notice(f"[{room.name}] {template.expand(text, scene)}")


def _say(room: Room, text: str, name: str, nick: str) -> None:
    is_action, text = template.split_action(text)
    Visit(room).say(template.expand(text, template.scene_in(room, name, nick)), action=is_action)
