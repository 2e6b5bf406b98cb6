"""HTTP on `http.server`, with a bound on threads, sizes and time.

Each connection has a thread. When all are taken, the connection that has kept us waiting longest
is closed, so slow or idle clients lock nobody out. No request or address is logged.
"""

import contextlib
import io
import logging
import re
import socket
import socketserver
import ssl
import threading
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import unquote

from mediabot.runtime.errors import Unavailable
from mediabot.runtime.loop import Clock
from mediabot.web.messages import Rejection, Request, Response, parse_fields

log = logging.getLogger(__name__)

CONNECTIONS_MAX = 128
BACKLOG = 512  # Connections that the system holds while every thread is at work.
REQUEST_SECONDS = 15  # For a whole request to arrive, and again for its answer to be taken.
GRACE_SECONDS = 0.5  # No client is closed to make room before it has had this long.
LINGER_SECONDS = 2  # Time for a refused client to finish sending, so that it reads the refusal.
HEAD_MAX_BYTES = 16 << 10
BODY_MAX_BYTES = 192 << 10

Security = ssl.SSLContext | None

_EVERY_RESPONSE = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Server(ThreadingHTTPServer):
    request_queue_size = BACKLOG

    def __init__(
        self,
        address: tuple[str, int],
        answer: Callable[[Request], Response],
        clock: Clock,
        tls: Security = None,
    ) -> None:
        self.answer = answer
        self.clock = clock
        self.tls = tls
        self.address_family = socket.AF_INET6 if ":" in address[0] else socket.AF_INET
        self._changed = threading.Condition()
        self._open: set[socket.socket] = set()
        # When the wait for each client began, oldest first.
        self._waited_for: dict[socket.socket, float] = {}
        try:
            super().__init__(address, _Handler)
        except OSError as error:
            detail = f"cannot listen on {address[0]} port {address[1]}: {error.strerror}"
            raise Unavailable("cannot_listen", detail) from error

    @contextlib.contextmanager
    def running(self, stop_check_seconds: float = 0.25) -> Iterator[None]:
        """Serve from another thread, and close the port afterwards."""
        with self:
            threading.Thread(target=self.serve_forever, args=[stop_check_seconds]).start()
            try:
                yield
            finally:
                self.shutdown()

    def server_bind(self) -> None:
        socketserver.TCPServer.server_bind(self)  # `HTTPServer` would look its own name up.

    def get_request(self) -> tuple[socket.socket, Any]:
        connection, address = super().get_request()
        if self.tls:  # The handshake is part of the first read, in the connection's own thread.
            connection = self.tls.wrap_socket(
                connection, server_side=True, do_handshake_on_connect=False
            )
        with self._changed:
            while len(self._open) >= CONNECTIONS_MAX:
                self._make_room()
            self._open.add(connection)
            self._waited_for[connection] = self.clock.monotonic()
        return connection, address

    def _make_room(self) -> None:
        """Wait for a thread to be free, or close the slowest client once its grace is over."""
        if not self._waited_for:
            self._changed.wait()
            return
        slowest, since = next(iter(self._waited_for.items()))
        if (grace_left := since + GRACE_SECONDS - self.clock.monotonic()) > 0:
            self._changed.wait(grace_left)
        else:  # The lock is held from the choice to the wait, so the client's end is not missed.
            _shut(slowest, socket.SHUT_RDWR)
            self._changed.wait()

    def shutdown_request(self, request: Any) -> None:
        with self._changed:
            self._open.discard(request)
            self._waited_for.pop(request, None)
            self._changed.notify()
        super().shutdown_request(request)

    @contextlib.contextmanager
    def working_for(self, connection: socket.socket) -> Iterator[None]:
        """Protect a connection from being closed as slow while the server works on its request."""
        with self._changed:
            del self._waited_for[connection]
            self._changed.notify()
        try:
            yield
        finally:
            with self._changed:
                self._waited_for[connection] = self.clock.monotonic()
                self._changed.notify()

    def handle_error(self, request: Any, client_address: Any) -> None:
        log.exception("bug in the handling of a connection")


def _shut(connection: socket.socket, how: int) -> None:
    with contextlib.suppress(OSError):
        # Bypass the TLS layer, which another thread may be using.
        socket.socket.shutdown(connection, how)


class _Incoming(io.RawIOBase):
    """A socket with a deadline, which a trickle of bytes does not extend."""

    def __init__(self, connection: socket.socket, clock: Clock) -> None:
        self._connection = connection
        self._clock = clock
        self._deadline = 0.0

    def allow(self, seconds: float) -> None:
        self._deadline = self._clock.monotonic() + seconds

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if (left := self._deadline - self._clock.monotonic()) <= 0:
            raise TimeoutError
        self._connection.settimeout(left)
        return self._connection.recv_into(buffer)


