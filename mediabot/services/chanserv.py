"""Asks the network's channel service, ChanServ or Undernet's X, for what the bot needs.

    chanserv.ask(room, "OP")

Nothing is asked unless the bot has a services account. The same request for the same channel
waits ever longer, and all requests together stay under the services' own flood limits.
"""

import math
import re
from typing import TYPE_CHECKING, Literal

from mediabot.config.sections.connection import X_PASSWORD, X_TARGET
from mediabot.core import events
from mediabot.core.bus import Subscription
from mediabot.core.network.joiner import JoinNow as JoinNow
from mediabot.core.network.joiner import SeenKeys as SeenKeys
from mediabot.core.network.network import Network
from mediabot.core.network.service_lookup import ServiceLookup as ServiceLookup
from mediabot.core.rooms import Room
from mediabot.irc.state import User
from mediabot.runtime.limits import Recent, back_off
from mediabot.runtime.tasks import Scope, sleep

if TYPE_CHECKING:
    from mediabot.core.bot import Bot

Favour = Literal["OP", "UNBAN", "INVITE", "GETKEY"]

CHANSERV = "ChanServ"
PAUSE_SECONDS = 4  # After the first request. Each repeat makes the pause four times as long.
PAUSE_MAX_SECONDS = 3600
CALM_SECONDS = 600  # With no request for this long after a pause, the next pause is the shortest.
REQUESTS_MAX = 8000  # Pairs of channel and kind of request whose pauses are remembered.
LOOKUP_SECONDS = 60  # Between attempts to find ChanServ ahead of need.
UNBAN_SECONDS = 2  # For the ban to go, before the next JOIN.
# Atheme allows 7 lines in 10 s. X allows 30 points in 30 s, and an UNBAN costs 5.
RATE, X_RATE = (5, 10), (5, 30)
ROUTINE_SHARE = 2  # Routine requests may use 2 of those 5, which leaves room for urgent ones.

# Atheme: "Channel *#lab* key is: KEY". Anope: "Key for channel *#lab* is *KEY*." Their
# translations keep the bold.
_KEY = re.compile(r"[^\x02]*\x02(\S+)\x02[^\x02]*(?:\x02([^\s,]+)\x02\W*|: ([^\s,]+))")


def uses_x(network: Network) -> bool:
    return bool(network.config[X_PASSWORD])


def ask(room: Room, favour: Favour, *, routine: bool = False) -> bool:
    """Send a request unless it must wait, and tell whether it was sent.

    The result arrives later, as a mode change or a join.
    """
    requests = room.network.bot.service(_Requests)
    return room.network.has_services_account and requests.ask(room, favour, routine)


def reset(room: Room) -> None:
    """Let the next requests for a channel go without a pause."""
    requests = room.network.bot.service(_Requests).made
    for key in [key for key in requests if key[0] is room]:
        del requests[key]


async def look_up(network: Network) -> None:
    """Learn ChanServ's address before it is needed."""
    lookup = network.bot.service(ServiceLookup)
    is_needed = not uses_x(network) and not lookup.known(network, CHANSERV)
    if is_needed and network.bot.limits.take(("chanserv lookup", network), 1, LOOKUP_SECONDS):
        await lookup.find(network, CHANSERV)


def is_service(network: Network, user: User) -> bool:
    """The bots that services put into channels usually share ChanServ's host."""
    if uses_x(network):  # Nobody else may have a nick of one letter there.
        return user.key == network.fold(network.config[X_TARGET].partition("@")[0])
    service = network.bot.service(ServiceLookup).known(network, CHANSERV)
    return service is not None and service.source.endswith(f"@{user.host}")


class _Requests:
    def __init__(self, bot: "Bot") -> None:
        self._bot = bot
        self._now = bot.loop.clock.monotonic
        self._scope = Scope(bot.loop, "requests to services")
        # How many such requests have been made, and when the next may be sent.
        self.made: Recent[tuple[Room, Favour], tuple[int, float]] = Recent(REQUESTS_MAX)
        bot.bus.add(Subscription("NOTICE", self._hear_key, self._scope))

    def ask(self, room: Room, favour: Favour, routine: bool) -> bool:
        network, now, limits = room.network, self._now(), self._bot.limits
        is_x = uses_x(network)
        # X has no GETKEY, and on ircu an invitation gets past a key.
        if is_x and favour == "GETKEY":
            favour = "INVITE"
        count, due = self.made.get((room, favour), (0, -math.inf))
        most, seconds = X_RATE if is_x else RATE
        if now < due or limits.wait(("services", network), most, seconds):
            return False
        if routine and not limits.take(("routine", network), ROUTINE_SHARE, seconds):
            return False
        limits.take(("services", network), most, seconds)
        count = 0 if now > due + CALM_SECONDS else count
        pause = back_off(2 * count, PAUSE_SECONDS, PAUSE_MAX_SECONDS)
        self.made[room, favour] = (count + 1, now + pause)
        self._scope.spawn(self._send(room, favour, is_x))
        return True

    async def _send(self, room: Room, favour: Favour, is_x: bool) -> None:
        network, text = room.network, f"{favour} {room.name}"
        if is_x:  # The target names X's server, and ircu passes such a line to services only.
            text += f" {network.state.me.nick}" * (favour == "UNBAN")
            network.outbox.send("PRIVMSG", network.config[X_TARGET], text)
        elif not await self._bot.service(ServiceLookup).send(network, CHANSERV, text):
            return
        self._bot.diagnose("services", request=favour, channel=room.name)
        if favour == "UNBAN":
            await sleep(self._bot.loop, UNBAN_SECONDS)
            self._bot.bus.emit(JoinNow(room))

    def _hear_key(self, event: events.Received) -> None:
        network, message = event.network, event.message
        service = self._bot.service(ServiceLookup).known(network, CHANSERV)
        if not service or message.source != service.source or len(message.params) < 2:
            return
        # In a channel, ChanServ may be repeating what somebody has told it to say.
        is_private = network.fold(message.params[0]) == network.state.me.key
        told = _KEY.fullmatch(message.params[1]) if is_private else None
        room = network.room(told[1]) if told else None
        if told and room and not room.channel and (room, "GETKEY") in self.made:
            self._bot.service(SeenKeys)[room.id] = told[2] or told[3]
            self._bot.bus.emit(JoinNow(room))
