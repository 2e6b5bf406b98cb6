"""Tells one of a network's services from a person who merely has its nick.

Only what the server says in WHOIS counts, and of that only what no user can choose: the server
that the client is on, and the line that marks a service. Where it can, a message then names that
server, as in `NickServ@services.example.org`, so that it can reach nobody else.
"""

import re
from typing import TYPE_CHECKING, NamedTuple

from mediabot.config.sections.connection import SERVICES_HOST
from mediabot.core.bus import Subscription
from mediabot.core.events import Disconnected, Received
from mediabot.core.network.network import Network
from mediabot.runtime.limits import Recent
from mediabot.runtime.tasks import Future, Scope

if TYPE_CHECKING:
    from mediabot.core.bot import Bot

REPLY_SECONDS = 15  # For the end of a WHOIS.
TRUSTED_SECONDS = 10  # A bare nick may change hands, so it is then looked up again.
FOUND_MAX = 200  # Over all networks.
WARNING_SECONDS = 3600  # Between warnings about one nick.

_SERVICES_SERVER = re.compile(r"services?\d*[.-][\w.-]+", re.IGNORECASE)
_SERVICE_MARK = re.compile(r"\bservices?\b(?! (?:admin|oper|root))", re.IGNORECASE)
_USER, _SERVER, _END = "311", "312", "318"
_MARKS = ("310", "313")  # The WHOIS replies that mark a service. ngircd uses 310.


class Service(NamedTuple):
    source: str  # `nick!user@host`, as its messages show it.
    target: str  # Where to write to it.
    found_at: float


class _Whois:
    def __init__(self) -> None:
        self.source = self.server = ""
        self.is_marked = False
        self.verdict: Future[Service | None] = Future()


class ServiceLookup:
    def __init__(self, bot: "Bot") -> None:
        self._now = bot.loop.clock.monotonic
        self._scope = Scope(bot.loop, "service lookup")
        self._asked: dict[tuple[Network, str], _Whois] = {}
        self._found: Recent[tuple[Network, str], Service] = Recent(FOUND_MAX)
        for verb in (_USER, _SERVER, _END, *_MARKS):
            bot.bus.add(Subscription(verb, self._hear, self._scope))
        bot.bus.add(Subscription(Disconnected, self._forget, self._scope))

    def known(self, network: Network, nick: str) -> Service | None:
        """Return the service that was last found under this nick, on this connection."""
        return self._found.get((network, nick.lower()))

    async def find(self, network: Network, nick: str) -> Service | None:
        if (service := self.known(network, nick)) and not self._is_stale(service):
            return service
        key = network, nick.lower()
        if (whois := self._asked.get(key)) is None:
            whois = self._asked[key] = _Whois()
            timer = self._scope.later(REPLY_SECONDS, lambda: self._conclude(key, None))
            whois.verdict.when_done(timer.cancel)
            network.outbox.send("WHOIS", nick)
        mine: Future[Service | None] = Future()  # A cancelled caller must not cancel the others.
        whois.verdict.when_done(lambda: mine.succeed(whois.verdict.result()))
        return await mine

    async def send(self, network: Network, nick: str, text: str) -> bool:
        """Write to a service, and tell whether the line has left."""
        service = await self.find(network, nick)
        if service is None:
            return False
        left: Future[str | None] = Future()

        def guard() -> str | None:
            return "stale" if self._is_stale(service) else None

        network.outbox.send("PRIVMSG", service.target, text, guard=guard, done=left.succeed)
        return await left is None

    def _is_stale(self, service: Service) -> bool:
        return "@" not in service.target and self._now() - service.found_at > TRUSTED_SECONDS

    def _hear(self, event: Received) -> None:
        network, verb, params = event.network, event.message.verb, event.message.params
        key = network, "".join(params[1:2]).lower()
        if len(params) < 3 or (whois := self._asked.get(key)) is None:
            return
        if verb == _USER and len(params) > 3:
            whois.source = "{}!{}@{}".format(*params[1:4])
        elif verb == _SERVER:
            whois.server = params[2]
        elif verb in _MARKS:
            whois.is_marked |= bool(_SERVICE_MARK.search(params[-1]))
        elif verb == _END:
            self._conclude(key, self._judge(network, whois) if whois.source else None)

    def _judge(self, network: Network, whois: _Whois) -> Service | None:
        nick, host = whois.source.partition("!")[0], whois.source.rpartition("@")[2]
        if _SERVICES_SERVER.fullmatch(whois.server):
            # ngircd takes what stands before the `@` for a user name, which services share.
            is_routed = network.state.isupport.family.name != "ngircd"
            return Service(whois.source, nick + f"@{whois.server}" * is_routed, self._now())
        if whois.is_marked or host.lower() == network.config[SERVICES_HOST].lower():
            return Service(whois.source, nick, self._now())
        if network.bot.limits.take(("no service", network, nick), 1, WARNING_SECONDS):
            network.log.warning(
                "the server does not show %.200r as a service, so it is sent nothing. "
                "If it is one, set SERVICES_HOST to its host",
                whois.source,
            )
        return None

    def _conclude(self, key: tuple[Network, str], service: Service | None) -> None:
        self._found.pop(key, None)
        if service:
            self._found[key] = service
        self._asked.pop(key).verdict.succeed(service)

    def _forget(self, event: Disconnected) -> None:
        for key in [key for key in self._asked if key[0] is event.network]:
            self._conclude(key, None)
        for key in [key for key in self._found if key[0] is event.network]:
            del self._found[key]
