"""`last`, `qlog`, `stats`, `top` and `recap`, which loads at its first use."""

from typing import TYPE_CHECKING

from mediabot.plugin import LOG, Call, LazyModule, Phrase, Text, Where

from . import counts, search
from .declaration import feature

if TYPE_CHECKING:
    from . import summary
else:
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
