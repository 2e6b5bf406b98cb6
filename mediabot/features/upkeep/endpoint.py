"""Serves /metrics and /health from the loop itself, so an answer proves that the loop turns.

A connection gets one answer. Nothing that a client sends is logged, kept or repeated.
"""

import logging
from http import HTTPStatus

from mediabot.config.sections import upkeep as settings
from mediabot.core.bot import Bot
from mediabot.core.bus import Subscription
from mediabot.core.events import Diagnostic
from mediabot.features.upkeep.metrics import Metrics
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.loop import Timer
from mediabot.runtime.ports import Endpoint, Listener, Stream, Tls
from mediabot.runtime.tasks import Scope

log = logging.getLogger("mediabot.metrics")

CLIENTS_MAX = 16  # One more pushes out the oldest.
CLIENT_SECONDS = 5  # Then the connection is closed, answered or not.
REQUEST_MAX_BYTES = 8192
LISTEN_RETRY_SECONDS = 60


class MetricsEndpoint:
    def __init__(self, bot: Bot, scope: Scope) -> None:
        self._bot = bot
        self._scope = scope
        self._metrics = Metrics(bot)
        self._where: Endpoint | None = None
        self._listener: Listener | None = None
        self._clients: dict[Stream, Timer] = {}
        self._retry = Timer()
        bot.bus.add(Subscription(Diagnostic, self._metrics.record, scope))

    def follow_settings(self) -> None:
        wanted = self._wanted()
        if wanted == self._where and not (wanted and wanted.tls):  # A certificate may be new.
            return
        self._retry.cancel()
        for stream in list(self._clients):
            self._drop(stream)
        if self._listener:
            self._listener.close()
        self._listener = self._where = None
        if wanted:
            try:
                self._listener = self._bot.world.sockets.listen(wanted, self._welcome)
            except Unavailable as error:
                log.warning("%s; trying again in %d s", error, LISTEN_RETRY_SECONDS)
                self._retry = self._scope.later(LISTEN_RETRY_SECONDS, self.follow_settings)
            else:
                self._where = wanted
                log.info("listening on %s port %d", wanted.host, wanted.port)

    def _wanted(self) -> Endpoint | None:
        config = self._bot.config
        if not (self._bot.running and config[settings.METRICS_PORT]):
            return None
        certificate, key = config[settings.METRICS_CERT_FILE], config[settings.METRICS_KEY_FILE]
        tls = Tls(certificate=certificate, key=key) if certificate else None
        return Endpoint(config[settings.METRICS_BIND], config[settings.METRICS_PORT], tls)

    def _welcome(self, stream: Stream) -> None:
        if len(self._clients) >= CLIENTS_MAX:
            self._drop(next(iter(self._clients)))
        self._clients[stream] = self._scope.later(CLIENT_SECONDS, lambda: self._drop(stream))
        request = bytearray()

        def receive(data: bytes) -> None:
            request.extend(data)
            if len(request) > REQUEST_MAX_BYTES:
                self._drop(stream)
            elif b"\n\r\n" in request or b"\n\n" in request:
                stream.write(self._response(bytes(request)))
                self._drop(stream)

        stream.start(receive, lambda _: self._drop(stream))

    def _drop(self, stream: Stream) -> None:
        if timer := self._clients.pop(stream, None):
            timer.cancel()
            stream.close()

    def _response(self, request: bytes) -> bytes:
        method, _, rest = request.partition(b" ")
        status, text = self._answer(method, rest.partition(b" ")[0].partition(b"?")[0])
        body = text.encode()
        head = (
            f"HTTP/1.1 {status.value} {status.phrase}\r\n"
            "Content-Type: text/plain; version=0.0.4; charset=utf-8\r\n"
            f"Content-Length: {len(body)}\r\n"
            "Allow: GET, HEAD\r\nCache-Control: no-store\r\nConnection: close\r\n\r\n"
        )
        return head.encode() + (b"" if method == b"HEAD" else body)

    def _answer(self, method: bytes, path: bytes) -> tuple[HTTPStatus, str]:
        if method not in {b"GET", b"HEAD"}:
            return HTTPStatus.METHOD_NOT_ALLOWED, "only GET and HEAD\n"
        if path == b"/metrics":
            return HTTPStatus.OK, self._metrics.page()
        if path != b"/health":
            return HTTPStatus.NOT_FOUND, "try /metrics or /health\n"
        if troubles := self._metrics.troubles():
            return HTTPStatus.SERVICE_UNAVAILABLE, "\n".join([*troubles, ""])
        return HTTPStatus.OK, "ok\n"
