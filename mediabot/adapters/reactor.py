"""Drives the loop: sleeps in `selectors` until a file, a thread, a signal or a timer calls."""

import contextlib
import os
import selectors
import signal
from collections import deque
from collections.abc import Callable
from typing import TypeVar

from mediabot.runtime.loop import Callback, Loop, run_isolated
from mediabot.runtime.tasks import Flow, Task

T = TypeVar("T")

SLEEP_MAX_SECONDS = 3600  # The selector refuses a very long timeout.


class Reactor:
    def __init__(self, loop: Loop) -> None:
        self.loop = loop
        self._selector = selectors.DefaultSelector()
        self._posted: deque[Callback] = deque()
        self._bell, self._bell_pull = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        self.watch(self._bell, self._take_posted)

    def watch(self, descriptor: int, callback: Callback, *, writing: bool = False) -> None:
        """Call back whenever a file is readable, or also writable. Replaces an earlier watch."""
        self.unwatch(descriptor)
        events = selectors.EVENT_READ | (selectors.EVENT_WRITE if writing else 0)
        self._selector.register(descriptor, events, callback)

    def unwatch(self, descriptor: int) -> None:
        with contextlib.suppress(KeyError):
            self._selector.unregister(descriptor)

    def post(self, callback: Callback) -> None:
        """Hand a callback to the loop. This is the one call that other threads may make."""
        self._posted.append(callback)
        with contextlib.suppress(BlockingIOError):  # A full pipe is already ringing.
            os.write(self._bell_pull, b"\0")

    def on_signal(self, number: int, callback: Callable[[], None]) -> None:
        signal.set_wakeup_fd(self._bell_pull, warn_on_full_buffer=False)
        signal.signal(number, lambda *_: self.post(callback))

    def run(self, flow: Flow[T]) -> T:
        """Serve until the flow ends, and return its result."""
        task = Task(self.loop, flow)
        while True:
            pause = self.loop.run_due()
            if task.done:
                return task.result()
            if pause is None or pause > SLEEP_MAX_SECONDS:
                pause = SLEEP_MAX_SECONDS
            for key, _ in self._selector.select(pause):
                run_isolated(key.data)

    def _take_posted(self) -> None:
        os.read(self._bell, 1 << 16)
        while self._posted:
            self.loop.call_soon(self._posted.popleft())
