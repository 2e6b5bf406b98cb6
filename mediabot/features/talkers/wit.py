"""Wit: now and then, a model's remark on what was just said.

Asking the model starts the cooldown, whatever the result. With `WIT_SEND_ARMED` off, every step
runs except sending the line.
"""

import math

from mediabot.plugin import Bot, IrcCall, RateLimit, events
from mediabot.services.ai import has_provider

from . import WIT, feature, policy, request
from .consult import consult
from .emission import Ticket, Voice
from .observer import Watch
from .settings import WIT_SEND_ARMED

COOLDOWN_SECONDS = 90
REFUSAL_LOG_SECONDS = 60  # Each reason is logged once in this time, or every line would be.

VOICE = Voice("wit", WIT, WIT_SEND_ARMED, send_seconds=120)


def _refuse(watch: Watch, reason: str, wait: float = 0) -> None:
    logged, now = watch.refusals_logged, watch.room.network.heard_at
    if reason not in logged or now >= logged[reason] + REFUSAL_LOG_SECONDS:
        logged[reason] = now
        retry = {"retry_after_seconds": math.ceil(wait)} if reason == "cooldown" else {}
        VOICE.log(watch.room, "policy", "no_reply", reason, **retry)


class Wit:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._requests = RateLimit(bot.loop.clock)

    def hear(self, said: events.Said, watch: Watch) -> None:
        if watch.line_was_in_flood:
            _refuse(watch, "flood_suppression")
            return
        bot, room = self._bot, said.room
        wait = self._requests.wait(room.id, 1, COOLDOWN_SECONDS)
        if reason := policy.wit_veto(said, wait > 0) or self._cannot_ask(said):
            _refuse(watch, reason, wait)
            return
        # Claim only a line addressed to the bot, since most other lines end up with no remark.
        said.claimed = bool(said.addressed)
        self._requests.take(room.id, 1, COOLDOWN_SECONDS)
        bot.scope(feature.name).spawn(self._remark(watch))

    def _cannot_ask(self, said: events.Said) -> str | None:
        if not has_provider(self._bot):
            return "no_provider"
        call = IrcCall(said.room.network, said.user, said.room)
        return "flood_limit" if said.addressed and not self._bot.dispatcher.admit(call) else None

    async def _remark(self, watch: Watch) -> None:
        ticket = Ticket(VOICE, watch.room, policy.Moment(watch))
        ticket.log("policy", "consider", "eligible")
        watch.wit_pending = True
        try:
            await consult(ticket, watch, request.for_wit(watch.remarks, watch.room.language))
        finally:
            watch.wit_pending = False
