"""TCP, TLS and Unix connections. A thread dials; from then on nothing blocks."""

import contextlib
import os
import socket
from collections.abc import Callable
from functools import partial
from typing import Any

from mediabot.adapters.reactor import Reactor
from mediabot.adapters.threads import ThreadPool
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.paths import short_path
from mediabot.runtime.ports import OWN_USER, Endpoint, Listener, Stream
from mediabot.runtime.tasks import Future

DIAL_SECONDS = 20  # For each address, and again for the handshake.
READ_BYTES = 1 << 15  # More than a TLS record, so that none is left half read.
UNSENT_MAX_BYTES = 1 << 18  # A peer that leaves more unread is disconnected.
ACCEPT_PAUSE_SECONDS = 1
UNIX_BACKLOG = 256  # More than the web process has threads.
_SSL_ERROR_WANT_READ = 2  # As in `ssl`, which plain connections never load.


class SocketStream:
    def __init__(self, reactor: Reactor, connection: socket.socket, peer: str) -> None:
        self.peer = peer
        self._reactor = reactor
        self._socket = connection
        self._unsent = b""
        self._open = True
        self._on_data: Callable[[bytes], None] = lambda _: None
        self._on_close: Callable[[str], None] = lambda _: None
        self._would_block: tuple[type[OSError], ...] = (BlockingIOError,)
        if type(connection) is not socket.socket:
            from mediabot.adapters import tls

            self._would_block += tls.WOULD_BLOCK
        connection.setblocking(False)
        if connection.family != socket.AF_UNIX:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def start(self, on_data: Callable[[bytes], None], on_close: Callable[[str], None]) -> None:
        self._on_data, self._on_close = on_data, on_close
        self._watch(writing=False)

    def pause(self, until: Future[None]) -> None:
        if self._open:
            self._reactor.unwatch(self._socket.fileno())
            until.when_done(lambda: self._watch(writing=bool(self._unsent)))

    def write(self, data: bytes) -> None:
        if not self._open:
            return
        waiting = bool(self._unsent)
        self._unsent += data
        if not waiting:
            self._flush()
        elif len(self._unsent) > UNSENT_MAX_BYTES:
            self._break("the other end has stopped reading")

    def close(self) -> None:
        self._on_close = lambda _: None
        if self._open and hasattr(self._socket, "unwrap"):
            with contextlib.suppress(OSError):  # Send TLS's goodbye, but wait for none in return.
                self._socket.unwrap()
        self._shut()

    def _watch(self, *, writing: bool) -> None:
        if self._open:
            callback = self._resume if writing else self._read
            self._reactor.watch(self._socket.fileno(), callback, writing=writing)

    def _flush(self) -> None:
        try:
            self._unsent = self._unsent[self._socket.send(self._unsent) :]
        except self._would_block as wait:
            # While a TLS handshake waits to read, watching for room to write would spin.
            self._watch(writing=wait.errno != _SSL_ERROR_WANT_READ)
        except OSError as error:
            self._break(error.strerror or str(error))
        else:
            if self._unsent:
                self._watch(writing=True)

    def _resume(self) -> None:
        self._watch(writing=False)
        self._read()

    def _read(self) -> None:
        if self._open and self._unsent:
            self._flush()
        if not self._open:
            return
        try:
            data = self._socket.recv(READ_BYTES)
        except self._would_block:
            return
        except OSError as error:
            self._break(error.strerror or str(error))
            return
        if data:
            self._on_data(data)
        else:
            self._break("closed by the other end")

    def _break(self, cause: str) -> None:
        self._shut()
        # Later, so that a writer never finds its own state torn down in mid-call.
        self._reactor.loop.call_soon(lambda: self._on_close(cause))

    def _shut(self) -> None:
        if self._open:
            self._open, self._unsent = False, b""
            self._reactor.unwatch(self._socket.fileno())
            self._socket.close()


