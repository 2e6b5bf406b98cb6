"""Serves /metrics and /health from the loop itself, so an answer proves that the loop runs.

A connection gets one answer. Nothing that a client sends is logged, kept or repeated.
"""

import logging
from http import HTTPStatus

from mediabot.plugin import Bot, Scope, Stream, Subscription, Timer, events
from mediabot.services.listening import Port, PortSettings

from . import settings
from .metrics import Metrics

log = logging.getLogger("mediabot.metrics")

CLIENTS_MAX = 16  # One more pushes out the oldest.
CLIENT_SECONDS = 5  # Then the connection is closed, answered or not.
REQUEST_MAX_BYTES = 8192

_PORT_SETTINGS = PortSettings(
    settings.METRICS_BIND,
    settings.METRICS_PORT,
    settings.METRICS_CERT_FILE,
    settings.METRICS_KEY_FILE,
)


class MetricsEndpoint:
    def __init__(self, bot: Bot, scope: Scope) -> None:
        self._scope = scope
        self._metrics = Metrics(bot)
        self._port = Port(bot, scope, _PORT_SETTINGS, self._welcome, log)
        self._clients: dict[Stream, Timer] = {}
        bot.bus.add(Subscription(events.Diagnostic, self._metrics.record, scope))

    def follow_settings(self) -> None:
        if self._port.follow_settings():
            for stream in list(self._clients):
                self._drop(stream)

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
