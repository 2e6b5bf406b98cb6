"""A protocol line or a message, from the moment it is queued until its fate is known."""

import enum
import logging
import math
from collections.abc import Callable, Hashable
from functools import partial
from typing import NamedTuple, Protocol

from mediabot.config.schema import Config
from mediabot.irc.state import State
from mediabot.runtime.loop import run_isolated

# Asked as a line is about to leave. It returns the reason to drop the line, or None.
Guard = Callable[[], str | None]
# Told once what became of a message: None for success, else why not.
Done = Callable[[str | None], object]


class Link(Protocol):
    """What an outbox needs of its network."""

    config: Config
    state: State
    log: logging.Logger

    def wants_plain_text(self, key: str) -> bool: ...

    def screened(self, key: str, text: str) -> str: ...

    def report_said(self, key: str, text: str, kind: int) -> None: ...

    def report_dropped(self, reason: str) -> None: ...


class Lane(enum.IntEnum):
    """The most urgent comes first."""

    ORDERS = 0  # What a person has ordered, and what keeps the bot in its channels.
    AUTOMATIC = 1  # The bot's own moderation.
    STAFF_ANSWERS = 2  # To a command that needs a level.
    ANSWERS = 3  # In a channel, or to somebody who has logged in.
    DELIVERIES = 4  # Tells, reminders and feed items.
    STRANGERS = 5  # Private answers to people who have not logged in.
    QUERIES = 6  # WHO, ban lists and the like.


class Asker(NamedTuple):
    """Who waits for an answer. One person's answers keep their order."""

    key: Hashable
    lane: Lane = Lane.ANSWERS
    # Given a private text that the server will not pass on yet. True if it has said it elsewhere.
    divert: Callable[[str], bool] = lambda _: False
    is_logged: bool = True  # False keeps a channel's line out of that channel's log.


class Outgoing:
    """A message has a `target`, and `text` is what is left of it. Else `text` is a whole line."""

    __slots__ = (
        "asker",
        "done",
        "guard",
        "held_until",
        "key",
        "kind",
        "lane",
        "queued_at",
        "stale_at",
        "taken",
        "target",
        "text",
        "unconfirmed",
    )

    def __init__(self, lane: Lane, text: str, guard: Guard | None, done: Done | None) -> None:
        self.lane = lane
        self.text = text
        self.guard = guard
        self.done = done
        self.taken: Done | None = None
        self.asker: Asker | None = None
        self.target = self.key = ""
        self.kind = 0  # Of `store.log.Kind`.
        self.queued_at = 0.0
        self.stale_at = math.inf
        self.held_until = math.inf  # When to drop it, if the limit on new targets is holding it.
        self.unconfirmed = 0  # Lines that have left, and that the server has yet to take.

    def report_left(self, reason: str | None = None) -> None:
        done, self.done = self.done, None
        if done:
            run_isolated(partial(done, reason))

    def report_taken(self, reason: str | None = None) -> None:
        taken, self.taken = self.taken, None
        if taken:
            run_isolated(partial(taken, reason))

    def fail(self, reason: str) -> None:
        """Give up the part of the message that has not been sent."""
        self.text = ""
        self.report_left(reason)
        self.report_taken(reason)
