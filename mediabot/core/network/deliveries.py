"""Delivers stored messages, such as reminders, and strikes each off: marks it as delivered.

- A message is struck off only after the server has taken all of it. Until then its row stays in
  the database, and its owner sends it again after a restart.
- What the server has taken is not sent again: a receipt stands for it until its row is gone.
  Only a line that was on its way when the link or the process died can come twice.
- Each channel or nick has one line on its way at a time, in the order given.
- After a refusal one line is tried after each pause, however many wait, and the pauses double.
  A new message, or a change that may have ended a mute, brings the next try forward. The message
  refused least often goes first, so one that the server never takes holds up no other.
- A message waits through a full queue and the bot's absence, for as long as its guard allows.
"""

import logging
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from sqlite3 import Connection
from typing import TYPE_CHECKING, NamedTuple

from mediabot.core import events
from mediabot.core.bus import Subscription
from mediabot.core.network.delivered import Delivered
from mediabot.core.network.network import Network
from mediabot.core.rooms import Guard, Room, Visit
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.limits import back_off
from mediabot.runtime.loop import Timer, run_isolated
from mediabot.runtime.tasks import Future, any_done, sleep

if TYPE_CHECKING:
    from mediabot.core.bot import Bot

log = logging.getLogger(__name__)

FIRST_PAUSE_SECONDS = 15
LONGEST_PAUSE_SECONDS = 300
SOON_SECONDS = 1  # Mode changes come in runs, and one try serves them all.
QUEUE_FULL_SECONDS = 5
STOP_SECONDS = 3  # For the server to confirm what has left, and the database to strike it off.
WAITING_MAX = 10_000  # One more is refused.

_ABSENT = ("irc_disconnected", "not_joined", "stale_generation", "runtime_inactive")
_EXCEPTION_MODE = "e"  # Somebody who matches a mask on this list can speak despite a ban.


class Promise(NamedTuple):
    """A stored message. Both functions are given the time at which the server took it.

    `key` is never used for another message, even after a backup is restored, so a row's id is
    not enough. It is written to disk, so it holds nothing personal.
    `strike_off` is a query, which must be harmless if the row has gone or changed meanwhile.
    """

    key: str
    strike_off: Callable[[Connection, float], object]
    on_taken: Callable[[float], object] = lambda _: None


class Private(NamedTuple):
    """Whoever has a nick. They get notices, and the guard must check who that is."""

    network: Network
    nick: str


class _Delivery:
    def __init__(
        self, promise: Promise, lines: Callable[[], Sequence[str]], guard: Guard, action: bool
    ) -> None:
        self.promise = promise
        self.lines = lines
        self.guard = guard
        self.action = action
        self.refusals = 0
        self.ended: Future[bool] = Future()

    def veto(self) -> str | None:
        try:
            return "withdrawn" if self.ended.done else self.guard()
        except Exception:
            log.exception("bug in a guard")
            return "state_error"


class _Queue:
    """What waits for one channel or nick."""

    def __init__(self, to: Room | Private) -> None:
        self.to = to
        self.waiting: list[_Delivery] = []
        self.refusals = 0  # In a row.
        self.timer = Timer()
        self.is_hurried = False  # The timer has been brought forward.
        self.is_busy = False  # A line is in the outbox, or the server has yet to confirm it.
        self.confirmation: Future[None] | None = None  # Of a line that has left.
        self.may_be_unmuted = False  # Since that line was queued.


