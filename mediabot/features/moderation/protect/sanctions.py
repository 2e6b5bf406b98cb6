"""Automatic kicks and bans. They never touch staff, and leave room for people's own bans."""

from collections.abc import Sequence

from mediabot.plugin import Refusal, Room, Text, User, Visit, render
from mediabot.services.channel_ops import channel_ops
from mediabot.services.channel_queue import Request

from .. import BAN_LEVEL, targets
from ..moderator import Moderator
from ..queries import Ban
from ..ranks import has_ops
from . import AUTHOR, PROTECT, is_guarded
from .reports import report
from .roster import is_staff
from .rules import BAN_MINUTES, Rules

LIST_SHARE = 0.7  # Once the server's ban list is this full, automatic bans become kicks.
NO_OPS_SECONDS = 600  # Between complaints that the bot cannot act.


def kick(room: Room, user: User, reason: Text) -> Request:
    def guard() -> str | None:
        is_due = is_guarded(room) and has_ops(room) and not is_staff(room, user)
        return None if is_due else "not_needed"

    return channel_ops(room).kick(user, render(reason, room.language), guard=guard, automatic=True)


def ban(
    room: Room, user: User, mask: str, why: Text, *, urgent: bool = False, author: str = AUTHOR
) -> list[User]:
    """Set a timed ban if that is safe, and return the members whom it hits."""
    bot, isupport = room.network.bot, room.network.state.isupport
    moderator = bot.service(Moderator)
    if room.channel is None or not moderator.records.is_loaded:
        return []
    now, minutes = int(bot.now()), bot.service(Rules).of(room)[BAN_MINUTES].most
    record = Ban(
        *(room.id, "ban", isupport.fold(mask), "b", mask, user.nick, BAN_LEVEL),
        *(render(why, room.language), author, now, now + minutes * 60, mask),
    )
    former = moderator.records.find(record)
    if former and former.in_force(now):  # A person's own ban is not cut short.
        record = former
    elif not _has_room(room):
        return []
    hit = targets.hit_among(isupport, mask, room.channel.members)
    if any(is_staff(room, each) for each in hit):  # An offender may share a host with staff.
        return []
    try:
        targets.read(isupport, mask)
        moderator.ban(room, record, automatic=not urgent)
    except Refusal:
        bot.diagnose("protect", action="ban_failed")
        return []
    return hit or [user]


def complain(room: Room, people: Sequence[User], why: Text) -> None:
    if room.network.bot.limits.take(("protect without ops", room.id), 1, NO_OPS_SECONDS):
        report(room, "no_ops", people, why)
        Visit(room, PROTECT).say(Text("I cannot stop this flood: I am not an operator here."))


def _has_room(room: Room) -> bool:
    letters, size = room.network.state.isupport.list_limit("b")
    lists = room.channel.lists if room.channel else {}
    listed = sum(len(lists.get(letter, ())) for letter in letters)
    if listed >= LIST_SHARE * size:  # Hundreds of bans may be waiting for a place.
        return False
    moderator = room.network.bot.service(Moderator)
    stay, held = moderator.stay(room), moderator.records.in_force(room.id)
    on_their_way = sum(not stay.ban_list.is_set(each) for each in held) if stay else 0
    return listed + on_their_way < LIST_SHARE * size
