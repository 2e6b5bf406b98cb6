"""The one HTTP client, as the loop sees it: a deadline, and threads that do the waiting."""

import socket
from collections.abc import Callable
from functools import partial

from mediabot.adapters.reactor import Reactor
from mediabot.adapters.threads import ThreadPool
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.ports import Request, Response
from mediabot.runtime.tasks import Future


def resolve(host: str, port: int) -> list[str]:
    return [str(row[4][0]) for row in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]


class HttpClient:
    def __init__(
        self, reactor: Reactor, resolver: Callable[[str, int], list[str]] = resolve
    ) -> None:
        self._loop = reactor.loop
        self._resolver = resolver
        # Apart, so that slow pages which users name cannot hold up the operator's services.
        self._services = ThreadPool(reactor, 16)
        self._pages = ThreadPool(reactor, 8)

    def send(self, request: Request) -> Future[Response]:
        from mediabot.adapters.http_exchange import Exchange

        exchange = Exchange(request, self._resolver)
        answer: Future[Response] = Future()
        late = Unavailable("timeout", f"no complete answer in {request.seconds:.3g} s")
        answer.when_done(self._loop.call_later(request.seconds, partial(answer.fail, late)).cancel)
        answer.when_done(exchange.abort)
        job = (self._pages if request.public_only else self._services).run(exchange.run)
        job.when_done(lambda: answer.fail(job.error) if job.error else answer.succeed(job.result()))
        return answer
