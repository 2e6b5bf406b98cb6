"""The one way by which Wit, Spark and Hailo reach a channel.

Every permission is checked when a line is offered, and again as it leaves the outbox.
Only a delivered line spends the send limit.
"""

import logging

from mediabot.plugin import Bot, Future, RateLimit

from .emission import Ticket, Voice, authorize

log = logging.getLogger(__name__)

DELIVERED = "delivered"

_OUTBOX_FAULTS = {"queue_full": "send_failed", "invalid_target": "invalid_channel"}


class Sender:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._deliveries = RateLimit(bot.loop.clock)

    def send(self, ticket: Ticket, text: str, mark: str = "") -> Future[str]:
        """Return `DELIVERED` once the line has left, or the reason why it never will.

        `mark` goes before the text, which is judged without it.
        """
        outcome: Future[str] = Future()
        sizes = {"reply_chars": len(text), "reply_bytes": len(text.encode(errors="replace"))}
        if reason := _authorize(ticket, text, mark):
            ticket.log("emission", "no_emit", reason, **sizes)
            outcome.succeed(reason)
            return outcome
        ticket.log("emission", "emit", "authorized", **sizes)

        def guard() -> str | None:
            given_up = "send_error" if outcome.done else None
            return _authorize(ticket, text, mark) or self._veto(ticket) or given_up

        def finish(reason: str | None) -> None:
            if reason is None:
                self._deliveries.take(*_limit(ticket))
            result = _OUTBOX_FAULTS.get(reason, reason) if reason else DELIVERED
            ticket.log("send", "no_send" if reason else "sent", result, **sizes)
            outcome.succeed(result)

        try:
            # With sending unarmed, a line never enters the outbox.
            if reason := self._veto(ticket):
                finish(reason)
            else:
                ticket.visit.say(mark + text, guard=guard, done=finish)
        except Exception:
            log.exception("bug in the sending of a line")
            finish("send_error")
        return outcome

    def _veto(self, ticket: Ticket) -> str | None:
        if not self._is_armed(ticket.voice):
            return "kill_switch"
        return "rate_limited" if self._deliveries.wait(*_limit(ticket)) else None

    def _is_armed(self, voice: Voice) -> bool:
        """Read the talker's `_SEND_ARMED` setting. It is read only here, and never cached."""
        return voice.switch is None or self._bot.config[voice.switch] == 1


def _authorize(ticket: Ticket, text: str, mark: str) -> str | None:
    try:
        return authorize(ticket, text, mark)
    except Exception:
        log.exception("bug in an authorisation")
        return "state_error"


def _limit(ticket: Ticket) -> tuple[tuple[str, int], int, float]:
    return (ticket.voice.name, ticket.room.id), 1, ticket.voice.send_seconds
