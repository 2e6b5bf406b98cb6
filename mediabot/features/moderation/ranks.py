"""Where somebody stands in a channel: with the bot, and with the server."""

from mediabot.plugin import Room, User, channel_rank


def rank_of(room: Room, user: User) -> int:
    account = room.network.bot.logins.account_of(room.network, user)
    return channel_rank(account, room.registration.levels)


def is_operator(room: Room, user: User, letters: str = "ho") -> bool:
    """A half-operator counts, unless only `o` is asked for."""
    channel, state = room.channel, room.network.state
    return channel is not None and any(state.has_status(channel, user, each) for each in letters)


def has_ops(room: Room, letters: str = "ho") -> bool:
    """Tell whether the bot itself is an operator."""
    return is_operator(room, room.network.state.me, letters)