class _Reader(io.BufferedReader):
    """Bounds a request's head, which `http.server` would let grow to megabytes."""

    head_left = 0

    def readline(self, size: int | None = -1, /) -> bytes:
        with _in_time():
            line = super().readline(self.head_left)
        self.head_left -= len(line)
        if line.endswith(b"\n"):
            return line
        if self.head_left:
            raise Rejection(400, "invalid_request", "the request was cut short")
        raise Rejection(431, "too_large", f"the request's head is over {HEAD_MAX_BYTES} bytes")


@contextlib.contextmanager
def _in_time() -> Iterator[None]:
    try:
        yield
    except TimeoutError as error:
        raise Rejection(408, "timeout", f"no whole request in {REQUEST_SECONDS} s") from error


class _Handler(BaseHTTPRequestHandler):
    server: Server
    rfile: _Reader
    protocol_version = default_request_version = "HTTP/1.1"

    def setup(self) -> None:
        self.connection = self.request
        self._incoming = _Incoming(self.connection, self.server.clock)
        self.rfile = _Reader(self._incoming)
        self.wfile = io.BytesIO()  # Each answer leaves in one piece.

    def handle(self) -> None:
        with contextlib.suppress(OSError):  # The client has gone, or speaks no TLS.
            self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            super().handle()

    def handle_one_request(self) -> None:
        self.close_connection, self.command, self.requestline = True, "", ""
        self.request_version = self.protocol_version
        self.rfile.head_left = HEAD_MAX_BYTES
        self._incoming.allow(REQUEST_SECONDS)
        if not self.rfile.peek(1):
            return
        try:
            self.raw_requestline = self.rfile.readline()
            if not self.parse_request():
                return
            request = self._read_request()
        except Rejection as rejection:
            self._refuse(rejection)
            return
        with self.server.working_for(self.connection):
            response = self._answer(request)
        self._send(response, compress="gzip" in request.headers.get("accept-encoding", ""))

    def handle_expect_100(self) -> bool:
        self._body_length()
        self.connection.sendall(b"HTTP/1.1 100 Continue\r\n\r\n")
        return True

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        raise Rejection(code if code < 500 else 400, "invalid_request", "not valid HTTP/1.1")

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def version_string(self) -> str:
        return "Mediabot"

    def _read_request(self) -> Request:
        if self.command not in {"GET", "HEAD", "POST"}:
            raise Rejection(405, "method_not_allowed", "only GET, HEAD and POST are served")
        length = self._body_length()
        with _in_time():
            body = self.rfile.read(length)
        if len(body) < length:
            raise Rejection(400, "incomplete_body")
        path, _, query = self.path.partition("?")
        headers = {name.lower(): ",".join(self.headers.get_all(name, ())) for name in self.headers}
        method = "POST" if self.command == "POST" else "GET"
        peer = self.client_address[0]
        return Request(method, unquote(path), parse_fields(query), headers, body, peer)

    def _body_length(self) -> int:
        given = ",".join(self.headers.get_all("Content-Length", ())).strip()
        given = given or ("" if self.command == "POST" else "0")
        if "Transfer-Encoding" in self.headers or not re.fullmatch(r"[0-9]{1,18}", given):
            raise Rejection(400, "invalid_length", "a body needs one Content-Length")
        if int(given) > BODY_MAX_BYTES:
            raise Rejection(413, "too_large", f"the body is over {BODY_MAX_BYTES} bytes")
        return int(given)

    def _answer(self, request: Request) -> Response:
        try:
            return self.server.answer(request)
        except Rejection as rejection:
            return rejection.response()
        except Unavailable as error:
            log.warning("%s", error)
            return Rejection(503, "temporarily_unavailable").response()
        except Exception:
            log.exception("bug in the answer to a request")
            return Rejection(500, "internal_error").response()

    def _refuse(self, rejection: Rejection) -> None:
        self.close_connection, self.request_version = True, self.protocol_version
        self._send(rejection.response(), compress=False)
        _shut(self.connection, socket.SHUT_WR)
        self._incoming.allow(LINGER_SECONDS)
        while self.rfile.read1():
            pass

    def _send(self, response: Response, *, compress: bool) -> None:
        headers, body = _EVERY_RESPONSE | response.headers, response.body
        if response.public:
            headers["Vary"] = "Accept-Encoding"
            if compress and len(response.compressed) < len(body):
                headers["Content-Encoding"], body = "gzip", response.compressed
        if self.close_connection:
            headers["Connection"] = "close"
        self.wfile = outgoing = io.BytesIO()
        self.send_response(response.status)
        for name, value in {**headers, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.connection.settimeout(REQUEST_SECONDS)
        self.connection.sendall(outgoing.getvalue() + (b"" if self.command == "HEAD" else body))
