"""The one HTTP client, as the loop sees it: a deadline, and threads that do the waiting."""

import socket
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from mediabot.adapters.reactor import Reactor
from mediabot.adapters.threads import ThreadPool
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.ports import Request, Response
from mediabot.runtime.tasks import Future, Task

if TYPE_CHECKING:
    from mediabot.adapters.http_exchange import Exchange


def _load() -> "type[Exchange]":
    """In a thread: importing `urllib` and OpenSSL would stall the loop."""
    from mediabot.adapters.http_exchange import Exchange

    return Exchange


def resolve(host: str, port: int) -> list[str]:
    return [str(row[4][0]) for row in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]


class HttpClient:
    def __init__(
        self, reactor: Reactor, resolver: Callable[[str, int], list[str]] = resolve
    ) -> None:
        self._loop = reactor.loop
        self._resolver = resolver
        self._exchange_type: type[Exchange] | None = None
        # Apart, so that slow pages which users name cannot hold up the operator's services.
        self._services = ThreadPool(reactor, 16)
        self._pages = ThreadPool(reactor, 8)

    def send(self, request: Request) -> Future[Response]:
        answer: Future[Response] = Future()
        late = Unavailable("timeout", f"no complete answer in {request.seconds:.3g} s")
        answer.when_done(self._loop.call_later(request.seconds, partial(answer.fail, late)).cancel)
        answer.when_done(Task(self._loop, self._exchange(request, answer)).cancel)
        return answer

    async def _exchange(self, request: Request, answer: Future[Response]) -> None:
        pool = self._pages if request.public_only else self._services
        try:
            self._exchange_type = self._exchange_type or await pool.run(_load)
            exchange = self._exchange_type(request, self._resolver)
            answer.when_done(exchange.abort)
            answer.succeed(await pool.run(exchange.run))
        except Exception as error:
            answer.fail(error)
