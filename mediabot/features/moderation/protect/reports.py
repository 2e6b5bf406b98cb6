"""Reports each action of +Protect: warn, kick, ban, deop, lock, unlock, report or no_ops."""

from collections.abc import Sequence

from mediabot.plugin import Room, Text, User
from mediabot.services import alerts

from . import AUTHOR


def report(
    room: Room,
    action: str,
    people: Sequence[User],
    why: Text,
    alert: Text | None = None,
    author: str = AUTHOR,
) -> None:
    room.network.bot.diagnose("protect", action=action, people=len(people))
    alerts.report(room, author, action, people, why, alert)
