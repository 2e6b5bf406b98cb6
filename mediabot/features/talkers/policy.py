"""When each talker should consider speaking. Nothing here changes state.

A veto is the first reason that applies, or None.
"""

from mediabot.plugin import Visit, events, plain

from . import SPARK
from .observer import Watch, is_listed, not_talk
from .settings import SPARK_MIN_SILENCE, WIT_IGNORE_NICKS

PROMPT_MAX_CHARS = 800
MOVED_ON_LINES = 4  # Further lines from people, after which a remark would land out of place.
MOVED_ON_SECONDS = 45
AUDIENCE_SECONDS = 2 * 3600
CALM_LINES = 10  # In a minute. Above that, chatter is damped.
DAMPING_FLOOR = 0.1


def wit_veto(said: events.Said, cooling_down: bool) -> str | None:
    if is_listed(said.room, said.user, WIT_IGNORE_NICKS):
        return "bot"
    if reason := not_talk(said):
        return reason
    text = plain(said.text)
    if not text:
        return "empty"
    if len(text) > PROMPT_MAX_CHARS:
        return "too_long"
    return "cooldown" if cooling_down else None


def spark_veto(watch: Watch, sparking: bool, cooling_down: bool) -> str | None:
    if reason := Visit(watch.room, SPARK).veto():
        return reason
    if watch.flooded:
        return "flood_suppression"
    if sparking:
        return "event_active"
    if watch.wit_pending:
        return "wit_pending"
    people = watch.audience(AUDIENCE_SECONDS)
    if not people:
        return "insufficient_humans"
    needed = watch.room.network.bot.config[SPARK_MIN_SILENCE] * silence_factor(people)
    if watch.silence > needed + AUDIENCE_SECONDS:
        return "no_human_activity"
    if cooling_down:
        return "cooldown"
    return "not_quiet" if watch.silence < needed else None


def silence_factor(people: int) -> float:
    """Scale the silence that Spark waits for: it waits longer when fewer people talked."""
    if people < 3:
        return 1.5 if people == 2 else 2.0
    return 1.0 if people < 6 else 0.6


def chatter_chance(percent: int, lines_last_minute: int) -> float:
    damping = CALM_LINES / max(CALM_LINES, lines_last_minute)
    return percent / 100 * max(DAMPING_FLOOR, damping)


class Moment:
    """A point in a channel's talk. As a guard, it says when a remark on it has come too late."""

    def __init__(self, watch: Watch, lines: int = MOVED_ON_LINES, reason: str = "moved_on") -> None:
        self._watch = watch
        self._now = watch.room.network.bot.loop.clock.monotonic
        self._line_limit = watch.human_lines + lines
        self._deadline = self._now() + MOVED_ON_SECONDS
        self._reason = reason
        self._newcomers = watch.newcomers

    @property
    def expired(self) -> bool:
        return self._now() > self._deadline

    def __call__(self) -> str | None:
        if self._watch.ended:  # The flag went off, even if it is on again.
            return "disabled"
        if self._watch.flooded:
            return "flood_suppression"
        if self._watch.newcomers != self._newcomers:
            return "newcomer"
        if self._watch.human_lines >= self._line_limit:
            return self._reason
        return "expired" if self.expired else None
