"""A listening port that follows its settings, and is tried again while it cannot be opened."""

import logging
from collections.abc import Callable
from typing import NamedTuple

from mediabot.config.schema import Setting
from mediabot.core.bot import Bot
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.loop import Timer
from mediabot.runtime.ports import Endpoint, Listener, Stream, Tls
from mediabot.runtime.tasks import Scope

RETRY_SECONDS = 60


class PortSettings(NamedTuple):
    bind: Setting[str]
    port: Setting[int]  # 0 keeps it closed.
    certificate: Setting[str]  # Empty for no TLS.
    key: Setting[str]


class Port:
    def __init__(
        self,
        bot: Bot,
        scope: Scope,
        settings: PortSettings,
        on_client: Callable[[Stream], None],
        log: logging.Logger,
    ) -> None:
        self._bot = bot
        self._scope = scope
        self._settings = settings
        self._on_client = on_client
        self._log = log
        self._endpoint: Endpoint | None = None
        self._listener: Listener | None = None
        self._retry = Timer()

    def follow_settings(self) -> bool:
        """Open, move or close the port. Return False if it stays as it was."""
        wanted = self._wanted()
        # With TLS it is always opened again, since a certificate may have been renewed in place.
        if wanted and wanted == self._endpoint and not wanted.tls:
            return False
        self.close()
        if wanted:
            self._open(wanted)
        return True

    def close(self) -> None:
        self._retry.cancel()
        if self._listener:
            self._listener.close()
        self._listener = self._endpoint = None

    def _wanted(self) -> Endpoint | None:
        config, settings = self._bot.config, self._settings
        if not (self._bot.running and config[settings.port]):
            return None
        certificate = config[settings.certificate]
        tls = Tls(certificate=certificate, key=config[settings.key]) if certificate else None
        return Endpoint(config[settings.bind], config[settings.port], tls)

    def _open(self, endpoint: Endpoint) -> None:
        try:
            self._listener = self._bot.world.sockets.listen(endpoint, self._on_client)
        except Unavailable as error:
            self._log.warning("%s; trying again in %d s", error, RETRY_SECONDS)
            self._retry = self._scope.later(RETRY_SECONDS, lambda: self._open(endpoint))
        else:
            self._endpoint = endpoint
            how = "with TLS" if endpoint.tls else "without TLS"
            self._log.info("listening on %s port %d %s", endpoint.host, endpoint.port, how)
