"""Stand-ins for each interface in `runtime/ports.py`. Nothing here waits or opens a socket."""

import json
from collections import deque
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from random import Random
from typing import Any, TypeVar

from mediabot.runtime.errors import Unavailable
from mediabot.runtime.loop import Loop
from mediabot.runtime.ports import Endpoint, Finished, Program, Response, Stream, World
from mediabot.runtime.tasks import Future, Task

T = TypeVar("T")

NEW_YEAR_2027 = 1_798_761_600.0
DELAY_TURNS = (0, 0, 0, 1, 2, 5, 30)  # A thread is mostly prompt, and now and then far behind.


class FakeClock:
    def __init__(self, date: float = NEW_YEAR_2027) -> None:
        self.elapsed = 0.0
        self.epoch = date  # Change it to make the wall clock jump.

    def time(self) -> float:
        return self.epoch + self.elapsed

    def monotonic(self) -> float:
        return 1000 + self.elapsed


class FakeLoop(Loop):
    clock: FakeClock

    def __init__(self, clock: FakeClock | None = None) -> None:
        super().__init__(clock or FakeClock())

    def settle(self) -> float | None:
        """Run all that is due now, and return the seconds until more is."""
        for _ in range(100_000):
            if (pause := self.run_due()) != 0:
                return pause
        raise AssertionError("the loop never goes idle")

    def advance(self, seconds: float) -> None:
        """Let time pass, stopping at every timer on the way."""
        end = self.clock.elapsed + seconds
        while (pause := self.settle()) is not None and self.clock.elapsed + pause <= end:
            self.clock.elapsed += pause + 1e-9
        self.clock.elapsed = max(end, self.clock.elapsed)
        self.settle()

    def finish(self, awaitable: Awaitable[T], seconds: float = 0) -> T:
        """Return the result of something that ends within so many seconds."""

        async def wait() -> T:
            return await awaitable

        task = Task(self, wait())
        self.advance(seconds)
        assert task.done, "it is still waiting"
        return task.result()


