"""The event bus.

An event goes to the listeners that existed when it was emitted, unless they have been removed
since. A one-shot listener is removed before it runs, and a listener that fails harms no other.
"""

import enum
import logging
from collections.abc import Callable
from typing import Any, Protocol

from mediabot.runtime.tasks import Flow, Scope

log = logging.getLogger(__name__)

Topic = type | str  # An event's class, or an IRC verb.


class Stage(enum.IntEnum):
    """When a listener hears an event. Within a stage, listeners run in the order declared."""

    RECORD = enum.auto()  # The log, so that a line is kept before its answers.
    PROTECT = enum.auto()  # Flood protection, before anything answers.
    OBSERVE = enum.auto()  # The default.
    SHORTHAND = enum.auto()  # Short forms of commands, such as `nick++` and `?keyword`.
    ANSWER = enum.auto()  # Questions addressed to the bot, even those that hold a link.
    PREVIEW = enum.auto()  # Links.
    CHAT = enum.auto()  # Unprompted talk, if nothing has claimed the line.
    FALLBACK = enum.auto()  # Scripts, after whatever may claim the line.
    LAST = enum.auto()  # For what must follow every answer.


class Flag(Protocol):
    """What the bus needs of a chanset."""

    name: str
    default: bool


class Subscription:
    __slots__ = ("active", "callback", "chanset", "once", "scope", "stage", "topic")

    def __init__(
        self,
        topic: Topic,
        callback: Callable[[Any], Flow[None] | None],
        scope: Scope,
        *,
        chanset: Flag | None = None,
        stage: Stage = Stage.OBSERVE,
        once: bool = False,
    ) -> None:
        self.topic = topic
        self.callback = callback
        self.scope = scope  # Runs the callback, if it is async.
        self.chanset = chanset  # The event's room must have it.
        self.stage = stage
        self.once = once
        self.active = True


class Bus:
    def __init__(self) -> None:
        self.topics: dict[Topic, tuple[Subscription, ...]] = {}
        # The listeners for each channel's talk, by channel id. It is emptied when listeners or
        # flags change.
        self.shortlists: dict[int, tuple[Subscription, ...]] = {}

    def add(self, subscription: Subscription) -> Subscription:
        self.shortlists.clear()
        listeners = (*self.topics.get(subscription.topic, ()), subscription)
        self.topics[subscription.topic] = tuple(sorted(listeners, key=lambda each: each.stage))
        return subscription

    def remove(self, subscription: Subscription) -> None:
        subscription.active = False
        self.shortlists.clear()
        listeners = self.topics.pop(subscription.topic, ())
        if others := tuple(each for each in listeners if each is not subscription):
            self.topics[subscription.topic] = others

    def remove_scope(self, scope: Scope) -> None:
        for listeners in list(self.topics.values()):
            for subscription in listeners:
                if subscription.scope is scope:
                    self.remove(subscription)

    def switched_on(self, topic: Topic, has: Callable[[Flag], bool]) -> tuple[Subscription, ...]:
        """Return the listeners that a channel's flags enable."""
        listeners = self.topics.get(topic, ())
        return tuple(each for each in listeners if each.chanset is None or has(each.chanset))

    def emit(self, event: Any, verb: str = "", among: tuple[Subscription, ...] = ()) -> None:
        """Tell an event's listeners, or only those that `switched_on` has already chosen."""
        checks_flags = not among
        for listener in among or self.topics.get(verb or type(event), ()):
            try:
                if not listener.active:
                    continue
                if checks_flags and listener.chanset and not event.room.has(listener.chanset):
                    continue
                if listener.once:
                    self.remove(listener)
                callback = listener.callback  # Called as a method, it would be looked up slowly.
                if flow := callback(event):
                    listener.scope.spawn(flow)
            except Exception:
                log.exception("bug in a listener of %s", listener.scope.name)
