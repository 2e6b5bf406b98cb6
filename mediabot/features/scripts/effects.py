"""Carries out a plan: first its `store`, and then the rest in order.

Each action asks its gates as its line leaves. One that is refused is recorded as an error,
and the others still run.
"""

import logging
from collections.abc import Callable
from functools import partial

from mediabot.plugin import (
    NO_COLORS,
    Done,
    Future,
    Guard,
    Room,
    Text,
    Unavailable,
    User,
    Visit,
    plain,
    render,
    strip_formatting,
)
from mediabot.services import alerts, masks
from mediabot.services.channel_ops import channel_ops

from . import documents, policy
from .actions import Action, Scene, harms_the_bot
from .jobs import Job
from .manifests import CLOCK_EVENT
from .runner import Run
from .settings import sidecar_name

log = logging.getLogger("mediabot.script")

STOCK_REASON = Text("Removed by a script")

_LEVELS = {"debug": logging.DEBUG, "warn": logging.WARNING, "error": logging.ERROR}
_MODERATION = {"topic", "kick", "ban", "unban"}


def scene_of(job: Job) -> Scene:
    state = job.network.state
    return Scene(job.room.name if job.room else "", state.isupport, state.me.source)


def _styled(text: str, visit: Visit | None) -> str:
    return strip_formatting(text) if visit and visit.room.has(NO_COLORS) else text


def _hit_by(action: Action, room: Room) -> list[User]:
    state, members = room.network.state, room.channel.members if room.channel else ()
    if action.type == "ban":
        return [user for user in members if masks.would_hit(state.isupport, action.subject, user)]
    return [user for user in members if user is state.user(action.subject)]


class Effects:
    """One run's effects, made as the run begins. `withdrawn` gives any reason to stop acting."""

    def __init__(
        self, job: Job, run: Run, withdrawn: Guard, set_timer: Callable[[Action], str | None]
    ) -> None:
        self._job = job
        self._run = run
        self._bot = job.network.bot
        self._visit = Visit(job.room) if job.room else None
        self._withdrawn = withdrawn
        self._set_timer = set_timer
        self._remaining: list[Action] = []

    async def store(self) -> None:
        """Save the plan's data, before `apply`. If saving fails, no other action is applied."""
        plan = self._run.plan
        first = next((each for each in plan if each.type == "store"), None)
        if first is None or not self._job.document:
            self._remaining = plan
            return
        try:
            if reason := self._closed(first):
                raise Unavailable("withdrawn", reason)
            await self._bot.db.write(documents.save, self._job.document, first.text)
        except Unavailable as error:
            self._run.fail("not_stored", f"nothing was applied, since store failed: {error}")
        else:
            self._run.applied.append(first)
            self._remaining = [each for each in plan if each is not first]

    async def apply(self) -> None:
        outcomes: list[Future[str | None]] = []
        for action in self._remaining:
            # The outbox lets moderation go first, and a warning must come before its kick.
            for earlier in outcomes if action.type in _MODERATION else ():
                await earlier
            outcome: Future[str | None] = Future()
            outcomes.append(outcome)
            outcome.when_done(partial(self._record, action, outcome))
            self._start(action, outcome.succeed)
        for outcome in outcomes:
            await outcome

    def _record(self, action: Action, outcome: Future[str | None]) -> None:
        if reason := "cancelled" if outcome.error else outcome.result():
            self._run.add_error(f"{action.type} was not applied: {reason}")
        else:
            self._run.applied.append(action)

    def _closed(self, action: Action) -> str | None:
        job = self._job
        return (
            policy.closed_gate(self._bot.config, action.type)
            or policy.unavailable(
                action.type, is_sidecar=job.is_sidecar, has_manifest=bool(job.document)
            )
            or self._withdrawn()
        )

    def _veto(self, action: Action, visit: Visit | None) -> str | None:
        if reason := self._closed(action) or (visit.veto() if visit else None):
            return reason
        return "it would hit the bot" if harms_the_bot(action, scene_of(self._job)) else None

    def _start(self, action: Action, done: Done) -> None:
        if reason := self._closed(action):
            done(reason)
        elif action.type == "store":
            done("only the first store of a run counts")
        elif action.type == "timer":
            done(self._set_timer(action))
        elif action.type == "log":
            level = _LEVELS.get(action.subject, logging.INFO)
            log.log(level, "%s: %s", self._run.script, plain(self._run.masked(action.text)))
            done(None)
        elif action.type in _MODERATION and self._visit:
            self._moderate(action, self._visit, done)
        else:
            self._say(action, done)

    def _say(self, action: Action, done: Done) -> None:
        visit, isupport = self._visit, self._job.network.state.isupport
        name = action.subject.lstrip(isupport.status_symbols)
        if visit is None and (isupport.is_channel(action.subject) or isupport.is_channel(name)):
            if (room := self._room_named(action.subject) or self._room_named(name)) is None:
                done("the target is not one of the bot's channels")
                return
            visit = Visit(room)
        network = visit.room.network if visit else self._job.network
        network.outbox.say(
            action.subject,
            _styled(action.text, visit),
            notice=action.type == "notice",
            guard=self._guard_for_nick(action, visit),
            done=done,
        )

    def _room_named(self, name: str) -> Room | None:
        """Find a target channel. A cron run has no network, so its target may be on any."""
        is_clock = self._job.event == CLOCK_EVENT
        networks = self._bot.networks.values() if is_clock else [self._job.network]
        return next(filter(None, (network.room(name) for network in networks)), None)

    def _guard_for_nick(self, action: Action, visit: Visit | None) -> Guard:
        """By the time a line leaves, somebody else may hold the nick that it names."""
        holder = partial(self._job.network.state.user, action.subject)
        meant = holder()
        return lambda: (
            self._veto(action, visit) or ("nick_moved" if meant not in (None, holder()) else None)
        )

    def _moderate(self, action: Action, visit: Visit, done: Done) -> None:
        ops, guard = channel_ops(visit.room), self._guard_for_nick(action, visit)
        text, user = _styled(action.text, visit), self._job.network.state.user(action.subject)
        if action.type in {"ban", "unban"}:
            change = ops.ban if action.type == "ban" else ops.unban
            request = change(action.subject, guard=guard, automatic=True)
        elif action.type == "kick" and user:
            reason = text or render(STOCK_REASON, visit.room.language)
            request = ops.kick(user, reason, guard=guard, automatic=True)
        elif action.type == "topic" and plain(text):
            request = ops.topic(text, guard=guard, automatic=True)
        else:
            done("not_a_member" if action.type == "kick" else "empty")
            return
        people = _hit_by(action, visit.room)

        def sent() -> None:
            failure = request.sent.result()
            if not failure and action.type in {"kick", "ban"}:
                author = f"script:{self._job.document or sidecar_name(self._job.script)}"
                why = action.subject if action.type == "ban" else STOCK_REASON
                alerts.report(visit.room, author, action.type, people, why)
            done(failure)

        request.sent.when_done(sent)
