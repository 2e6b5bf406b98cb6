"""The interfaces to the outside. `adapters/` has the real ones; tests swap in fakes."""

from collections.abc import Callable, Collection, Mapping, Sequence
from random import Random
from typing import NamedTuple, Protocol, TypeVar

from mediabot.runtime.loop import Loop
from mediabot.runtime.tasks import Future

T = TypeVar("T")

OWN_USER = "own user"  # The peer on a Unix socket, when it is root or this process's user.


class Workers(Protocol):
    """A bounded pool of threads for blocking calls."""

    def run(self, work: Callable[[], T]) -> Future[T]:
        """Fail with `Unavailable("busy")` when the pool's queue is full."""


class Tls(NamedTuple):
    ca_file: str = ""  # Empty: the system's roots.
    fingerprint: str = ""  # SHA-256 in hex. When given, it replaces the chain check.
    certificate: str = ""  # Ours, in PEM.
    key: str = ""  # Empty when the certificate's file holds it.


class Endpoint(NamedTuple):
    host: str
    port: int
    tls: Tls | None = None
    bind: str = ""


class Stream(Protocol):
    """An open connection. A peer that leaves too much unread is disconnected."""

    @property
    def peer(self) -> str:
        """The other end's address."""

    def start(self, on_data: Callable[[bytes], None], on_close: Callable[[str], None]) -> None:
        """Begin reading. `on_close` gets the cause, unless `close` came first."""

    def pause(self, until: Future[None]) -> None:
        """Stop reading for a while, so that the sender has to wait."""

    def write(self, data: bytes) -> None: ...

    def close(self) -> None: ...


class Listener(Protocol):
    def close(self) -> None: ...


class Sockets(Protocol):
    """Every call reports failure as `Unavailable`."""

    def connect(self, endpoint: Endpoint) -> Future[Stream]: ...

    def listen(self, endpoint: Endpoint, on_client: Callable[[Stream], None]) -> Listener: ...

    def listen_locally(self, path: str, mode: int, on_client: Callable[[Stream], None]) -> Listener:
        """Listen on a Unix socket, in the place of any that an earlier run has left."""


class Request(NamedTuple):
    """A GET, or a POST when it has a body."""

    url: str
    headers: Mapping[str, str] = {}
    body: bytes | None = None
    seconds: float = 15.0  # For the whole exchange, redirects included.
    max_bytes: int = 1 << 20
    truncate: bool = False  # Past `max_bytes`, keep the start instead of failing.
    redirects: int = 0  # How many to follow; only a GET follows any.
    public_only: bool = False  # For every URL that a user or a page supplied.
    allow_hosts: Collection[str] = ()  # `host:port` exceptions to `public_only`.
    ca_file: str = ""
    body_types: Collection[str] = ()  # If given, a body of another media type is left unread.
    stop_after: Sequence[bytes] = ()  # In lower case. Reading ends once all have come, in order.


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]  # Names in lower case.
    body: bytes
    url: str  # After redirects.


class Http(Protocol):
    def send(self, request: Request) -> Future[Response]:
        """Any status is a response. `Unavailable` has one of these reasons: `bad_url`,
        `bad_header`, `private_address`, `transport`, `tls`, `timeout`, `too_large`,
        `too_many_redirects`, `busy`.
        """


class Program(NamedTuple):
    argv: Sequence[str]
    stdin: bytes
    environment: Mapping[str, str]  # All of it: nothing is inherited.
    seconds: float
    max_output: int  # Bytes. More on stdout ends the program; more on stderr is discarded.
    folder: str | None = None


class Finished(NamedTuple):
    status: int  # Negative for a signal.
    stdout: bytes
    stderr: bytes
    fault: str = ""  # Why it was killed: `timeout` or `stdout_too_large`.


class Processes(Protocol):
    def run(self, program: Program) -> Future[Finished]:
        """Run a program with no shell. Its process group ends with it, or on cancellation.

        Fail with `Unavailable("cannot_start")` when it cannot be started.
        """


class World(NamedTuple):
    """Everything outside the bot."""

    loop: Loop
    random: Random
    sockets: Sockets
    http: Http
    processes: Processes
    workers: Callable[[int], Workers]  # Makes a pool of so many threads.
