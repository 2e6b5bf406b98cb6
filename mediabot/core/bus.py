"""The event bus.

A dispatch runs over the listeners that there were when it began, less any removed since.
A one-shot listener is removed before it runs, and a listener that fails harms no other.
"""

import logging
from collections.abc import Callable
from typing import Any

from mediabot.core.rooms import Chanset
from mediabot.runtime.tasks import Flow, Scope

log = logging.getLogger(__name__)

Topic = type | str  # An event's class, or an IRC verb.


class Subscription:
    __slots__ = ("active", "callback", "chanset", "once", "order", "scope", "topic")

    def __init__(
        self,
        topic: Topic,
        callback: Callable[[Any], Flow[None] | None],
        scope: Scope,
        *,
        chanset: Chanset | None = None,
        order: int = 0,
        once: bool = False,
    ) -> None:
        self.topic = topic
        self.callback = callback
        self.scope = scope  # Runs the callback, if it is async.
        self.chanset = chanset  # The event's room must have it.
        self.order = order  # Lower runs first.
        self.once = once
        self.active = True


class Bus:
    def __init__(self) -> None:
        self.topics: dict[Topic, tuple[Subscription, ...]] = {}

    def add(self, subscription: Subscription) -> Subscription:
        listeners = (*self.topics.get(subscription.topic, ()), subscription)
        self.topics[subscription.topic] = tuple(sorted(listeners, key=lambda each: each.order))
        return subscription

    def remove(self, subscription: Subscription) -> None:
        subscription.active = False
        listeners = self.topics.pop(subscription.topic, ())
        if others := tuple(each for each in listeners if each.active):
            self.topics[subscription.topic] = others

    def remove_scope(self, scope: Scope) -> None:
        for listeners in list(self.topics.values()):
            for subscription in listeners:
                if subscription.scope is scope:
                    self.remove(subscription)

    def emit(self, event: Any, verb: str = "") -> None:
        for listener in self.topics.get(verb or type(event), ()):
            chanset = listener.chanset
            try:
                # `Room.has`, spelled out: this runs for every listener on every line.
                if chanset and not event.room.flags.get(chanset.name, chanset.default):
                    continue
                if not listener.active:
                    continue
                if listener.once:
                    self.remove(listener)
                if flow := listener.callback(event):
                    listener.scope.spawn(flow)
            except Exception:
                log.exception("bug in a listener of %s", listener.scope.name)