class Deliveries:
    def __init__(self, bot: "Bot") -> None:
        self._bot = bot
        self._scope = bot.scope("core")
        self._delivered = Delivered(bot.db, bot.world.workers(1), self._scope)
        self._queues: dict[Hashable, _Queue] = {}
        self._deliveries: dict[str, _Delivery] = {}
        bot.bus.add(Subscription(events.Joined, self._joined, self._scope))
        bot.bus.add(Subscription(events.ModesChanged, self._modes_changed, self._scope))
        for event in (events.Connected, events.Disconnected):
            bot.bus.add(Subscription(event, self._link_changed, self._scope))

    def send(
        self,
        promise: Promise,
        to: Room | Private,
        lines: Callable[[], Sequence[str]],
        *,
        guard: Guard = lambda: None,
        action: bool = False,
    ) -> Future[bool]:
        """Finish with True once it is struck off, or with False once the guard gives a reason.

        `lines` is called for each try, so the words can say how late they are. Their number must
        not change. Cancelling the result withdraws whatever has not left yet.
        """
        if known := self._deliveries.get(promise.key):
            if known.ended.done:
                known.ended = Future()
            return known.ended
        delivery = _Delivery(promise, lines, guard, action)
        if struck_off := self.replay(promise):
            struck_off.when_done(partial(delivery.ended.succeed, True))
            return delivery.ended
        if len(self._deliveries) >= WAITING_MAX:
            raise Unavailable("queue_full", "too many messages wait for delivery")
        self._deliveries[promise.key] = delivery
        queue = self._queues.setdefault(_address(to), _Queue(to))
        queue.waiting.append(delivery)
        if queue.refusals:
            self._try_soon(queue)
        elif not queue.is_busy:
            self._advance(queue)
        return delivery.ended

    def replay(self, promise: Promise) -> Future[None] | None:
        """If a receipt shows that the server has taken this already, strike it off."""
        at = self._delivered.time_of(promise.key)
        return None if at is None else self._strike_off(promise, at)

    async def finish(self) -> None:
        """Before the bot leaves: wait briefly for the lines on their way, and save receipts."""
        deadline = sleep(self._bot.loop, STOP_SECONDS)
        for queue in list(self._queues.values()):
            if queue.confirmation:
                await any_done([queue.confirmation, deadline])
        await self._delivered.flush(deadline)
        deadline.cancel()

    def _advance(self, queue: _Queue) -> None:
        queue.timer.cancel()
        queue.is_hurried = False
        if not self._bot.running:
            return
        queue.is_busy = True  # An owner may send a message again as soon as it has it back.
        is_gone = not self._exists(queue.to)
        for delivery in [each for each in queue.waiting if is_gone or each.veto()]:
            self._remove(queue, delivery)
            delivery.ended.succeed(False)
        queue.is_busy = False
        if not queue.waiting:
            del self._queues[_address(queue.to)]
        elif _is_reachable(queue.to):
            self._send_line(queue, min(queue.waiting, key=lambda each: each.refusals))
        else:
            self._pause(queue, LONGEST_PAUSE_SECONDS)

    def _exists(self, to: Room | Private) -> bool:
        is_registered = isinstance(to, Private) or to.network.rooms.get(to.key) is to
        return is_registered and self._bot.networks.get(to.network.name) is to.network

    def _send_line(self, queue: _Queue, delivery: _Delivery) -> None:
        try:
            lines = delivery.lines()
            number = self._delivered.lines_taken(delivery.promise.key)
            line = lines[number]
        except Exception as error:
            log.exception("bug in the lines of a message")
            self._remove(queue, delivery)
            self._pause(queue, 0)
            delivery.ended.fail(error)
            return
        queue.is_busy, queue.may_be_unmuted = True, False
        confirmation: Future[None] = Future()

        def done(failure: str | None) -> None:
            if failure is None and not confirmation.done:
                queue.confirmation = confirmation

        def taken(failure: str | None) -> None:
            if failure:
                self._pause(queue, self._pause_after(failure, queue, delivery))
            else:
                self._line_taken(queue, delivery, is_last=number == len(lines) - 1)
                self._pause(queue, 0)
            queue.is_busy, queue.confirmation = False, None
            confirmation.succeed(None)

        to, guard = queue.to, delivery.veto
        if isinstance(to, Room):
            Visit(to).say(line, action=delivery.action, guard=guard, done=done, taken=taken)
        else:
            to.network.outbox.say(to.nick, line, notice=True, guard=guard, done=done, taken=taken)

    def _line_taken(self, queue: _Queue, delivery: _Delivery, *, is_last: bool) -> None:
        promise, now = delivery.promise, self._bot.now()
        queue.refusals = delivery.refusals = 0
        self._delivered.add_line(promise.key, now, is_last=is_last)
        if is_last:
            self._remove(queue, delivery)
            self._strike_off(promise, now).when_done(partial(delivery.ended.succeed, True))

    def _strike_off(self, promise: Promise, at: float) -> Future[None]:
        stored = self._delivered.redeem(promise.key, lambda db: promise.strike_off(db, at))
        run_isolated(partial(promise.on_taken, at))
        return stored

    def _pause_after(self, failure: str, queue: _Queue, delivery: _Delivery) -> float:
        if failure == "queue_full":
            return QUEUE_FULL_SECONDS
        if failure != "refused" and delivery.veto():
            return 0
        if failure in _ABSENT or queue.may_be_unmuted:
            return SOON_SECONDS
        pause = back_off(queue.refusals, FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS)
        queue.refusals += 1
        delivery.refusals += 1
        return pause

    def _remove(self, queue: _Queue, delivery: _Delivery) -> None:
        queue.waiting.remove(delivery)
        del self._deliveries[delivery.promise.key]

    def _pause(self, queue: _Queue, seconds: float) -> None:
        queue.timer.cancel()
        queue.timer = self._scope.later(seconds, partial(self._advance, queue))

    def _try_soon(self, queue: _Queue) -> None:
        if not queue.is_busy and not queue.is_hurried:
            self._pause(queue, SOON_SECONDS)
            queue.is_hurried = True

    def _start_afresh(self, queue: _Queue) -> None:
        queue.may_be_unmuted = True
        for delivery in queue.waiting:
            delivery.refusals = 0
        self._try_soon(queue)

    def _joined(self, event: events.Joined) -> None:
        if (queue := self._queues.get(event.room)) and event.user is event.room.network.state.me:
            self._start_afresh(queue)

    def _modes_changed(self, event: events.ModesChanged) -> None:
        """Try again when any restriction is lifted, since servers mute with many modes."""
        if queue := self._queues.get(event.room):
            state = event.room.network.state
            if any(
                adding and state.user(argument) is state.me
                if letter in state.isupport.status_letters
                else adding == (letter == _EXCEPTION_MODE)
                for adding, letter, argument in event.changes
            ):
                self._start_afresh(queue)

    def _link_changed(self, event: events.Connected | events.Disconnected) -> None:
        for queue in self._queues.values():
            if queue.to.network is event.network:
                self._start_afresh(queue)


def _address(to: Room | Private) -> Hashable:
    return to if isinstance(to, Room) else (to.network, to.nick)


def _is_reachable(to: Room | Private) -> bool:
    return Visit(to).veto() is None if isinstance(to, Room) else to.network.ready
