"""The script bridge's runs, timers and cooldowns, and what the partyline shows of them.

A script's plan is applied only if the bridge was in apply mode when the run began, and still is.
"""

import contextlib
import json
import logging
from collections import Counter
from functools import partial
from typing import NamedTuple

from mediabot.plugin import Bot, Future, Recent, Room, Scope, Text, Timer, Unavailable
from mediabot.services.plugins import settings as plugin_settings

from . import documents, policy, runner, settings
from .actions import Action
from .effects import Effects, scene_of
from .jobs import Job
from .manifests import CLOCK_EVENT
from .protocol import Data
from .runner import Run
from .turns import DocumentTurns, Turns

log = logging.getLogger("mediabot.script")

RUNNING_MAX = 8  # More wait their turn.
TIMERS_MAX = 4  # More are refused.
COOLDOWNS_MAX = 4096  # The oldest is forgotten.
NETWORK_FIGURES = ("users", "users_max", "channels", "servers", "operators")
SCOPE_NAME = "script runs"


class PendingTimer(NamedTuple):
    job: Job  # The one that set it.
    due: float
    timer: Timer


class Finished(NamedTuple):
    job: Job
    run: Run
    applying: bool
    at: float


class Bridge:
    """Runs scripts. Work in progress survives a disabling or new routes, and ends at `close`."""

    def __init__(self, bot: Bot) -> None:
        self.enabled = False
        self.counts: Counter[str] = Counter()
        self.last: Finished | None = None
        self.last_error = ""
        self.timers: dict[str, PendingTimer] = {}
        self.cooldowns: Recent[tuple[str, Room], float] = Recent(COOLDOWNS_MAX)  # When each began.
        self.under_way = 0
        self._bot = bot
        self._processes = Turns(RUNNING_MAX)
        self._clock = bot.loop.clock
        self._scope = bot.scopes[SCOPE_NAME] = Scope(bot.loop, SCOPE_NAME)

    def close(self) -> None:
        self.enabled = False
        self.timers.clear()
        self._bot.scopes.pop(SCOPE_NAME).close()

    def start(self, job: Job) -> Future[None]:
        return self._scope.spawn(self._carry_out(job))

    def admit_event(self, room: Room, name: str) -> bool:
        """Tell whether a routed event may run, and begin its cooldown if so."""
        if self.cooldown_left(name, room):
            self.counts[f"{name} dropped"] += 1
            return False
        self.counts[name] += 1
        self.cooldowns[name, room] = self._clock.monotonic()
        return True

    def note_error(self, script: str, error: str) -> None:
        self.last_error = f"{script}: {error}"
        log.warning("%s", self.last_error)

    def cooldown_left(self, name: str, room: Room) -> float:
        if (began := self.cooldowns.get((name, room))) is None:
            return 0.0
        return max(0.0, began + self._bot.config[settings.EVENT_COOLDOWN] - self._clock.monotonic())

    def cancel_timers(self) -> int:
        cancelled, self.timers = self.timers, {}
        for pending in cancelled.values():
            pending.timer.cancel()
        return len(cancelled)

    async def _carry_out(self, job: Job) -> None:
        applying = policy.applies(self._bot.config)
        run = Run(job.script, job.event, {**job.data, **self._network_figures(job)})
        effects = Effects(job, run, partial(self._withdrawn, job), partial(self._set_timer, job))
        turns = self._bot.service(DocumentTurns)
        self.under_way += 1
        try:
            async with turns.turn(job.document) if job.document else contextlib.nullcontext():
                await self._execute(job, run)
                if applying:
                    await effects.store()
        except Unavailable as error:
            run.fail(error.reason, str(error))
        finally:
            self.under_way -= 1
        self._count(job, run, applying)
        await effects.apply()
        if run.errors:
            self.note_error(job.script, run.errors[0])
            self._tell_of_failure(job)

    async def _execute(self, job: Job, run: Run) -> None:
        bot = self._bot
        if job.document and not self._withdrawn(job):
            # Use the writer: this may import the Perl bot's file, and must run after any `store`
            # that a cancelled run has queued.
            folder = bot.config[settings.PERL_DATA_DIR]
            query = documents.load if policy.applies(bot.config) else documents.peek
            if (stored := await bot.db.write(query, job.document, folder)) is not None:
                run.data = {**run.data, "storage": json.loads(stored)}
        async with self._processes.turn():
            if reason := self._withdrawn(job):
                raise Unavailable("withdrawn", reason)
            folder = bot.config[plugin_settings.SCRIPT_DIR]
            await runner.execute(bot.world, folder, run, scene_of(job))

    def _count(self, job: Job, run: Run, applying: bool) -> None:
        self.counts["runs"] += 1
        self.counts["failed"] += run.outcome != "ok"
        if job.event == CLOCK_EVENT and not run.plan and not run.errors:
            return  # Most cron runs do nothing. Recording them would hide every other run.
        self.last = Finished(job, run, applying, self._clock.monotonic())
        self._bot.diagnose(
            "script",
            outcome=run.outcome,
            script=job.script,
            origin=job.origin.partition(":")[0],
            mode="apply" if applying else "dry-run",
            actions=len(run.plan),
            ms=round(run.milliseconds),
        )

    def _tell_of_failure(self, job: Job) -> None:
        if job.caller and not policy.closed_gate(self._bot.config, "notice"):
            text = Text("The script of {command} failed. My log says why.", command=job.route)
            job.caller.notice(text, private=False)

    def _withdrawn(self, job: Job) -> str | None:
        return job.withdrawn() if self.enabled else "the bridge is disabled"

    def _network_figures(self, job: Job) -> Data:
        counts = job.network.counts
        figures = {name: counts[name] for name in NETWORK_FIGURES if name in counts}
        age = round(max(0.0, self._bot.now() - job.network.counted_at), 3)
        return {"network": {**figures, "age_seconds": age}} if figures else {}

    def _set_timer(self, job: Job, action: Action) -> str | None:
        if job.timer:
            return "a timer's run cannot set another"
        if action.subject in self.timers:
            return "one of that name is pending"
        if len(self.timers) >= TIMERS_MAX:
            return f"{TIMERS_MAX} are pending"
        timer = self._scope.later(action.delay, partial(self._expire, job, action))
        due = self._clock.monotonic() + action.delay
        self.timers[action.subject] = PendingTimer(job, due, timer)
        return None

    async def _expire(self, job: Job, action: Action) -> None:
        del self.timers[action.subject]
        if reason := policy.closed_gate(self._bot.config, "timer") or self._withdrawn(job):
            self.note_error(job.script, f"a timer was dropped: {reason}")
        else:
            data = {**job.data, "timer_name": action.subject, "timer_delay": str(action.delay)}
            await self._carry_out(job._replace(event="timer", data=data, timer=action.subject))
