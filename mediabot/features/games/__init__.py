"""Dice, choices, sums and polls. The calculator loads at its first use."""

from typing import TYPE_CHECKING

from mediabot.plugin import Bot, Call, LazyModule, Rest, Text, events

from . import chance, polls
from .declaration import feature
from .personal import TABLES

if TYPE_CHECKING:
    from . import calculator
else:
    calculator = LazyModule(".calculator", __package__)


__all__ = ["chance", "feature", "polls"]

feature.stores(*TABLES)


@feature.command(
    "calc",
    Text("Work out + - * / // % ^ !, with pi, e and functions such as sqrt, ln and sin."),
    example="calc 2^10 / (3 + 1)",
    args=[Rest("expression", max_bytes=200)],
)
def calc(call: Call, text: str) -> None:
    calculator.calc(call, text)


@feature.on(events.Started)
async def resume_polls(bot: Bot, _: events.Started) -> None:
    if await bot.db.has_rows("poll"):
        await polls.resume(bot)
