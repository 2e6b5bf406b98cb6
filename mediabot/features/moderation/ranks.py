"""Who may act against whom. Nobody may act against a person of equal or higher rank."""

from mediabot.plugin import Call, Refusal, Room, User, holders_of, trusted_level
from mediabot.plugin import has_ops as has_ops
from mediabot.plugin import is_operator as is_operator
from mediabot.plugin import rank_of as rank_of


def moderating_rank(room: Room, user: User) -> int:
    """Return a member's rank, or what their status is worth with +TrustOps if that is more."""
    return max(rank_of(room, user), trusted_level(room, user))


def callers_rank(call: Call, room: Room | None = None) -> int:
    room = room or call.room
    return max(call.rank(room), trusted_level(room, call.user))


def is_callers_own(call: Call, user: User) -> bool:
    return user is call.user or not set(call.holders).isdisjoint(holders_of(call.room, user))


def outranked(name: str) -> Refusal:
    return Refusal("That would hit {name}, who does not rank below you.", name=name)
