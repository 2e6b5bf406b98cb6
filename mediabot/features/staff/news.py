"""Gathers what happens for a few seconds, then stores it and tells the staff channels.

Like actions share a line, so a wave of any size costs a staff channel a few lines at a time.
"""

from mediabot.plugin import (
    Bot,
    Room,
    Subscription,
    Unavailable,
    User,
    events,
    plain,
    render,
    shorten,
    sleep,
)
from mediabot.services.alerts import Acted, Alert, name_some

from . import TEXT_MAX_BYTES, announcing, feature, queries
from .queries import Identity, Record

GATHER_SECONDS = 2  # From the first action to the first line.
PAUSE_SECONDS = 10  # Between later batches.
WAITING_MAX = 2000  # Sanctions, and people in alerts, in one batch. The audit trail has the rest.
SANCTIONS = frozenset({"warn", "kick", "ban", "quiet", "deop"})

_Kind = tuple[Room, str, str, str, bool]  # Where, by whom, what, why, and whether it is urgent.


def identity_of(room: Room, user: User) -> Identity:
    fold = room.network.fold
    return Identity(user.nick, user.key, fold(user.source.partition("!")[2]), fold(user.account))


class News:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._scope = bot.scope(feature.name)
        self._actions: dict[_Kind, list[str]] = {}  # The people concerned, for each kind.
        self._records: list[Record] = []
        self._unannounced: list[Alert] = []
        self._is_running = False
        bot.bus.add(Subscription(events.Stopping, self._stopping, self._scope))

    def add(self, event: Acted) -> None:
        room, now = event.room, int(self._bot.now())
        why = shorten(plain(render(event.why, room.language)), TEXT_MAX_BYTES)
        for user in event.people if event.action in SANCTIONS else ():
            if len(self._records) < WAITING_MAX:
                deed = room.id, now, "staff" if event.is_order else "bot", event.action
                self._records.append(
                    Record._make((*deed, *identity_of(room, user), event.author, why, 0))
                )
        if not event.is_order and len(self._actions) < WAITING_MAX:
            kind = room, event.author, event.action, why, event.alert is not None
            named = self._actions.setdefault(kind, [])
            named += [user.source for user in event.people][: WAITING_MAX - len(named)]
        self._start()

    async def add_report(self, alert: Alert) -> None:
        """Return once it is durable."""
        await self._bot.db.write(queries.save, [alert], [])
        self._unannounced.append(alert)
        self._start()

    async def store(self) -> None:
        """Write what has been gathered, so that a reader finds it."""
        alerts, records = self._take()
        self._unannounced += alerts
        if alerts or records:
            try:
                await self._bot.db.write(queries.save, alerts, records)
            except Unavailable as error:
                self._bot.diagnose("staff", action="store_alerts", reason=error.reason)

    def _take(self) -> tuple[list[Alert], list[Record]]:
        now, actions, records = int(self._bot.now()), self._actions, self._records
        self._actions, self._records = {}, []
        alerts = [
            Alert(
                room.id, now, author, action, name_some(list(dict.fromkeys(named))), why, is_urgent
            )
            for (room, author, action, why, is_urgent), named in actions.items()
        ]
        return alerts, records

    def _start(self) -> None:
        if not self._is_running:
            self._is_running = True
            self._scope.spawn(self._run())

    async def _run(self) -> None:
        try:
            await sleep(self._bot.loop, GATHER_SECONDS)
            while self._actions or self._records or self._unannounced:
                await self.store()
                batch, self._unannounced = self._unannounced, []
                if batch:
                    await announcing.announce(self._bot, batch)
                    await sleep(self._bot.loop, PAUSE_SECONDS)
        finally:
            self._is_running = False

    def _stopping(self, _: events.Stopping) -> None:
        self._bot.db.write(queries.save, *self._take())
