"""Bounded pools of threads, started when first needed.

They are daemons, unlike those of `concurrent.futures`: a hung lookup must not delay exit.
"""

import threading
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

from mediabot.adapters.reactor import Reactor
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.tasks import Future

T = TypeVar("T")

JOBS_MAX = 1000  # Waiting or running, in one pool. More are refused.


class ThreadPool:
    """With one thread, jobs run in order. A job runs even if its future is cancelled."""

    def __init__(self, reactor: Reactor, size: int) -> None:
        self._reactor = reactor
        self._size = size
        self._threads = 0
        self._jobs = 0
        self._queue: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()

    def run(self, work: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        if self._jobs >= JOBS_MAX:
            future.fail(Unavailable("busy", "too much work is waiting"))
            return future
        self._jobs += 1
        if self._threads < min(self._size, self._jobs):
            self._threads += 1
            threading.Thread(target=self._serve, daemon=True).start()
        self._queue.put((work, future))
        return future

    def _serve(self) -> None:
        while True:
            self._do(*self._queue.get())

    def _do(self, work: Callable[[], T], future: Future[T]) -> None:
        try:
            outcome = partial(future.succeed, work())
        except Exception as error:
            outcome = partial(future.fail, error)
        self._reactor.post(partial(self._finish, outcome))

    def _finish(self, outcome: Callable[[], None]) -> None:
        self._jobs -= 1
        outcome()
