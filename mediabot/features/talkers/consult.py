"""The steps that Wit and Spark share: send the request, read the model's answer, send the line."""

from mediabot.plugin import Unavailable
from mediabot.services.ai.settings import mark

from .decision import decide
from .emission import Ticket
from .observer import Watch
from .request import Request
from .sender import DELIVERED, Sender

MAX_TOKENS = 120
TEMPERATURE = 0.7
MODEL_SECONDS = 20


async def consult(ticket: Ticket, watch: Watch, request: Request) -> str:
    """Ask a model for a line, and offer it to the sender. Return the outcome's short code."""
    from mediabot.services.ai.models import Models  # A bot with no provider is spared 0.6 MiB.

    bot = ticket.room.network.bot
    try:
        with ticket.thinking():
            completion = await bot.service(Models).complete(
                *request,
                max_tokens=MAX_TOKENS,
                seconds=MODEL_SECONDS,
                temperature=TEMPERATURE,
                guard=ticket.visit.veto,
            )
    except Unavailable as error:
        ticket.log("model", "no_reply", error.reason)
        return error.reason
    decision = decide(completion.text)
    ticket.log(
        "model",
        "reply" if decision.text else "no_reply",
        decision.reason,
        provider=completion.provider,
        model=completion.model,
        provider_fallback=int(completion.provider_fallback),
        model_fallback=int(completion.model_fallback),
        reply_chars=len(decision.text),
    )
    if not decision.text:
        return decision.reason
    outcome = await bot.service(Sender).send(ticket, decision.text, mark(bot.config))
    if outcome == DELIVERED:
        watch.see_own(decision.text)
    return outcome