class SocketListener:
    def __init__(
        self, reactor: Reactor, listening: socket.socket, take: Callable[[socket.socket, Any], None]
    ) -> None:
        self._reactor = reactor
        self._socket = listening
        self._take = take
        listening.setblocking(False)
        self._watch()

    def close(self) -> None:
        if self._socket.fileno() >= 0:
            self._reactor.unwatch(self._socket.fileno())
            self._socket.close()

    def _watch(self) -> None:
        if self._socket.fileno() >= 0:
            self._reactor.watch(self._socket.fileno(), self._accept)

    def _accept(self) -> None:
        try:
            client, address = self._socket.accept()
        except (BlockingIOError, ConnectionError):
            return
        except OSError:  # Out of descriptors: trying again at once would spin.
            self._reactor.unwatch(self._socket.fileno())
            self._reactor.loop.call_later(ACCEPT_PAUSE_SECONDS, self._watch)
            return
        with contextlib.suppress(OSError):  # The client has already gone.
            self._take(client, address)


class UnixListener(SocketListener):
    def __init__(
        self, reactor: Reactor, path: str, mode: int, on_client: Callable[[Stream], None]
    ) -> None:
        self._path = path
        self._on_client = on_client
        listening = socket.socket(socket.AF_UNIX)
        try:
            self._remove()
            with short_path(path) as address:
                listening.bind(address)
            os.chmod(path, mode)  # Nobody can connect before `listen`.
            listening.listen(UNIX_BACKLOG)
        except OSError as error:
            listening.close()
            raise Unavailable("transport", f"cannot listen on {path}: {error.strerror}") from error
        super().__init__(reactor, listening, self._identify)

    def close(self) -> None:
        super().close()
        self._remove()

    def _remove(self) -> None:
        with contextlib.suppress(OSError):  # If it is still in the way, `bind` says so.
            os.remove(self._path)

    def _identify(self, client: socket.socket, _: object) -> None:
        credentials = client.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
        _, user_id, _ = memoryview(credentials).cast("I")
        peer = OWN_USER if user_id in {0, os.geteuid()} else f"user {user_id}"
        self._on_client(SocketStream(self._reactor, client, peer))


class SystemSockets:
    def __init__(self, reactor: Reactor) -> None:
        self._reactor = reactor
        self._dialers = ThreadPool(reactor, 4)

    def connect(self, endpoint: Endpoint) -> Future[Stream]:
        opened: Future[Stream] = Future()
        dialed = self._dialers.run(partial(_dial, endpoint))

        def hand_over() -> None:
            if dialed.error:
                opened.fail(dialed.error)
            elif opened.done:  # Cancelled meanwhile.
                dialed.result().close()
            else:
                opened.succeed(SocketStream(self._reactor, dialed.result(), endpoint.host))

        dialed.when_done(hand_over)
        return opened

    def listen(self, endpoint: Endpoint, on_client: Callable[[Stream], None]) -> Listener:
        context = None
        if endpoint.tls:
            from mediabot.adapters import tls

            context = tls.server_context(endpoint.tls)
        family = socket.AF_INET6 if ":" in endpoint.host else socket.AF_INET
        try:
            listening = socket.create_server((endpoint.host, endpoint.port), family=family)
        except OSError as error:
            detail = f"cannot listen on {endpoint.host} port {endpoint.port}: {error.strerror}"
            raise Unavailable("transport", detail) from error

        def take(client: socket.socket, address: Any) -> None:
            if context:  # The first reads and writes carry out the handshake.
                client = context.wrap_socket(
                    client, server_side=True, do_handshake_on_connect=False
                )
            on_client(SocketStream(self._reactor, client, address[0]))

        return SocketListener(self._reactor, listening, take)

    def listen_locally(self, path: str, mode: int, on_client: Callable[[Stream], None]) -> Listener:
        return UnixListener(self._reactor, path, mode, on_client)


def _dial(endpoint: Endpoint) -> socket.socket:
    source = (endpoint.bind, 0) if endpoint.bind else None
    # Given text, the resolver loads the IDNA tables, 300 KiB that an ASCII name does not need.
    host: Any = endpoint.host.encode() if endpoint.host.isascii() else endpoint.host
    try:
        plain = socket.create_connection((host, endpoint.port), DIAL_SECONDS, source)
        if endpoint.tls is None:
            return plain
        from mediabot.adapters import tls

        with plain:  # Wrapping takes its descriptor over, so this closes it only on failure.
            return tls.secure(plain, endpoint.host, endpoint.tls)
    except (OSError, UnicodeError) as error:
        raise Unavailable("transport", str(error)) from error