class FakeWorkers:
    """A pool of threads. Without `dice`, each job runs and is answered on the loop's next turn.

    With them, a job starts some turns late and is answered later still, so that one pool overtakes
    another as real threads do. Each thread keeps its own jobs, and their answers, in order.
    """

    def __init__(self, loop: FakeLoop, size: int = 1, dice: Random | None = None) -> None:
        self._loop = loop
        self._dice = dice
        self._threads: list[deque[Callable[[], None]]] = [
            deque() for _ in range(size)
        ]  # The steps that each has yet to take.

    def run(self, work: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        outcome: list[Callable[[], None]] = []

        def do() -> None:
            try:
                outcome.append(partial(future.succeed, work()))
            except Exception as error:
                outcome.append(partial(future.fail, error))

        def answer() -> None:
            outcome.pop()()

        if self._dice is None:
            self._loop.call_soon(lambda: [step() for step in (do, answer)])
        else:
            steps = min(self._threads, key=len)
            if not steps:
                self.step_later(steps)
            steps += [do, answer]
        return future

    def step_later(self, steps: deque[Callable[[], None]]) -> None:
        """Take a thread's next step after some turns of the loop."""

        def wait(turns: int) -> None:
            if turns:
                self._loop.call_soon(partial(wait, turns - 1))
                return
            step = steps.popleft()
            if steps:
                self.step_later(steps)
            step()

        self._loop.call_soon(partial(wait, self._dice.choice(DELAY_TURNS) if self._dice else 0))


class FakeStream:
    def __init__(self, endpoint: Endpoint | None = None, peer: str = "127.0.0.1") -> None:
        self.endpoint = endpoint
        self.peer = peer
        self.written = b""
        self.closed = False
        self.on_write: Callable[[bytes], None] | None = None
        self.paused_until: Future[None] | None = None

    def start(self, on_data: Callable[[bytes], None], on_close: Callable[[str], object]) -> None:
        self._on_data, self._on_close = on_data, on_close

    def pause(self, until: Future[None]) -> None:
        self.paused_until = until

    def write(self, data: bytes) -> None:
        if self.closed:
            return
        if self.on_write:
            self.on_write(data)
        else:
            self.written += data

    def close(self) -> None:
        self.closed = True

    def feed(self, data: bytes) -> None:
        if not self.closed:
            self._on_data(data)

    def drop(self, cause: str = "closed by the other end") -> None:
        if not self.closed:
            self.closed = True
            self._on_close(cause)


class FakeListener:
    def __init__(self, endpoint: Endpoint, on_client: Callable[[Stream], None]) -> None:
        self.endpoint = endpoint
        self.closed = False
        self._on_client = on_client

    def accept(self, peer: str = "127.0.0.1") -> FakeStream:
        stream = FakeStream(peer=peer)
        self._on_client(stream)
        return stream

    def close(self) -> None:
        self.closed = True


class FakeSockets:
    def __init__(self) -> None:
        self.dialed: list[Endpoint] = []
        self.refusals = 0  # How many of the next attempts fail.
        self.on_connect: Callable[[FakeStream], None] = lambda stream: None
        self.listeners: list[FakeListener] = []
        self.local_listeners: dict[str, FakeListener] = {}  # By path.

    def connect(self, endpoint: Endpoint) -> Future[Stream]:
        self.dialed.append(endpoint)
        future: Future[Stream] = Future()
        if self.refusals:
            self.refusals -= 1
            future.fail(Unavailable("transport", "connection refused"))
        else:
            stream = FakeStream(endpoint)
            self.on_connect(stream)
            future.succeed(stream)
        return future

    def listen(self, endpoint: Endpoint, on_client: Callable[[Stream], None]) -> FakeListener:
        self.listeners.append(FakeListener(endpoint, on_client))
        return self.listeners[-1]

    def listen_locally(
        self, path: str, mode: int, on_client: Callable[[Stream], None]
    ) -> FakeListener:
        self.local_listeners[path] = FakeListener(Endpoint(path, 0), on_client)
        return self.local_listeners[path]


class Held:
    """A request or a program, waiting for the test to decide its outcome."""

    def __init__(self, loop: FakeLoop, request: Any) -> None:
        self.request = request
        self.future: Future[Any] = Future()
        self._loop = loop

    @property
    def json(self) -> Any:
        return json.loads(self.request.body)

    def succeed(self, value: object) -> None:
        self.future.succeed(value)
        self._loop.settle()

    def respond(
        self, body: object, status: int = 200, headers: Mapping[str, str] | None = None
    ) -> None:
        self.succeed(response(self.request, body, status, headers))

    def fail(self, reason: str) -> None:
        self.future.fail(Unavailable(reason))
        self._loop.settle()


def response(
    request: Any, body: object, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    """Build an HTTP response from bytes, text, or anything that JSON can hold."""
    headers = {name.lower(): value for name, value in (headers or {}).items()}
    if not isinstance(body, bytes | str):
        body, headers = json.dumps(body), {"content-type": "application/json", **headers}
    return Response(status, headers, body.encode() if isinstance(body, str) else body, request.url)


class _Holder:
    def __init__(self, loop: FakeLoop) -> None:
        self.all: list[Held] = []
        self.answer: Callable[[Any], Any] | None = (
            None  # If set, it is given each request and returns the outcome, or None.
        )
        self._loop = loop

    @property
    def waiting(self) -> list[Held]:
        return [held for held in self.all if not held.future.done]

    def take(self) -> Held:
        """Return the oldest one that is still waiting."""
        assert self.waiting, "nothing is waiting"
        return self.waiting[0]

    def _hold(self, request: Any) -> Future[Any]:
        held = Held(self._loop, request)
        self.all.append(held)
        if self.answer and (outcome := self.answer(request)) is not None:
            finish: Callable[[Any], None]
            finish = held.future.fail if isinstance(outcome, Exception) else held.future.succeed
            self._loop.call_soon(lambda: finish(outcome))
        return held.future


class FakeHttp(_Holder):
    def send(self, request: Any) -> Future[Response]:
        future = self._hold(request)
        self._loop.call_later(request.seconds, lambda: future.fail(Unavailable("timeout")))
        return future


class FakeProcesses(_Holder):
    def run(self, program: Program) -> Future[Finished]:
        future = self._hold(program)
        killed = Finished(-9, b"", b"", "timeout")
        self._loop.call_later(program.seconds, lambda: future.succeed(killed))
        return future


def fake_world(
    clock: FakeClock | None = None, seed: int = 1, reorder: int | str | None = None
) -> World:
    """`reorder` seeds the order in which the worker threads finish."""
    loop, dice = FakeLoop(clock), None if reorder is None else Random(reorder)
    return World(
        loop,
        Random(seed),
        FakeSockets(),
        FakeHttp(loop),
        FakeProcesses(loop),
        lambda size: FakeWorkers(loop, size, dice),
    )
