"""The one place through which every automatic action is reported: who, where and why.

    alerts.report(room, "+Protect", "kick", [user], Text("repeating"))

Each goes to the audit trail and, as an `Acted` event, to the bus. There the staff feature hears
it, for the staff channel, people's histories and the table that `recent` reads.
"""

from collections.abc import Iterable, Sequence
from sqlite3 import Connection
from typing import NamedTuple

from mediabot.core.accounts.ranks import holders_of, is_operator, rank_of
from mediabot.core.network.outgoing import Asker, Lane
from mediabot.core.rooms import Done, Guard, Room, Visit
from mediabot.i18n import Text, render
from mediabot.irc.state import User
from mediabot.store import audit
from mediabot.store.channels import holder_name

STAFF_LEVEL = 50
NAMED_MAX = 5  # People named in one audit record or alert. The others are counted.
ALERTED_MAX = 4  # People told of one alert, highest rank first. Each notice costs a line.
ALERTS = (4, 60)  # At most 4 alerts of one kind per channel in 60 s. More are only recorded.

_ACTIONS = {
    "warn": Text("warn", context="action"),
    "kick": Text("kick", context="action"),
    "ban": Text("ban", context="action"),
    "quiet": Text("quiet", context="action"),
    "deop": Text("deop", context="action"),
    "lock": Text("lock", context="action"),
    "unlock": Text("unlock", context="action"),
    "report": Text("report", context="action"),
    "no_ops": Text("no_ops", context="action"),
}


class Acted(NamedTuple):
    """An event. `action` is a word such as warn, kick, ban, quiet, deop, lock or report."""

    room: Room
    author: str  # A flag such as `+Protect`, or a person.
    action: str
    people: Sequence[User]  # Empty if the action concerns the whole channel.
    why: Text | str
    alert: Text | None = None  # A sentence for the staff, if this needs their attention now.
    is_order: bool = False  # Staff asked for it, so they need not be told.


class Alert(NamedTuple):
    """A stored alert. Similar actions within a few seconds share one."""

    channel_id: int
    at: int
    author: str
    action: str
    people: str
    why: str
    is_urgent: bool


def report(
    room: Room,
    author: str,
    action: str,
    people: Sequence[User],
    why: Text | str,
    alert: Text | None = None,
) -> None:
    """Report what the bot has done by itself. `why` is audited, so it must not quote anybody."""
    bot, network = room.network.bot, room.network
    details = f"{name_some([user.source for user in people])}: {why}" if people else str(why)
    bot.dispatcher.record(
        audit.Record(int(bot.now()), author, network.name, room.name, action, details)
    )
    bot.bus.emit(Acted(room, author, action, people, why, alert))
    if alert:
        tell_staff(room, alert, kind=author, leaving_out=people)


def action_name(action: str) -> Text | str:
    """Return the name to show for an action. What is stored stays in English."""
    return _ACTIONS.get(action, action)


def note_order(room: Room, author: str, action: str, people: Sequence[User], reason: str) -> None:
    """Record a sanction that a person has ordered, in the history of each of its targets."""
    if people:
        room.network.bot.bus.emit(Acted(room, author, action, people, reason, is_order=True))


def tell_staff(room: Room, alert: Text, *, kind: str, leaving_out: Iterable[User]) -> None:
    """Notify the highest-ranking staff present or, if there are none, the channel's operators."""
    if room.channel is None or not room.network.bot.limits.take(("alert", kind, room.id), *ALERTS):
        return
    left_out = {room.network.state.me, *leaving_out}
    members = [user for user in room.channel.members if user not in left_out]
    staff = [user for user in members if rank_of(room, user) >= STAFF_LEVEL]
    staff.sort(key=lambda user: -rank_of(room, user))
    for user in (staff or [user for user in members if is_operator(room, user)])[:ALERTED_MAX]:
        notify(room, user, alert)


def notify(room: Room, user: User, message: Text) -> None:
    """Tell a member privately, unless they have left or their nick has changed hands by then."""
    nick, visit, bot = user.nick, Visit(room), room.network.bot
    chosen = bot.directory.snapshot.language_of(bot.logins.account_of(room.network, user))

    def guard() -> str | None:
        has_left = user.gone or user.nick != nick or room.channel not in user.channels
        return visit.veto() or ("reader_left" if has_left else None)

    room.network.outbox.say(
        nick, render(message, chosen or room.language), notice=True, guard=guard
    )


def say_unlogged(room: Room, text: str, guard: Guard, done: Done) -> None:
    """Send a notice to a staff channel, ahead of ordinary answers and without logging it."""
    asker = Asker(("alerts", room.id), Lane.STAFF_ANSWERS, is_logged=False)
    room.network.outbox.say(room.name, text, notice=True, guard=guard, done=done, asker=asker)


def name_some(names: Sequence[str]) -> str:
    others = len(names) - NAMED_MAX
    return ", ".join(names[:NAMED_MAX]) + (f" (+{others})" if others > 0 else "")


def author_of(room: Room, user: User) -> str:
    """Name an operator who has acted by hand, as `Call.author` would."""
    holders, accounts = holders_of(room, user), room.network.bot.directory.accounts
    return holder_name(accounts, holders[0]) if holders else f"@{user.nick}"


def recent(db: Connection, channel_ids: Iterable[int], limit: int, skip: int = 0) -> list[Alert]:
    """Return these channels' alerts, newest first. Their readers need `STAFF_LEVEL`."""
    rows = db.execute(
        f"SELECT {', '.join(Alert._fields)} FROM alert"
        " WHERE channel_id IN (SELECT value FROM json_each(?)) ORDER BY id DESC LIMIT ? OFFSET ?",
        (str(list(channel_ids)), limit, skip),
    )
    return [Alert(*row) for row in rows]
