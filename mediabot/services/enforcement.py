"""How another feature uses moderation's judgement of people, and its sanctions."""

from typing import Protocol

from mediabot.core.rooms import Room
from mediabot.i18n import Text
from mediabot.irc.state import User

# The mildest comes first. "escalate" is a warning, then a kick, then a ban.
ACTIONS = ("report", "warn", "escalate", "kick", "ban")


class Enforcer(Protocol):
    """Judges and punishes people in one channel.

    Tell it of joins and lines, from which it learns who the regulars are.
    """

    def joined(self, user: User) -> None: ...

    def spoke(self, user: User) -> None: ...

    def is_staff(self, user: User) -> bool: ...

    def is_stranger(self, user: User) -> bool: ...

    def punish(self, user: User, action: str, why: Text) -> None: ...


class EnforcerWanted:
    """An event, which moderation answers by filling in `enforcer`."""

    def __init__(self, room: Room) -> None:
        self.room = room
        self.enforcer: Enforcer | None = None


def enforcer_for(room: Room) -> Enforcer:
    room.network.bot.bus.emit(wanted := EnforcerWanted(room))
    if wanted.enforcer is None:
        raise LookupError("moderation is not installed")
    return wanted.enforcer
