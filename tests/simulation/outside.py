"""Providers, sites, scripts and a disk, each of which is now and then slow or broken."""

import json
from functools import partial

from mediabot.runtime.errors import Unavailable
from mediabot.runtime.ports import Finished
from mediabot.runtime.tasks import Future
from mediabot.services.markup import child, runner
from mediabot.testing.fakes import FakeWorkers, response
from tests.simulation import promises
from tests.simulation.judge import marker, markers
from tests.support import scripts, youtube
from tests.support.feeds import rss
from tests.support.vendors import HANG, Raw, Vendors, citing, plan


class Outside:
    def __init__(self, simulation):
        self.vendors = Vendors()
        self.vendors.reply = self._model
        self.disk_delay = self.disk_faults = 0
        self.dice, self.loop = simulation.dice, simulation.loop
        self._simulation, self._judge = simulation, simulation.judge
        simulation.http.answer = partial(self._later, simulation.http, self._page)
        simulation.processes.answer = partial(self._later, simulation.processes, self._run)

    def workers(self, size):
        return _Disk(self, size)

    def lock_database(self):
        """Until `mend_disk`, or the end of this run of the bot, nothing can be written to it."""

        def refuse(*_, **__):
            failed = Future()
            self.loop.call_later(0.2, partial(failed.fail, Unavailable("database_locked")))
            return failed

        self._simulation.bot.db.write = refuse

    def mend_disk(self):
        self.disk_delay = self.disk_faults = 0
        vars(self._simulation.bot.db).pop("write", None)

    def _later(self, holder, work, request):
        future, outcome = holder.all.pop().future, work(request)
        finish = future.fail if isinstance(outcome, Exception) else future.succeed
        if outcome is not None:
            self.loop.call_later(self.dice.choice([0, 0.1, 1, 2, 8]), partial(finish, outcome))

    def _page(self, request):
        self._judge.request(request)
        if self.dice.random() < 0.05:
            return self.dice.choice([None, Unavailable("transport"), response(request, "<", 500)])
        if "youtube" in request.url:
            return response(request, *youtube.answer(request.url, request.headers))
        if request.url.startswith(self.vendors.url):
            self.vendors.calls.clear()
            return self.vendors.answer(request)
        if request.url == promises.FEED:
            return response(request, self._simulation.promises.feed())
        if ".xml" in request.url:
            newest = int(self.loop.clock.elapsed // 900)
            return response(request, rss(*(f"item{newest - back}" for back in range(8))))
        title = f"<title>{marker('title')}</title>"
        return response(request, title, headers={"Content-Type": "text/html"})

    def _model(self, call):
        """It repeats every channel's marker that it is shown, as the worst of models would."""
        if self.dice.random() < 0.1:
            return self.dice.choice([HANG, Raw(429), Raw(503), "", "{", {"answer": 1}])
        document = call.document
        shown = sorted(markers(json.dumps(document)))
        words = " ".join([marker(*each) for each in shown if each[1] != "nobody"][:3])
        if call.step == "text":
            purpose = "spark" if "kind" in document else "wit"
            return words if "lines" in document else f"REPLY: {marker(purpose)} {words}"
        answer = f"{marker('council')} {words}"
        if call.step == "plan":
            return plan(self.dice.choice(["research", "conversation"]), f"sky {words}", answer)
        return citing(answer)(call) if call.step == "synthesis" else {"answer": answer}

    def _run(self, program):
        self._judge.program(program)
        if program.argv == runner.COMMAND:
            return Finished(0, child.answer(program.stdin), b"")
        shown = " ".join(marker(*each) for each in markers(program.stdin.decode()))
        actions = [scripts.reply(f"{marker('script')} {shown}")] * self.dice.randint(1, 4)
        timer = {"type": "timer", "name": f"t{self.dice.randrange(99)}", "delay": 20}
        if program.argv[-1].endswith("tally.py"):
            actions.append({"type": "store", "data": {f"k{self.dice.randrange(999)}": 1}})
        broken = [None, Finished(1, b"", b"oops"), Finished(0, b"{", b"")]
        return self.dice.choice([*[scripts.plan(*actions)] * 6, scripts.plan(timer), *broken])


class _Disk(FakeWorkers):
    """Threads that overtake each other, on a disk that is at times slow or failing."""

    def __init__(self, outside, size):
        super().__init__(outside.loop, size, outside.dice)
        self._outside = outside

    def run(self, work):
        def try_work():
            if self._outside.dice.random() < self._outside.disk_faults:
                raise Unavailable("disk_error")
            return work()

        return super().run(try_work)

    def step_later(self, steps):
        seconds = self._outside.disk_delay * self._outside.dice.random()
        self._outside.loop.call_later(seconds, partial(super().step_later, steps))
