"""Queues in which runs wait their turn, first come first served."""

import contextlib
from collections import deque
from collections.abc import AsyncIterator

from mediabot.plugin import Bot, Future, Unavailable

WAITING_MAX = 32  # In one queue. More fail as `busy`.


class Turns:
    def __init__(self, at_once: int) -> None:
        self._at_once = at_once
        self._places: deque[Future[None]] = deque()  # The running ones come first.

    def __len__(self) -> int:
        return len(self._places)

    @contextlib.asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        if len(self) >= self._at_once + WAITING_MAX:
            raise Unavailable("busy", f"{WAITING_MAX} runs are waiting already")
        self._places.append(place := Future[None]())
        try:
            if len(self) > self._at_once:
                await place
            yield
        finally:
            self._places.remove(place)
            if len(self) >= self._at_once:
                self._places[self._at_once - 1].succeed(None)


class DocumentTurns:
    """A script replaces its whole document, so only one run at a time may hold each."""

    def __init__(self, bot: Bot) -> None:
        self._queues: dict[str, Turns] = {}

    @contextlib.asynccontextmanager
    async def turn(self, name: str) -> AsyncIterator[None]:
        queue = self._queues.setdefault(name, Turns(1))
        try:
            async with queue.turn():
                yield
        finally:
            if not queue:
                del self._queues[name]
