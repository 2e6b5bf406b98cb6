"""Child processes, as the loop sees them."""

from mediabot.adapters.reactor import Reactor
from mediabot.adapters.threads import ThreadPool
from mediabot.runtime.ports import Finished, Program
from mediabot.runtime.tasks import Future

CHILDREN_MAX = 24  # More wait their turn; each kind of caller keeps a lower limit of its own.


class SystemProcesses:
    def __init__(self, reactor: Reactor) -> None:
        self._pool = ThreadPool(reactor, CHILDREN_MAX)

    def run(self, program: Program) -> Future[Finished]:
        from mediabot.adapters.child import Child

        child = Child(program)
        finished = self._pool.run(child.run)
        finished.when_done(child.kill)  # Does something only after a cancellation.
        return finished
