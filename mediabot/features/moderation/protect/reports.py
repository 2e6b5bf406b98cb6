"""The one place through which every automatic action is reported: who, where and why.

Each goes to the audit trail and, as an `Acted` event, to the bus. An alert also goes to the staff.
"""

from collections.abc import Sequence
from typing import NamedTuple

from mediabot.plugin import Room, Text, User, Visit, audit, render

from ..ranks import is_operator, rank_of
from . import AUTHOR, LOCK_LEVEL

NAMED_MAX = 5  # In one audit record or alert. The others are counted.
ALERTED_MAX = 4  # People told of one alert, highest rank first. Each costs a line.
ALERTS = (4, 60)  # In one channel, in so many seconds. Further ones are only recorded.


class Acted(NamedTuple):
    """An event. `action` is warn, kick, ban, deop, lock, unlock, report or no_ops."""

    room: Room
    action: str
    people: Sequence[User]  # Empty for what concerns the whole channel.
    why: Text
    alert: Text | None  # A sentence for the staff, if this needs their attention now.


def report(
    room: Room, action: str, people: Sequence[User], why: Text, alert: Text | None = None
) -> None:
    bot, network = room.network.bot, room.network
    details = f"{name_some([user.source for user in people])}: {why}" if people else str(why)
    record = audit.Record(int(bot.now()), AUTHOR, network.name, room.name, action, details)
    bot.db.write(audit.add, record)
    bot.diagnose("protect", action=action, people=len(people))
    bot.bus.emit(Acted(room, action, people, why, alert))
    if alert and bot.limits.take(("protect alert", room.id), *ALERTS):
        for user in _staff(room, leaving_out=people):
            notify(room, user, alert)


def name_some(names: Sequence[str]) -> str:
    others = len(names) - NAMED_MAX
    return ", ".join(names[:NAMED_MAX]) + (f" (+{others})" if others > 0 else "")


def notify(room: Room, user: User, message: Text) -> None:
    """Tell a member privately, unless their nick has changed hands by then."""
    nick, visit = user.nick, Visit(room)
    room.network.outbox.say(
        nick,
        render(message, room.language),
        notice=True,
        guard=lambda: visit.veto() or ("reader_left" if user.gone or user.nick != nick else None),
    )


def _staff(room: Room, leaving_out: Sequence[User]) -> list[User]:
    """Return the members who have a level here, or else the operators."""
    left_out = {room.network.state.me, *leaving_out}
    members = (
        [user for user in room.channel.members if user not in left_out] if room.channel else []
    )
    staff = [user for user in members if rank_of(room, user) >= LOCK_LEVEL]
    staff.sort(key=lambda user: -rank_of(room, user))
    return (staff or [user for user in members if is_operator(room, user)])[:ALERTED_MAX]
