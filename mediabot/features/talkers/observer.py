"""What the talkers have lately seen of a channel. It lives in memory only.

A `Watch` covers one unbroken stay with a talker's flag on, so it has missed no line.
Words are kept only under +Wit or +Spark, and only those of plain talk between people.
"""

from bisect import bisect_left
from collections import deque
from typing import NamedTuple

from mediabot.plugin import (
    Bot,
    Person,
    Recent,
    Room,
    Setting,
    Signature,
    Subscription,
    User,
    events,
    has_open_history,
    plain,
    rank_of,
    signature_of,
)
from mediabot.services.ai import META_AI

from . import HAILO, SPARK, WIT, feature
from .emission import looks_like_a_command
from .settings import WIT_IGNORE_NICKS

CONTEXT_LINES = 8
TALKERS_MAX = 32  # The one who spoke longest ago is forgotten.
TIMES_MAX = 100  # A busier minute counts as this many lines.
FLOOD_LINES = 20
FLOOD_WINDOW_SECONDS = 10
FLOOD_SILENCE_SECONDS = 180  # More traffic meanwhile does not extend it.


class Remark(NamedTuple):
    at: float
    speaker: User | None  # None for the bot.
    text: str
    author: Signature = Signature()


def is_listed(room: Room, user: User, nicks: Setting[tuple[str, ...]]) -> bool:
    return user.key in map(room.network.fold, room.network.bot.config[nicks])


def not_talk(said: events.Said) -> str | None:
    """Return the reason why the talkers ignore a line, if they do."""
    if said.from_bot:
        return "bot"
    text = said.addressed or said.text
    has_mark = not text[:1].isalnum()  # Most lines are spared the cleaning.
    if said.is_command or (has_mark and looks_like_a_command(plain(text), said.room.prefix)):
        return "command"
    if said.addressed and said.room.has(META_AI):
        return "council"
    return "claimed" if said.claimed else None


class Watch:
    def __init__(self, room: Room) -> None:
        self.room = room
        self.stay = room.channel
        self.ended = False
        self.remarks: deque[Remark] = deque(maxlen=CONTEXT_LINES)
        self.talkers: Recent[User, float] = Recent(TALKERS_MAX)  # To when they last talked.
        self.human_lines = 0
        self.newcomers = 0  # Counts the joins of people who may not see the earlier talk.
        self.wit_pending = False
        # When each of Wit's reasons for skipping a line was last logged.
        self.refusals_logged: dict[str, float] = {}
        self.line_was_in_flood = False
        self._now = room.network.bot.loop.clock.monotonic
        self._last_human_at = self._now()
        self._times: deque[float] = deque(maxlen=TIMES_MAX)
        self._flooded_until = 0.0

    @property
    def flooded(self) -> bool:
        return self._now() < self._flooded_until

    @property
    def silence(self) -> float:
        return self._now() - self._last_human_at

    @property
    def keeps_words(self) -> bool:
        return self.room.has(WIT) or self.room.has(SPARK)

    def lines_within(self, seconds: float) -> int:
        return len(self._times) - bisect_left(self._times, self._now() - seconds)

    def audience(self, seconds: float) -> int:
        """Count the people still here who talked in the last `seconds` before the silence."""
        since = self._last_human_at - seconds
        return sum(at >= since and self.stay in user.channels for user, at in self.talkers.items())

    def see(self, said: events.Said, now: float) -> None:
        self._times.append(now)
        if not said.from_bot:
            self.break_silence(now)
        self.line_was_in_flood = now < self._flooded_until
        if self.line_was_in_flood:  # A flood is no conversation, so none of it is kept.
            return
        if self.lines_within(FLOOD_WINDOW_SECONDS) >= FLOOD_LINES:
            self.line_was_in_flood, self._flooded_until = True, now + FLOOD_SILENCE_SECONDS
        if not self.keeps_words or is_listed(self.room, said.user, WIT_IGNORE_NICKS):
            return
        if not not_talk(said) and (text := plain(said.text)):
            self.talkers[said.user] = now
            text = f"/me {text}" if said.is_action else text
            author = signature_of(self.room.network, said.user)
            self.remarks.append(Remark(now, said.user, text, author))

    def break_silence(self, now: float) -> None:
        self.human_lines += 1
        self._last_human_at = now

    def see_own(self, text: str) -> None:
        self.remarks.append(Remark(self._now(), None, text))

    def forget(self, person: Person) -> None:
        network = self.room.network.name
        kept = [each for each in self.remarks if not each.author.is_of(person, network)]
        self.remarks = deque(kept, CONTEXT_LINES)


class Observer:
    """Holds at most one `Watch` for each registered channel."""

    def __init__(self, bot: Bot) -> None:
        self._watches: dict[Room, Watch] = {}
        self._bot = bot
        scope = bot.scope(feature.name)
        bot.bus.add(Subscription(events.DirectoryChanged, self._follow_flags, scope))
        bot.bus.add(Subscription(events.Joined, self._joined, scope))
        bot.bus.add(Subscription(events.Forgetting, self._forget, scope))

    def watch(self, room: Room) -> Watch:
        watch = self._watches.get(room)
        if watch is None or watch.stay is not room.channel:
            watch = self._watches[room] = Watch(room)
        return watch

    def _follow_flags(self, _: events.DirectoryChanged) -> None:
        registered = set(self._bot.rooms())
        for room, watch in list(self._watches.items()):
            if room not in registered or not (watch.keeps_words or room.has(HAILO)):
                self._watches.pop(room).ended = True
            elif not watch.keeps_words:
                watch.remarks.clear()

    def _joined(self, event: events.Joined) -> None:
        """A closed channel keeps its past from somebody who comes in with no level."""
        watch, room = self._watches.get(event.room), event.room
        if watch and not has_open_history(room) and rank_of(room, event.user) < 1:
            watch.remarks.clear()
            watch.newcomers += 1

    def _forget(self, event: events.Forgetting) -> None:
        for watch in self._watches.values():
            watch.forget(event.person)
