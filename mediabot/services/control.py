"""The control socket, where the web process and `mediabot ctl` reach the bot.

Only the listener is here. The code that answers is loaded when the first client connects.
"""

import logging
import os

from mediabot.config.schema import Config, Setting
from mediabot.config.sections.main import DATA_DIR
from mediabot.core import events
from mediabot.core.bot import Bot
from mediabot.core.bus import Subscription
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.imports import import_in_turns
from mediabot.runtime.ports import Listener, Stream
from mediabot.store.files import shared_bits

log = logging.getLogger("mediabot.console")

SOCKET_NAME = "mediabot.sock"
RETRY_SECONDS = 60
_MODULES = ("html", "view", "widgets", "forms", "layout", "server")


def socket_path(config: Config) -> str:
    return os.path.join(config[DATA_DIR], SOCKET_NAME)


class ControlSocket:
    def __init__(self, bot: Bot, console_switch: Setting[bool]) -> None:
        self._bot = bot
        self._switch = console_switch
        self._scope = bot.scope("core")
        self._listener: Listener | None = None
        bot.bus.add(Subscription(events.Started, lambda _: self._open(), self._scope))
        bot.bus.add(Subscription(events.Stopping, lambda _: self._close(), self._scope))

    def _open(self) -> None:
        config = self._bot.config
        mode = 0o660 if shared_bits(config[DATA_DIR]) else 0o600
        try:
            self._listener = self._bot.world.sockets.listen_locally(
                socket_path(config), mode, self._accept
            )
        except Unavailable as error:
            log.warning("%s; trying again in %d s", error, RETRY_SECONDS)
            self._scope.later(RETRY_SECONDS, self._open)

    def _close(self) -> None:
        if self._listener:
            self._listener.close()

    def _accept(self, stream: Stream) -> None:
        self._scope.spawn(self._serve(stream)).when_done(stream.close)

    async def _serve(self, stream: Stream) -> None:
        await import_in_turns(self._bot.loop, *(f"{__package__}.console.{x}" for x in _MODULES))
        from mediabot.services.console.server import Server

        await self._bot.service(Server).serve(stream, self._switch)
