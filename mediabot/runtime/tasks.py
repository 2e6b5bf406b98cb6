"""A small runner for `async def`: futures, tasks, deadlines and cancellation.

A task runs at once, up to its first wait, and resumes only from the loop. State can change during
any `await`, so check it again afterwards.
"""

import logging
from collections.abc import Awaitable, Callable, Coroutine, Generator, Iterable
from functools import partial
from typing import Any, Generic, TypeVar

from mediabot.runtime.errors import Unavailable
from mediabot.runtime.loop import Callback, Loop, Timer

log = logging.getLogger(__name__)

T = TypeVar("T")
Flow = Coroutine[Any, Any, T]


class Cancelled(BaseException):
    """Outside `Exception`, so that no handler of failures swallows it."""


class Future(Generic[T]):
    """A result that comes later. The first outcome stands; later ones are ignored."""

    _value: T

    def __init__(self, on_cancel: Callback | None = None) -> None:
        self.done = False
        self.error: BaseException | None = None
        self._on_cancel = on_cancel
        self._callbacks: list[Callback] = []

    def succeed(self, value: T) -> None:
        if not self.done:
            self._value = value
            self._finish()

    def fail(self, error: BaseException) -> None:
        if not self.done:
            self.error = error
            self._finish()

    def cancel(self) -> None:
        if not self.done and self._on_cancel:
            self._on_cancel()
        self.fail(Cancelled())

    def when_done(self, callback: Callback) -> None:
        if self.done:
            callback()
        else:
            self._callbacks.append(callback)

    def result(self) -> T:
        if self.error:
            raise self.error
        return self._value

    def _finish(self) -> None:
        self.done = True
        callbacks, self._callbacks, self._on_cancel = self._callbacks, [], None
        for callback in callbacks:
            callback()

    def __await__(self) -> Generator["Future[T]", None, T]:
        if not self.done:
            yield self
        return self.result()


class Task(Future[T]):
    """A running coroutine. Cancelling it also cancels the future that it waits for."""

    def __init__(self, loop: Loop, flow: Flow[T]) -> None:
        super().__init__()
        self._loop = loop
        self._flow = flow
        self._awaited: Future[Any] | None = None
        self._cancelling = False
        self._step()

    def cancel(self) -> None:
        self._cancelling = True
        if self._awaited:
            self._awaited.cancel()

    def _step(self) -> None:
        cancelling, self._cancelling, self._awaited = self._cancelling, False, None
        try:
            awaited = self._flow.throw(Cancelled()) if cancelling else self._flow.send(None)
        except StopIteration as stop:
            self.succeed(stop.value)
        except (Exception, Cancelled) as error:
            self.fail(error)
        else:
            self._awaited = awaited
            awaited.when_done(partial(self._loop.call_soon, self._step))
            if self._cancelling:  # It cancelled itself during this step.
                awaited.cancel()


def sleep(loop: Loop, seconds: float) -> Future[None]:
    future: Future[None] = Future()
    future.when_done(loop.call_later(seconds, partial(future.succeed, None)).cancel)
    return future


def any_done(futures: Iterable[Future[Any]]) -> Future[None]:
    """Finish when one of the futures does, whatever its outcome. Cancelling leaves them alone."""
    first: Future[None] = Future()
    for future in futures:
        future.when_done(partial(first.succeed, None))
    return first


async def within(loop: Loop, seconds: float, work: Awaitable[T]) -> T:
    """Wait for work, or cancel it and raise `Unavailable("timeout")`."""

    async def finish() -> T:
        return await work

    task, alarm = Task(loop, finish()), sleep(loop, seconds)
    try:
        await any_done([task, alarm])
        if not task.done:
            raise Unavailable("timeout")
        return task.result()
    finally:
        alarm.cancel()
        task.cancel()


class Scope:
    """The tasks and timers of one owner. Closing it leaves none behind."""

    def __init__(self, loop: Loop, name: str) -> None:
        self.loop = loop
        self.name = name
        self.closed = False
        self.tasks: set[Future[Any]] = set()

    def spawn(self, flow: Flow[T]) -> Task[T]:
        """Start a task that nobody needs to wait for: its failure is logged."""
        task = Task(self.loop, flow)
        self._own(task)
        task.when_done(partial(self._report, task))
        return task

    def later(self, seconds: float, callback: Callable[[], Flow[None] | None]) -> Timer:
        """Call a function, plain or async, after a delay."""

        def fire() -> None:
            if not self.closed and (flow := callback()):
                self.spawn(flow)

        return self.loop.call_later(seconds, fire, self)

    def every(self, seconds: float, callback: Callable[[], Flow[None] | None]) -> None:
        """Call a function at intervals. A turn is skipped while the last one still runs."""
        running: Task[None] | None = None

        def turn() -> None:
            nonlocal running
            self.later(seconds, turn)
            if (running is None or running.done) and (flow := callback()):
                running = self.spawn(flow)

        self.later(seconds, turn)

    def close(self) -> None:
        self.closed = True
        for _, timer in self.loop.timers_of(self):
            timer.cancel()
        for task in list(self.tasks):
            task.cancel()

    def _own(self, task: Future[Any]) -> None:
        self.tasks.add(task)
        task.when_done(partial(self.tasks.discard, task))
        if self.closed:
            task.cancel()

    def _report(self, task: Future[Any]) -> None:
        if isinstance(task.error, Unavailable):
            log.warning("%s: %s", self.name, task.error)
        elif isinstance(task.error, Exception):
            log.error("bug in a task of %s", self.name, exc_info=task.error)
