"""Keeps a network connected: it picks a server, dials, and starts again after any failure."""

import contextlib
from functools import partial

from mediabot.config.sections import connection as settings
from mediabot.core.network.network import Network
from mediabot.core.network.session import Session
from mediabot.core.network.sts import StsPolicies
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.limits import back_off
from mediabot.runtime.ports import Endpoint, Tls
from mediabot.runtime.tasks import Scope, any_done, sleep, within
from mediabot.store import channels

FIRST_PAUSE_SECONDS = 2
LONGEST_PAUSE_SECONDS = 300
STABLE_SECONDS = 120  # A connection that lasts this long resets the pauses.
QUIT_SECONDS = 1  # For the server to close the link itself.
TLS_PORT, CLEAR_PORT = 6697, 6667


class Connection:
    def __init__(self, network: Network) -> None:
        self.network = network
        self._bot = network.bot
        self._session: Session | None = None
        self._leaving = False
        self._scope = Scope(self._bot.loop, f"network {network.name}")
        self._sts = StsPolicies(network, self._scope)
        self._scope.spawn(self._stay_connected())

    async def quit(self, reason: str) -> None:
        session, self._leaving = self._session, True
        if session:
            self.network.outbox.quit(reason)
            try:
                await within(self._bot.loop, QUIT_SECONDS, session.ended)
            except Unavailable:
                self.network.log.debug("the server did not close the link")
            if renewed := self._sts.disconnected():
                await any_done([renewed, sleep(self._bot.loop, QUIT_SECONDS)])
        self._scope.close()

    def reconnect(self, reason: str) -> None:
        if self._session:
            self.network.outbox.send_now("QUIT", reason)
            self._session.end(reason)

    async def _stay_connected(self) -> None:
        clock, log = self._bot.loop.clock, self.network.log
        failures = turn = 0
        while True:
            await self._register_channels_early()
            servers = self.network.config[settings.SERVERS]
            endpoint = self._endpoint(*servers[turn % len(servers)])
            how = "with TLS" if endpoint.tls else "without TLS"
            log.info("connecting to %s port %d %s", endpoint.host, endpoint.port, how)
            self.network.server = f"{endpoint.host}:{endpoint.port}"
            began = clock.monotonic()
            cause, welcomed = await self._converse(endpoint)
            self.network.fault = cause
            if self._leaving:
                return
            if not endpoint.tls and self._sts.tls_port(endpoint.host):
                continue
            if welcomed and clock.monotonic() - began >= STABLE_SECONDS:
                failures = 0
            pause = back_off(failures, FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS)
            pause *= self._bot.world.random.uniform(0.5, 1)
            log.warning("%s: %s; trying again in %.0f s", endpoint.host, cause, pause)
            failures, turn = failures + 1, turn + 1
            await sleep(self._bot.loop, pause)

    async def _register_channels_early(self) -> None:
        """A bouncer puts the bot in its channels with the welcome, so they must be known by then.

        Only a password hints at a bouncer. Otherwise `Presence` registers them after the welcome.
        """
        network, names = self.network, self.network.config[settings.CHANNELS]
        if network.config[settings.PASSWORD] and not all(map(network.room, names)):
            with contextlib.suppress(Unavailable):  # `Presence` tries again, and reports it.
                await self._bot.directory.change(
                    channels.register, network.name, names, network.fold, self._bot.now()
                )

    async def _converse(self, endpoint: Endpoint) -> tuple[str, bool]:
        """Run one connection. Return why it ended, and whether the server had let us in."""
        try:
            stream = await self._bot.world.sockets.connect(endpoint)
        except Unavailable as error:
            return str(error), False
        session = self._session = Session(self.network, stream, partial(self._sts.obey, endpoint))
        try:
            return await session.ended, session.handshake.registered
        finally:
            self._session = None
            session.end("closed")
            self._sts.disconnected()

    def _endpoint(self, host: str, port: int) -> Endpoint:
        config = self.network.config
        secure = config[settings.TLS]
        port = port or config[settings.SERVER_PORT] or (TLS_PORT if secure else CLEAR_PORT)
        if not secure and (upgrade := self._sts.tls_port(host)):
            secure, port = True, upgrade
        files = (settings.CA_FILE, settings.FINGERPRINT, settings.CERT_FILE, settings.KEY_FILE)
        tls = Tls(*(config[setting] for setting in files)) if secure else None
        return Endpoint(host, port, tls, config[settings.BIND])
