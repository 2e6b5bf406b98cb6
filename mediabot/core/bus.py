"""The event bus.

An event goes to the listeners that existed when it was emitted, unless they have been removed
since. A one-shot listener is removed before it runs, and a listener that fails harms no other.
"""

import enum
import logging
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol

from mediabot.runtime.tasks import Flow, Scope

if TYPE_CHECKING:
    from mediabot.core.events import Said
    from mediabot.core.rooms import Room

log = logging.getLogger(__name__)

Topic = type | str  # An event's class, or an IRC verb.
Callback = Callable[[Any], Flow[None] | None]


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
    """One listener. `holding` and `per_room` are for listeners of `Said`; see `Feature.on_talk`."""

    __slots__ = (
        "active",
        "callback",
        "chanset",
        "holding",
        "once",
        "per_room",
        "scope",
        "stage",
        "topic",
    )

    def __init__(
        self,
        topic: Topic,
        callback: Callable[[Any], Any],
        scope: Scope,
        *,
        chanset: Flag | None = None,
        stage: Stage = Stage.OBSERVE,
        once: bool = False,
        holding: str = "",
        per_room: bool = False,
    ) -> None:
        self.topic = topic
        self.callback = callback
        self.scope = scope  # Runs the callback, if it is async.
        self.chanset = chanset  # The event's room must have it.
        self.stage = stage
        self.once = once
        self.holding = holding  # The line must hold this text.
        self.per_room = per_room  # `callback(room)` returns the room's own callback, or None.
        self.active = True


class Bus:
    def __init__(self) -> None:
        self.topics: dict[Topic, tuple[Subscription, ...]] = {}
        # Who hears each room's talk. Choosing them again for every line would cost more than most
        # of them do.
        self._hearers: dict[Room, list[tuple[str, Callback, Subscription]]] = {}

    def add(self, subscription: Subscription) -> Subscription:
        self.choose_hearers_again()
        listeners = (*self.topics.get(subscription.topic, ()), subscription)
        self.topics[subscription.topic] = tuple(sorted(listeners, key=lambda each: each.stage))
        return subscription

    def remove(self, subscription: Subscription) -> None:
        subscription.active = False
        self.choose_hearers_again()
        listeners = self.topics.pop(subscription.topic, ())
        if others := tuple(each for each in listeners if each is not subscription):
            self.topics[subscription.topic] = others

    def remove_scope(self, scope: Scope) -> None:
        for listeners in list(self.topics.values()):
            for subscription in listeners:
                if subscription.scope is scope:
                    self.remove(subscription)

    def choose_hearers_again(self) -> None:
        """Call this when a room's flags may have changed, or the bot has joined one."""
        self._hearers.clear()

    def emit(self, event: Any, verb: str = "") -> None:
        """Tell the listeners of any event but `Said`."""
        for listener in self.topics.get(verb or type(event), ()):
            try:
                if listener.active and (not listener.chanset or event.room.has(listener.chanset)):
                    if listener.once:
                        self.remove(listener)
                    callback = listener.callback  # As a method, it would be looked up slowly.
                    if flow := callback(event):
                        listener.scope.spawn(flow)
            except Exception:
                _report_bug(listener)

    def emit_talk(self, said: "Said") -> None:
        text = said.text
        for wanted, hear, listener in self._hearers.get(said.room) or self._choose_hearers(said):
            if wanted in text and listener.active:
                try:
                    if flow := hear(said):
                        listener.scope.spawn(flow)
                except Exception:
                    _report_bug(listener)

    def _choose_hearers(self, said: "Said") -> list[tuple[str, Callback, Subscription]]:
        room = said.room
        hearers = self._hearers[room] = []
        for listener in self.topics.get(type(said), ()):
            if listener.chanset is None or room.has(listener.chanset):
                try:
                    if hear := listener.callback(room) if listener.per_room else listener.callback:
                        hear = partial(self._hear_once, listener) if listener.once else hear
                        hearers.append((listener.holding, hear, listener))
                except Exception:
                    self._hearers.pop(room, None)  # The next line tries again.
                    _report_bug(listener)
        return hearers

    def _hear_once(self, listener: Subscription, said: "Said") -> Any:
        self.remove(listener)
        return listener.callback(said)


def _report_bug(listener: Subscription) -> None:
    log.exception("bug in a listener of %s", listener.scope.name)
