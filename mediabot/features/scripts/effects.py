"""Carries out a plan, in its order.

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
    Visit,
    plain,
    render,
    strip_formatting,
)
from mediabot.services.channel_ops import channel_ops

from . import policy
from .actions import Action, Scene, harms_the_bot
from .runner import Run

log = logging.getLogger("mediabot.script")

STOCK_REASON = Text("Removed by a script")

_LEVELS = {"debug": logging.DEBUG, "warn": logging.WARNING, "error": logging.ERROR}
_MODERATION = {"topic", "kick", "ban", "unban"}


def scene_of(room: Room) -> Scene:
    state = room.network.state
    return Scene(room.name, state.isupport, state.me.source)


class Effects:
    """`withdrawn` says why the run has lost its right to act; `set_timer`, why it may not."""

    def __init__(
        self, run: Run, visit: Visit, withdrawn: Guard, set_timer: Callable[[Action], str | None]
    ) -> None:
        self._run = run
        self._visit = visit
        self._room = visit.room
        self._network = visit.room.network
        self._withdrawn = withdrawn
        self._set_timer = set_timer

    async def apply(self) -> None:
        outcomes: list[Future[str | None]] = []
        for action in self._run.plan:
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
        return policy.closed_gate(self._network.bot.config, action.type) or self._withdrawn()

    def _veto(self, action: Action) -> str | None:
        if reason := self._closed(action) or self._visit.veto():
            return reason
        return "it would hit the bot" if harms_the_bot(action, scene_of(self._room)) else None

    def _start(self, action: Action, done: Done) -> None:
        if reason := self._closed(action):
            done(reason)
        elif action.type == "timer":
            done(self._set_timer(action))
        elif action.type == "log":
            level = _LEVELS.get(action.subject, logging.INFO)
            log.log(level, "%s: %s", self._run.script, plain(self._run.masked(action.text)))
            done(None)
        elif action.type in _MODERATION:
            self._moderate(action, done)
        else:
            self._network.outbox.say(
                action.subject,
                self._styled(action.text),
                notice=action.type == "notice",
                guard=self._guard_for_nick(action),
                done=done,
            )

    def _styled(self, text: str) -> str:
        return strip_formatting(text) if self._room.has(NO_COLORS) else text

    def _guard_for_nick(self, action: Action) -> Guard:
        """By the time a line leaves, somebody else may hold the nick that it names."""
        holder = partial(self._network.state.user, action.subject)
        meant = holder()
        return lambda: (
            self._veto(action) or ("nick_moved" if meant not in (None, holder()) else None)
        )

    def _moderate(self, action: Action, done: Done) -> None:
        ops, guard = channel_ops(self._room), self._guard_for_nick(action)
        text, user = self._styled(action.text), self._network.state.user(action.subject)
        if action.type in {"ban", "unban"}:
            change = ops.ban if action.type == "ban" else ops.unban
            request = change(action.subject, guard=guard, automatic=True)
        elif action.type == "kick" and user:
            reason = text or render(STOCK_REASON, self._room.language)
            request = ops.kick(user, reason, guard=guard, automatic=True)
        elif action.type == "topic" and plain(text):
            request = ops.topic(text, guard=guard, automatic=True)
        else:
            done("not_a_member" if action.type == "kick" else "empty")
            return
        request.sent.when_done(lambda: done(request.sent.result()))
