"""The bridge at work: its runs, timers and cooldowns, and what the partyline shows of them.

A plan is applied only if the bridge was applying when its run began, and still is.
"""

import logging
from collections import Counter, deque
from functools import partial
from typing import NamedTuple

from mediabot.plugin import Bot, Future, Recent, Room, Scope, Timer, Visit
from mediabot.services.plugins import settings as plugin_settings

from . import policy, runner, settings
from .actions import Action
from .effects import Effects, scene_of
from .protocol import Data
from .runner import Run

log = logging.getLogger("mediabot.script")

RUNNING_MAX = 8  # More wait their turn.
WAITING_MAX = 32  # More fail as `busy`.
TIMERS_MAX = 4  # More are refused.
COOLDOWNS_MAX = 4096  # The oldest is forgotten.
NETWORK_FIGURES = ("users", "users_max", "channels", "servers", "operators")
SCOPE_NAME = "script runs"


class Job(NamedTuple):
    script: str
    route: str  # The name of the command or event that it began with.
    event: str
    data: Data
    room: Room
    timer: str = ""

    @property
    def is_for_command(self) -> bool:
        return "command" in self.data

    @property
    def origin(self) -> str:
        if self.timer:
            return f"timer:{self.timer}"
        return "command" if self.is_for_command else f"event:{self.route}"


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
    """Its work outlives a disabling or a change of routes, and ends with `close`."""

    def __init__(self, bot: Bot) -> None:
        self.enabled = False
        self.counts: Counter[str] = Counter()
        self.last: Finished | None = None
        self.last_error = ""
        self.timers: dict[str, PendingTimer] = {}
        self.cooldowns: Recent[tuple[str, Room], float] = Recent(COOLDOWNS_MAX)  # Their starts.
        self.running = 0
        self.waiting: deque[Future[None]] = deque()
        self._bot = bot
        self._clock = bot.loop.clock
        self._scope = bot.scopes[SCOPE_NAME] = Scope(bot.loop, SCOPE_NAME)

    def close(self) -> None:
        self.enabled = False
        self.timers.clear()
        self._bot.scopes.pop(SCOPE_NAME).close()

    def on_command(self, room: Room, name: str, data: Data) -> None:
        self._start(policy.script_for(self._bot.config, name), name, "public_command", data, room)

    def on_event(self, room: Room, name: str, data: Data) -> None:
        if self.cooldown_left(name, room):
            self.counts[f"{name} dropped"] += 1
        else:
            self.counts[name] += 1
            self.cooldowns[name, room] = self._clock.monotonic()
            self._start(self._bot.config[settings.EVENTS][name], name, name, data, room)

    def cooldown_left(self, name: str, room: Room) -> float:
        if (began := self.cooldowns.get((name, room))) is None:
            return 0.0
        return max(0.0, began + self._bot.config[settings.EVENT_COOLDOWN] - self._clock.monotonic())

    def cancel_timers(self) -> int:
        cancelled, self.timers = self.timers, {}
        for pending in cancelled.values():
            pending.timer.cancel()
        return len(cancelled)

    def _start(self, script: str, route: str, event: str, data: Data, room: Room) -> None:
        data = {**data, **policy.route_config(self._bot.config, route)}
        self._scope.spawn(self._carry_out(Job(script, route, event, data, room)))

    async def _carry_out(self, job: Job) -> None:
        visit, applying = Visit(job.room), policy.applies(self._bot.config)
        run = Run(job.script, job.event, {**job.data, **self._network_figures(job.room)})
        if len(self.waiting) >= WAITING_MAX:
            run.fail("busy", f"{RUNNING_MAX} scripts are running and {WAITING_MAX} are waiting")
        else:
            await self._execute_in_turn(job, run)
        self.last = Finished(job, run, applying, self._clock.monotonic())
        self.counts["runs"] += 1
        self.counts["failed"] += run.outcome != "ok"
        self._bot.diagnose(
            "script",
            outcome=run.outcome,
            script=job.script,
            origin=job.origin.partition(":")[0],
            mode="apply" if applying else "dry-run",
            actions=len(run.plan),
            ms=round(run.milliseconds),
        )
        if applying:
            withdrawn, set_timer = partial(self._withdrawn, job), partial(self._set_timer, job)
            await Effects(run, visit, withdrawn, set_timer).apply()
        if run.errors:
            self._note_error(job, run.errors[0])

    async def _execute_in_turn(self, job: Job, run: Run) -> None:
        if self.running < RUNNING_MAX:
            self.running += 1
        else:
            self.waiting.append(turn := Future[None]())
            await turn
        try:
            if reason := self._withdrawn(job):
                run.fail("withdrawn", reason)
            else:
                folder = self._bot.config[plugin_settings.SCRIPT_DIR]
                await runner.execute(self._bot.world, folder, run, scene_of(job.room))
        finally:
            if self.waiting:  # The place passes straight on, so that no newcomer can take it.
                self.waiting.popleft().succeed(None)
            else:
                self.running -= 1

    def _note_error(self, job: Job, error: str) -> None:
        self.last_error = f"{job.script}: {error}"
        log.warning("%s", self.last_error)

    def _withdrawn(self, job: Job) -> str | None:
        config = self._bot.config
        if not self.enabled:
            return "the bridge is disabled"
        if job.is_for_command:
            routed = policy.script_for(config, job.route)
        else:
            routed = config[settings.EVENTS].get(job.route, "")
        return None if routed == job.script else "its route is gone"

    def _network_figures(self, room: Room) -> Data:
        counts = room.network.counts
        figures = {name: counts[name] for name in NETWORK_FIGURES if name in counts}
        age = round(max(0.0, self._bot.now() - room.network.counted_at), 3)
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
            self._note_error(job, f"a timer was dropped: {reason}")
        else:
            data = {**job.data, "timer_name": action.subject, "timer_delay": str(action.delay)}
            await self._carry_out(job._replace(event="timer", data=data, timer=action.subject))
