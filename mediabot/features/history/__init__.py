"""`last`, `qlog`, `stats`, `top`, and `recap` and `s/old/new/`, which load at their first use."""

from typing import TYPE_CHECKING

from mediabot.plugin import LOG, Bot, Call, LazyModule, Outcome, Phrase, Stage, Text, Where, events

from . import counts, search
from .declaration import CORRECTIONS, feature

if TYPE_CHECKING:
    from . import corrections, summary
else:
    corrections = LazyModule(".corrections", __package__)
    summary = LazyModule(".summary", __package__)


__all__ = ["counts", "feature", "search"]


@feature.command(
    "recap",
    Text(
        "Catch up on what was said since you left, or in the last 6 hours (24 at most). With "
        "+MetaAI, the lines go to an AI provider for a summary."
    ),
    example="recap 2h",
    args=[Phrase("[30m|2h] [en|fr]", optional=True)],
    where=Where.CHANNEL,
    chanset=LOG,
)
async def recap(call: Call, options: str | None) -> None:
    await summary.recap(call, options)


@feature.on(events.Said, chanset=CORRECTIONS, stage=Stage.SHORTHAND, holding="s/")
def correct(bot: Bot, said: events.Said) -> Outcome:
    return corrections.hear(bot, said)
