"""Strict transport security: a server's demand to be reached with TLS only, for some time.

That time counts from the end of each secure connection. It is also renewed while the connection
lasts, since a bot that is killed sees no end.
"""

from mediabot.core.network.network import Network
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.loop import Timer
from mediabot.runtime.ports import Endpoint
from mediabot.runtime.tasks import Future, Scope
from mediabot.store import snapshot
from mediabot.text import DAY_SECONDS

DURATION_MAX_SECONDS = 10 * 365 * DAY_SECONDS
RENEW_MIN_SECONDS = 30
RENEW_MAX_SECONDS = DAY_SECONDS


class StsPolicies:
    def __init__(self, network: Network, scope: Scope) -> None:
        self._network = network
        self._bot = network.bot
        self._scope = scope
        self._upgrades: dict[str, int] = {}  # TLS ports that servers have sent us to.
        self._expiries: dict[str, tuple[int, float]] = {}  # In force before they are stored.
        self._current: tuple[Endpoint, int] | None = None  # This connection's, with its duration.
        self._renewal = Timer()
        self._saved: Future[None] | None = None

    def tls_port(self, host: str) -> int:
        """Return the port on which a host demands TLS, or 0."""
        port, until = self._expiries.get(host) or self._bot.directory.snapshot.sts.get(host, (0, 0))
        return self._upgrades.get(host, port if until > self._bot.now() else 0)

    def obey(self, endpoint: Endpoint, policy: dict[str, str]) -> None:
        """Take in a policy. On a connection in clear, raise `Unavailable` to end it."""
        word = policy.get("duration" if endpoint.tls else "port", "")
        if not (word.isascii() and word.isdigit() and len(word) < 19):
            return
        if endpoint.tls:
            self._current = endpoint, min(int(word), DURATION_MAX_SECONDS)
            self._renew()
        elif 0 < int(word) < 65536:
            self._upgrades[endpoint.host] = int(word)
            raise Unavailable("sts", "the server asks for TLS")

    def disconnected(self) -> Future[None] | None:
        """Renew the policy one last time. Return the latest write, for a bot that is stopping."""
        self._renew()
        self._renewal.cancel()
        self._current = None
        return self._saved

    def _renew(self) -> None:
        self._renewal.cancel()
        if self._current is None:
            return
        endpoint, duration = self._current
        until = self._bot.now() + duration
        self._expiries[endpoint.host] = endpoint.port, until
        self._saved = self._scope.spawn(self._save(endpoint, until))
        if duration:
            pause = min(max(duration / 2, RENEW_MIN_SECONDS), RENEW_MAX_SECONDS)
            self._renewal = self._scope.later(pause, self._renew)

    async def _save(self, endpoint: Endpoint, until: float) -> None:
        try:
            await self._bot.directory.change(snapshot.set_sts, endpoint.host, endpoint.port, until)
        except Unavailable as error:
            self._network.log.warning("cannot store the server's STS policy: %s", error)
