"""Keeps the reminders, and decides when each is due.

Memory gains a reminder only after the database has. When the wall clock jumps, a delay keeps its
real length, a time of day follows the clock, and a repeating one never catches up in a burst.
"""

from collections.abc import Callable, Iterator
from functools import partial
from sqlite3 import Connection
from typing import Concatenate, ParamSpec

from mediabot.plugin import (
    DAY_SECONDS,
    Bot,
    Call,
    Person,
    Promise,
    Recent,
    Subscription,
    Timer,
    User,
    events,
)
from mediabot.services.core_storage import expiry

from . import feature, queries, zones
from .queries import Reminder
from .recipients import Recipients
from .times.repeats import Repeat

P = ParamSpec("P")

CLOCK_CHECK_SECONDS = 10
JUMP_SECONDS = 2  # A smaller step of the wall clock is ignored.
DUE_AT_ONCE = 100  # In one turn of the loop.
DELIVERED_MAX = 500  # Kept in memory, for `snooze`. The oldest go first.
OVERDUE_MAX_DAYS = 365  # A reminder that is still undelivered after this long is dropped.


class Schedule:
    def __init__(self, bot: Bot) -> None:
        self.delivered: Recent[int, Reminder] = Recent(DELIVERED_MAX)
        self._bot = bot
        self._scope = bot.scope(feature.name)
        self._recipients = Recipients(bot, self._scope, self._promise)
        # Not yet due. Once due, a reminder moves to `Recipients`.
        self._coming: dict[int, Reminder] = {}
        self._timer = Timer()
        self._open = False
        self._epoch = self._present_epoch()

    def __iter__(self) -> Iterator[Reminder]:
        yield from self._recipients.due.values()
        yield from self._coming.values()

    async def opened(self) -> "Schedule":
        if not self._open:
            stored = await self._bot.db.read(queries.waiting)
            if not self._open:
                self._open, self._epoch = True, self._present_epoch()
                self._coming = {each.id: each for each in stored}
                self._bot.bus.add(Subscription(events.DirectoryChanged, self._prune, self._scope))
                self._refold()
                self._scope.every(DAY_SECONDS, self._expire)
                self._scope.spawn(self._expire())
                self._recover_from_the_future()
        self._follow_the_clock()
        self._wake_in(0)
        return self

    async def save(self, reminder: Reminder, client: User | None = None) -> Reminder:
        """Add or replace one. It follows `client`, if given, through changes of nick."""
        saved = await self._bot.db.write(queries.save, reminder)
        self._recipients.withdraw(saved.id)
        self.delivered.pop(saved.id, None)
        self._coming[saved.id] = saved
        if client:
            self._recipients.clients[saved.id] = client
        # Due at once, since its recipient may speak before a timer could fire.
        if saved.is_plain and saved.channel_id:
            self._recipients.add(self._coming.pop(saved.id))
        self._wake_in(0)
        return saved

    async def cancel(self, ids: list[int]) -> None:
        await self._bot.db.write(queries.remove, ids)
        self._drop(ids)

    def forget(self, person: Person) -> None:
        known = (*self, *self.delivered.values())
        self._drop([each.id for each in known if queries.involves(each, person)])

    def _drop(self, ids: list[int]) -> None:
        for number in ids:
            self._coming.pop(number, None)
            self.delivered.pop(number, None)
            self._recipients.withdraw(number)
            self._recipients.clients.pop(number, None)

    def _wake_in(self, seconds: float) -> None:
        self._timer.cancel()
        self._timer = self._scope.later(seconds, self._hand_over_what_is_due)

    def _hand_over_what_is_due(self) -> None:
        self._follow_the_clock()
        now = self._bot.now()
        due = [each for each in self._coming.values() if each.due_at <= now or each.is_plain]
        for reminder in due[:DUE_AT_ONCE]:
            self._recipients.add(self._coming.pop(reminder.id))
        if self._coming:
            soonest = min(each.due_at for each in self._coming.values())
            self._wake_in(min(max(0.001, soonest - now), CLOCK_CHECK_SECONDS))

    def _promise(self, reminder: Reminder) -> Promise:
        """Return the promise of delivery. Each occurrence of a repeat has its own key.

        A delay's key leaves out the due time, which moves if the clock jumps.
        """
        key = f"reminder {reminder.token} {0 if reminder.is_delay else round(reminder.due_at)}"
        return Promise(key, partial(_strike_off, reminder), partial(self._taken, reminder))

    def _taken(self, reminder: Reminder, at: float) -> None:
        if self._recipients.due.get(reminder.id) is not reminder:  # Cancelled or snoozed since.
            return
        self._recipients.withdraw(reminder.id)
        self.delivered[reminder.id] = reminder
        if due_at := _next_time(reminder, max(at, reminder.due_at)):
            self._repeat(reminder, due_at)
            self._recover_from_the_future()
        else:
            self._recipients.clients.pop(reminder.id, None)

    def _repeat(self, reminder: Reminder, due_at: float) -> None:
        self._coming[reminder.id] = reminder._replace(due_at=due_at, is_delay=False)
        self._wake_in(0)

    def _present_epoch(self) -> float:
        return self._bot.now() - self._bot.loop.clock.monotonic()

    def _follow_the_clock(self) -> None:
        before, self._epoch = self._epoch, self._present_epoch()
        if abs(jump := self._epoch - before) > JUMP_SECONDS:
            for each in self._coming.values():
                if each.is_delay:
                    moved = each._replace(
                        created_at=each.created_at + jump, due_at=each.due_at + jump
                    )
                    self._coming[each.id] = moved
            self._record(queries.shift_delays, jump)
            self._recover_from_the_future()

    def _recover_from_the_future(self) -> None:
        """Bring back repeating reminders that were postponed while the clock was far ahead."""
        now = self._bot.now()
        for each in list(self._coming.values()):
            due_at = None if each.is_delay else _next_time(each, now)
            if due_at and each.due_at > (_next_time(each, due_at) or due_at):
                self._repeat(each, due_at)
                self._record(queries.postpone, each, due_at)

    def _record(
        self, query: Callable[Concatenate[Connection, P], None], *a: P.args, **k: P.kwargs
    ) -> None:
        """Write without waiting. The scope logs a failure."""

        async def write() -> None:
            await self._bot.db.write(query, *a, **k)

        self._scope.spawn(write())

    def _prune(self, _: events.DirectoryChanged) -> None:
        channels = {None, *(each.id for each in self._bot.directory.snapshot.channels)}
        known = (*self, *self.delivered.values())
        self._drop([each.id for each in known if each.channel_id not in channels])
        self._refold()

    def _refold(self) -> None:
        """Follow the stored nicks, which are folded again if a server's casemapping is new."""
        for each in list(self):
            if network := self._bot.networks.get(each.network):
                sender, target = (
                    party._replace(nick_key=network.fold(party.nick_key))
                    for party in (each.sender, each.target)
                )
                if (sender, target) != (each.sender, each.target):
                    self._recipients.withdraw(each.id)
                    self._coming[each.id] = each._replace(sender=sender, target=target)
                    self._wake_in(0)

    async def _expire(self) -> None:
        now = min(self._bot.now(), await self._bot.db.read(expiry.believed_time, 0))
        cutoff = now - OVERDUE_MAX_DAYS * DAY_SECONDS
        if stale := [each.id for each in self if each.due_at < cutoff]:
            await self.cancel(stale)


async def open_schedule(call: Call) -> Schedule:
    return await call.bot.service(Schedule).opened()


def _next_time(reminder: Reminder, after: float) -> float | None:
    if reminder.minute is None:
        return None
    repeat = Repeat.from_columns(reminder.minute, reminder.weekday, reminder.rule)
    return repeat.next_after(after, zones.stored(reminder.zone))


def _strike_off(reminder: Reminder, db: Connection, at: float) -> None:
    if due_at := _next_time(reminder, max(at, reminder.due_at)):
        queries.postpone(db, reminder, due_at)
    else:
        queries.strike_off(db, reminder)
