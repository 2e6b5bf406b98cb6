"""Hailo: learns a channel's talk, and answers in kind. No model is involved.

A reply is made from the brain of the channel that it is for, and can leave for that one only.
Until the ignore list has been read, it neither learns nor speaks.
"""

import re
from collections.abc import Callable
from random import Random
from sqlite3 import Connection

from mediabot.plugin import (
    LOG,
    Bot,
    Config,
    Future,
    IrcCall,
    RateLimit,
    Room,
    Text,
    User,
    events,
    has_open_history,
    plain,
    render,
    signature_of,
)

from . import HAILO, HAILO_CHATTER, feature, markov, policy, queries, settings
from .emission import Ticket, Voice, text_fault
from .learning import Learning
from .observer import Watch, is_listed, not_talk
from .queries import Lesson, Preferences
from .sender import Sender

DEFAULT_PERCENT = 3
EXCUSE_SECONDS = 600

VOICE = Voice("hailo", HAILO)

_NICK = re.compile(r"[\w\[\]\\`^{|}-]+")
_EXCUSE = Text("I am still learning how people talk here.")


def read_line(said: events.Said) -> tuple[str, bool]:
    """Remove a leading `ben:` and the bot's nick from a line, and tell whether it named the bot."""
    state, words = said.room.network.state, plain(said.addressed or said.text).split()
    if words and words[0][-1] in ":,":
        addressee = state.user(words[0][:-1].lstrip("@"))
        if addressee and addressee is not state.me and said.room.channel in addressee.channels:
            del words[0]
    fold, me = state.isupport.fold, state.me.key
    kept = words
    if me in fold(said.text):
        kept = [word for word in words if me not in map(fold, _NICK.findall(word))]
    return " ".join(kept), bool(said.addressed) or len(kept) < len(words)


def _is_worth_learning(text: str, config: Config) -> bool:
    """It learns only what it would be allowed to say: no link, no command."""
    words = len(text.split())
    sized = config[settings.LEARN_MIN_WORDS] <= words <= config[settings.LEARN_MAX_WORDS]
    return sized and not text_fault(text, config)


class Hailo:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self.learning = bot.service(Learning)
        self._limits = RateLimit(bot.loop.clock)
        self._preferences: Preferences | None = None
        self._reading: Future[None] | None = None

    def wake(self) -> None:
        """Read the preferences, unless that is done or under way."""
        if self._preferences is None and (self._reading is None or self._reading.done):
            self._reading = self._bot.scope(feature.name).spawn(self._read_preferences())

    async def preferences(self) -> Preferences:
        return self._preferences or await self._bot.db.read(queries.preferences)

    async def change(self, query: Callable[[Connection], None]) -> None:
        """Write a preference, and return once it is both durable and in force."""

        def write(db: Connection) -> Preferences:
            query(db)
            return queries.preferences(db)

        self._preferences = await self._bot.db.write(write)

    def hear(self, said: events.Said, watch: Watch) -> None:
        network = said.room.network
        learns = network.heard_at >= self.learning.full_until and not said.is_action
        self.wake()
        if not_talk(said) or self._ignores(said.room, said.user):
            return
        text, named = read_line(said)
        if named or self._feels_like_chatting(watch):
            self._answer(said, watch, text, named)
        if learns and said.room.has(LOG) and _is_worth_learning(text, network.config):
            by = signature_of(network, said.user)
            self.learning.add(said.room, Lesson(by.nick_key, by.services, by.account_id, text))

    async def _read_preferences(self) -> None:
        found = await self.preferences()
        self._preferences = self._preferences or found  # A change meanwhile is newer.

    def _ignores(self, room: Room, user: User) -> bool:
        return (
            self._preferences is None
            or (room.network.name, user.key) in self._preferences.ignored
            or is_listed(room, user, settings.IGNORE_NICKS)
        )

    def _feels_like_chatting(self, watch: Watch) -> bool:
        if not (self._preferences and watch.room.has(HAILO_CHATTER)) or watch.flooded:
            return False
        percent = self._preferences.percents.get(watch.room.id, DEFAULT_PERCENT)
        chance = policy.chatter_chance(percent, watch.lines_within(60))
        return self._bot.world.random.random() < chance

    def _answer(self, said: events.Said, watch: Watch, prompt: str, named: bool) -> None:
        bot, room, config = self._bot, said.room, self._bot.config
        limits = [
            (("interval", room.id), 1, config[settings.REPLY_INTERVAL]),
            (("burst", room.id), config[settings.FLOOD_MAX_REPLIES], config[settings.FLOOD_WINDOW]),
        ]
        resting = any(self._limits.wait(*limit) for limit in limits)
        said.claimed = named or not resting
        if resting or (named and not bot.dispatcher.admit(IrcCall(room.network, said.user, room))):
            if self._limits.take(("log", room.id), 1, 60):
                VOICE.log(room, "policy", "no_reply", "cooldown")
            return
        for limit in limits:
            self._limits.take(*limit)
        if not has_open_history(room):  # A reply can hold most of a line from before somebody came.
            is_closed = room.channel and room.channel.modes_known
            if named and is_closed and self._limits.take(("closed", room.id), 1, EXCUSE_SECONDS):
                needed = Text(
                    "This channel is not public, so I keep its past talk to myself. A manager can "
                    "say: {prefix}chanset +OpenHistory",
                    prefix=room.prefix,
                )
                IrcCall(room.network, said.user, room).notice(needed, private=False)
            return
        ticket = self._ticket(said, watch, named)
        ticket.log("policy", "consider", "named" if named else "chatter")
        bot.scope(feature.name).spawn(self._reply(ticket, prompt, named))

    def _ticket(self, said: events.Said, watch: Watch, named: bool) -> Ticket:
        room, erasures, moment = said.room, self.learning.erasures, policy.Moment(watch)

        def untimely() -> str | None:
            if self.learning.erasures != erasures:
                return "forgotten"
            if self._ignores(room, said.user):
                return "ignored"
            if not has_open_history(room):
                return "closed"
            if named:  # Somebody is waiting for it, however much the others talk.
                return "expired" if moment.expired else None
            return moment() if room.has(HAILO_CHATTER) else "disabled"

        return Ticket(VOICE, room, untimely)

    async def _reply(self, ticket: Ticket, prompt: str, named: bool) -> None:
        bot, room = self._bot, ticket.room
        random = Random(bot.world.random.getrandbits(64))  # The reading thread's own.
        earlier_lines = self.learning.hurry()  # The prompt is not among them yet.
        with ticket.thinking():
            text = await bot.db.read(markov.compose, room.id, prompt, random)
            if text is None and earlier_lines:  # A young brain needs every line.
                await earlier_lines
                text = await bot.db.read(markov.compose, room.id, prompt, random)
        if text is None:
            ticket.log("brain", "no_reply", "nothing_to_say")
            if not (named and self._limits.take(("excuse", room.id), 1, EXCUSE_SECONDS)):
                return
        bot.service(Sender).send(ticket, text or render(_EXCUSE, room.language))
