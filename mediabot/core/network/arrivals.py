"""In a closed channel, somebody with no level sees nothing from before they came.

A channel is closed while it is secret, private, invite-only or keyed. A person's arrival is their
join, or the same client's first talk in the log if that is earlier. A nick alone proves nothing.
"""

from typing import TYPE_CHECKING, NamedTuple

from mediabot.core.accounts.rights import CHANNEL_READER
from mediabot.core.bus import Subscription
from mediabot.core.commands.calls import Call
from mediabot.core.rooms import Chanset, Room
from mediabot.i18n import Text
from mediabot.irc.state import Channel, User
from mediabot.runtime.errors import Refusal
from mediabot.runtime.tasks import sleep
from mediabot.store import log

if TYPE_CHECKING:
    from mediabot.core.bot import Bot

CLOSING_MODES = frozenset("spik")
MODES_WAIT_SECONDS = 10  # After that, the channel counts as closed.

OPEN_HISTORY = Chanset(
    "OpenHistory",
    Text("Show newcomers earlier talk, quotes and factoids, even under mode +s, +p, +i or +k."),
)


class Horizon(NamedTuple):
    """Where a channel's past starts for one caller. Both are 0 for one who may see all of it."""

    at: int = 0  # When they came.
    first_id: int = 0  # In the log.

    def hides(self, at: int) -> bool:
        return self.at > 0 and at <= self.at


def _joined_at(room: Room, user: User) -> int:
    """Those who were there before the bot count from its own join."""
    channel, me = room.channel, room.network.state.me
    known = channel and user in channel.members and channel.joins.get(user, channel.joins.get(me))
    return int(known or room.network.bot.now())


def has_open_history(room: Room) -> bool:
    """Tell whether the channel's past may be said in it unasked, to whoever is there now."""
    channel = room.channel
    is_open = channel and channel.modes_known and CLOSING_MODES.isdisjoint(channel.modes)
    return bool(is_open) or room.has(OPEN_HISTORY)


def sees_whole_history(call: Call) -> bool:
    room = call.subject
    return room is None or has_open_history(room) or call.has(CHANNEL_READER)


async def _is_shown_all(call: Call) -> bool:
    """Just after the bot's join, wait for the channel's modes: until then it counts as closed."""
    channel = call.subject and call.subject.channel
    if channel and not channel.modes_known and not sees_whole_history(call):
        await _wait_for_modes(call.bot, channel)
    return sees_whole_history(call)


async def _wait_for_modes(bot: "Bot", channel: Channel) -> None:
    """The survey asks for the modes, and the server lists them in a 324 reply."""
    wait = sleep(bot.loop, MODES_WAIT_SECONDS)

    def modes_came(_: object) -> None:
        if channel.modes_known:
            wait.succeed(None)

    listener = bot.bus.add(Subscription("324", modes_came, bot.scope("core")))
    try:
        await wait
    finally:
        bot.bus.remove(listener)


async def require_whole_history(call: Call) -> None:
    """Guard an answer that cannot be cut at the caller's arrival, such as a total."""
    if not await _is_shown_all(call):
        raise before_you_came()


async def horizon_of(call: Call) -> Horizon:
    if await _is_shown_all(call):
        return Horizon()
    room, user = call.room, call.user
    if user is None:
        raise before_you_came()
    joined_at = _joined_at(room, user)
    client = user.key, user.source.partition("!")[2], call.network.fold(user.account)
    await call.bot.recorder.catch_up()
    return Horizon(*await call.db.read(log.arrival, room.id, *client, joined_at))


def before_you_came() -> Refusal:
    return Refusal(
        "This channel is not public, so what dates from before you came needs a level on it."
    )
