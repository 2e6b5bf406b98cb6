"""Where a client stands in a channel: with the bot, and with the server."""

from mediabot.core.accounts.rights import channel_rank
from mediabot.core.rooms import Chanset, Room
from mediabot.i18n import Text
from mediabot.irc.state import User
from mediabot.store.channels import Holder

TRUST_OPS = Chanset("TrustOps", Text("Let the channel's present operators moderate through me."))
TRUSTED_LEVELS = {"o": 100, "h": 75}  # What each status is worth with +TrustOps, highest first.


def holders_of(room: Room, user: User) -> list[Holder]:
    """Return what a client has proven: its account's id, then its services account."""
    account = room.network.bot.logins.account_of(room.network, user)
    services = "" if user.gone else room.network.fold(user.account)
    return [holder for holder in (account.id if account else 0, services) if holder]


def rank_of(room: Room, user: User) -> int:
    """Return the rank that a client has been given. A status on the channel adds nothing."""
    account = room.network.bot.logins.account_of(room.network, user)
    services = "" if user.gone else room.network.fold(user.account)
    return channel_rank(account, room.registration.levels, services)


def trusted_level(room: Room, user: User | None) -> int:
    """Return the level that a member's status is worth for moderating, or -1."""
    if user is None or not room.has(TRUST_OPS):
        return -1
    held = (level for status, level in TRUSTED_LEVELS.items() if is_operator(room, user, status))
    return next(held, -1)


def is_operator(room: Room, user: User, letters: str = "ho") -> bool:
    """A half-operator counts, unless only `o` is asked for."""
    channel, state = room.channel, room.network.state
    if channel is None or not channel.members.get(user):
        return False
    return any(state.has_status(channel, user, each) for each in letters)


def has_ops(room: Room, letters: str = "ho") -> bool:
    """Tell whether the bot itself is an operator."""
    return is_operator(room, room.network.state.me, letters)
