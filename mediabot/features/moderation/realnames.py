"""Asks the server for members' real names, which the bot does not keep."""

from collections.abc import Sequence

from mediabot.plugin import Future, Room, Subscription, User, any_done, events, sleep
from mediabot.services import masks

from . import feature

WHO_SECONDS = 5  # For each channel. The bot then goes by the names that have come.


async def needed_for(rooms: Sequence[Room], entry: str) -> dict[User, str]:
    """Return the real names in some channels of one network, if an entry depends on them."""
    state = rooms[0].network.state
    names: dict[User, str] = {}
    without_name = masks.verdict(state.isupport, entry, state.me)
    if without_name is None and masks.verdict(state.isupport, entry, state.me, "") is not None:
        for room in rooms:
            names |= await _ask(room) if room.channel else {}
    return names


async def _ask(room: Room) -> dict[User, str]:
    network, bot = room.network, room.network.bot
    names: dict[User, str] = {}
    ended: Future[None] = Future()

    def hear(event: events.Received) -> None:
        params = event.message.params
        if event.network is not network or len(params) < 2 or network.room(params[1]) is not room:
            return
        if event.message.verb == "315":
            if names:  # Otherwise it ends the answer to an earlier query.
                ended.succeed(None)
        elif len(params) > 7 and (user := network.state.user(params[5])):
            names[user] = params[7].partition(" ")[2]  # A count of hops comes first.

    scope, timeout = bot.scope(feature.name), sleep(bot.loop, WHO_SECONDS)
    listeners = [bot.bus.add(Subscription(verb, hear, scope)) for verb in ("352", "315")]
    try:
        network.outbox.send("WHO", room.name)
        await any_done([ended, timeout])
    finally:
        timeout.cancel()
        for listener in listeners:
            bot.bus.remove(listener)
    return names
