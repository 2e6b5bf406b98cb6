"""Asks NickServ for the bot's own nick. The login proves the claim, so no password is sent."""

import math

from mediabot.plugin import DAY_SECONDS, Bot, Network, back_off, sleep
from mediabot.services import chanserv

from . import feature

# Tried in turn. Atheme has REGAIN where it enforces nicks, and otherwise GHOST. Anope has RECOVER.
# Older services need RELEASE for a nick that they hold. An unknown command only gets a refusal.
COMMANDS = ("REGAIN", "RECOVER", "GHOST", "RELEASE")
STEP_SECONDS = 3
# Two copies of one bot would disconnect each other, so the pauses outlast a connection.
PAUSE_SECONDS = 60
PAUSE_MAX_SECONDS = DAY_SECONDS
CALM_SECONDS = 3600  # With no attempt for this long after a pause, the next pause is the shortest.


class Reclaimer:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        # By network: rounds so far, and when the next may begin.
        self._rounds: dict[str, tuple[int, float]] = {}

    def begin(self, network: Network) -> None:
        now = self._bot.loop.clock.monotonic()
        count, due = self._rounds.get(network.name, (0, -math.inf))
        if now < due or chanserv.uses_x(network):  # X keeps no nicks.
            return
        count = 0 if now > due + CALM_SECONDS else count
        pause = back_off(2 * count, PAUSE_SECONDS, PAUSE_MAX_SECONDS)
        self._rounds[network.name] = (count + 1, now + pause)
        self._bot.scope(feature.name).spawn(self._ask(network))

    async def _ask(self, network: Network) -> None:
        state, lookup = network.state, self._bot.service(chanserv.ServiceLookup)
        for command in COMMANDS:
            if not await lookup.send(network, "NickServ", f"{command} {network.own_nick}"):
                return
            for may_take_it in (True, False):
                await sleep(self._bot.loop, STEP_SECONDS / 2)
                if network.state is not state or network.has_own_nick:
                    return
                if may_take_it:  # Some commands only free the nick.
                    network.outbox.send("NICK", network.own_nick)
