"""`roll`, `8ball`, `choose` and `flip`. What cannot be read is refused, never guessed at.

Only what is drawn in a channel is remembered, and only for that channel.
"""

import re
from random import Random
from typing import TYPE_CHECKING

from mediabot.plugin import (
    Call,
    LazyModule,
    Refusal,
    Rest,
    Text,
    UsageError,
    Word,
    callers_signature,
    lazy_pattern,
    require_whole_history,
    shorten,
)

from .declaration import feature
from .options import read_options

if TYPE_CHECKING:
    from . import draw_queries
else:
    draw_queries = LazyModule(".draw_queries", __package__)

DICE_MAX = 20
SIDES_MAX = 1000
BONUS_MAX = 1000
COINS_MAX = 10
OPTIONS_MAX = 50
WEIGHT_MAX = 20
REMEMBERED_BYTES = 60

_DICE = lazy_pattern(
    r"(?:(?:(?P<count>[0-9]+)?d)?(?P<sides>[0-9]+))? ?"
    r"(?:(?P<sign>[-+]) ?(?P<bonus>[0-9]+))? ?(?P<keep>adv|dis)?"
)
_OR = lazy_pattern(r", | (?:or|ou) ", re.IGNORECASE)
_HEADS, _TAILS = Text("heads"), Text("tails")
_ANSWERS = (
    Text("Yes."),
    Text("No doubt about it."),
    Text("Count on it."),
    Text("All the signs agree."),
    Text("Very likely."),
    Text("It looks good."),
    Text("I would bet on it."),
    Text("Of course."),
    Text("The odds are with you."),
    Text("Sooner than you think."),
    Text("Ask me tomorrow."),
    Text("The mist is too thick."),
    Text("It could go either way."),
    Text("You would rather not know."),
    Text("Think it over and ask again."),
    Text("No."),
    Text("Not a chance."),
    Text("I doubt it."),
    Text("It looks bad."),
    Text("Do not hold your breath."),
)


def throw(text: str, random: Random) -> tuple[str, int, str]:
    """Return the dice as understood, the total, and how it came about."""
    words = sorted(text.lower().split(), key=lambda word: word in {"adv", "dis"})
    dice = _DICE.fullmatch(" ".join(words))
    count, sides = (int(dice["count"] or 1), int(dice["sides"] or 6)) if dice else (0, 0)
    bonus = int(dice["sign"] + dice["bonus"]) if dice and dice["bonus"] else 0
    in_range = 1 <= count <= DICE_MAX and 2 <= sides <= SIDES_MAX and abs(bonus) <= BONUS_MAX
    if not dice or not in_range or (dice["keep"] and count > 1):
        raise Refusal(
            "Dice look like 20, 2d6+1 or d20 adv: up to {most_dice} dice of 2 to {most_sides} "
            "sides, and ±{most_bonus}. adv and dis take one die.",
            most_dice=DICE_MAX,
            most_sides=SIDES_MAX,
            most_bonus=BONUS_MAX,
        )
    keep = dice["keep"]
    faces = [random.randint(1, sides) for _ in range(2 if keep else count)]
    kept = max(faces) if keep == "adv" else min(faces) if keep else sum(faces)
    extra = f"{bonus:+}" if bonus else ""
    name = f"{count}d{sides}{extra} {keep or ''}".rstrip()
    working = f" → {faces}{extra}" if faces[1:] or bonus else ""
    return name, kept + bonus, working


@feature.command(
    "roll",
    Text("Roll dice: 20, 2d6+1, d20 adv, d20 dis. `history` shows the last rolls."),
    example="roll 2d6+1",
    args=[Rest("dice", optional=True)],
)
async def roll(call: Call, text: str | None) -> None:
    if text and text.lower() == "history":
        await _recall(call, "roll", draw_queries.DRAWS_KEPT)
        return
    name, total, working = throw(text or "", call.bot.world.random)
    call.reply(f"{call.nick}: {name}{working} = \x02{total}\x02")
    await _remember(call, "roll", f"{name} = {total}")


@feature.command(
    "8ball",
    Text("Ask the magic ball."),
    example="8ball will it compile?",
    args=[Rest("question")],
)
def eight_ball(call: Call, _question: str) -> None:
    call.reply(f"{call.nick}: {call.render(call.bot.world.random.choice(_ANSWERS))}")


@feature.command(
    "choose",
    Text("Pick one option; `tea:3` is three times as likely. Also `last` and `history`."),
    example="choose tea | coffee",
    args=[Rest("a | b...")],
)
async def choose(call: Call, text: str) -> None:
    if count := {"last": 1, "history": draw_queries.DRAWS_KEPT}.get(text.lower()):
        await _recall(call, "choose", count)
        return
    texts = text.split("|") if "|" in text else _OR.split(text.rstrip(" ?"))
    options = read_options(texts, OPTIONS_MAX, WEIGHT_MAX)
    chosen = call.bot.world.random.choices(list(options), list(options.values()))[0]
    call.reply(f"{call.nick}: {chosen}")
    await _remember(call, "choose", chosen)


@feature.command(
    "flip",
    Text("Toss up to 10 coins."),
    example="flip 3",
    args=[Word("1-10|stats", optional=True)],
)
async def flip(call: Call, word: str | None) -> None:
    if word and word.lower() == "stats":
        heads, tails = await call.db.read(draw_queries.coins, _here(call))
        call.reply(Text("So far: heads {heads}, tails {tails}.", heads=heads, tails=tails))
        return
    if word and not (word.isdecimal() and 1 <= int(word) <= COINS_MAX):
        raise UsageError
    coins = call.bot.world.random.choices([_HEADS, _TAILS], k=int(word or 1))
    call.reply(f"{call.nick}: {', '.join(map(call.render, coins))}")
    if call.origin:
        await call.db.write(
            draw_queries.count_coins, call.origin.id, coins.count(_HEADS), coins.count(_TAILS)
        )


def _here(call: Call) -> int:
    if call.origin is None:
        raise Refusal("Ask for that in a channel.")
    return call.origin.id


async def _remember(call: Call, game: "draw_queries.Game", result: str) -> None:
    if call.origin:
        result = shorten(result, REMEMBERED_BYTES)
        await call.db.write(draw_queries.add, call.origin.id, game, result, callers_signature(call))


async def _recall(call: Call, game: "draw_queries.Game", count: int) -> None:
    latest = await call.db.read(draw_queries.latest, _here(call), game)
    await require_whole_history(call)
    listed = " | ".join(f"{nick}: {result}" for nick, result in latest[:count])
    call.reply(listed or Text("Nothing has been drawn here yet."))
