"""Builds the real outside world."""

from functools import partial
from random import Random

from mediabot.adapters.clock import SystemClock
from mediabot.adapters.http import HttpClient
from mediabot.adapters.processes import SystemProcesses
from mediabot.adapters.reactor import Reactor
from mediabot.adapters.sockets import SystemSockets
from mediabot.adapters.threads import ThreadPool
from mediabot.runtime.loop import Loop
from mediabot.runtime.ports import World


def real_world() -> tuple[Reactor, World]:
    reactor = Reactor(Loop(SystemClock()))
    return reactor, World(
        loop=reactor.loop,
        random=Random(),
        sockets=SystemSockets(reactor),
        http=HttpClient(reactor),
        processes=SystemProcesses(reactor),
        workers=partial(ThreadPool, reactor),
    )
