"""Dice, choices, sums and polls, as declared. Their code loads at the first use."""

from functools import partial

from mediabot.core.arguments import Rest, Word
from mediabot.core.bot import Bot
from mediabot.core.commands import Where
from mediabot.core.events import Started
from mediabot.core.feature import Feature
from mediabot.core.rights import MASTER
from mediabot.features.games.personal import TABLES
from mediabot.i18n import Text
from mediabot.runtime.discovery import Deferred

feature = Feature("games", Text("dice, sums and polls", "dés, calculs et sondages"))
feature.stores(*TABLES)

_code = partial(Deferred, __name__)

feature.command(
    "roll",
    Text(
        "Roll dice: 20, 2d6+1, d20 adv, d20 dis. `history` shows the last rolls.",
        "Lancer des dés : 20, 2d6+1, d20 adv, d20 dis. `history` montre les derniers.",
    ),
    example="roll 2d6+1",
    args=[Rest("dice", optional=True)],
)(_code("chance.roll"))

feature.command(
    "8ball",
    Text("Ask the magic ball.", "Interroger la boule magique."),
    example="8ball will it compile?",
    args=[Rest("question")],
)(_code("chance.eight_ball"))

feature.command(
    "choose",
    Text(
        "Pick one option; `tea:3` is three times as likely. Also `last` and `history`.",
        "Choisir une option ; `thé:3` a trois fois plus de chances. Aussi `last` et `history`.",
    ),
    example="choose tea | coffee",
    args=[Rest("a | b...")],
)(_code("chance.choose"))

feature.command(
    "flip",
    Text("Toss up to 10 coins.", "Lancer jusqu'à 10 pièces."),
    example="flip 3",
    args=[Word("1-10|stats", optional=True)],
)(_code("chance.flip"))

feature.command(
    "calc",
    Text(
        "Work out + - * / // % ^ !, with pi, e and functions such as sqrt, ln and sin.",
        "Calculer + - * / // % ^ !, avec pi, e et des fonctions comme sqrt, ln et sin.",
    ),
    example="calc 2^10 / (3 + 1)",
    args=[Rest("expression", max_bytes=200)],
)(_code("calculator.calc"))

feature.command(
    "poll",
    Text(
        "Open a poll, for 300 seconds or 10 to 3600. If `weighted`, `a:3` counts thrice.",
        "Ouvrir un sondage de 300 secondes, ou de 10 à 3600. Avec `weighted`, `a:3` compte triple.",
    ),
    example="poll 30 Lunch? | pizza | soup",
    args=[Rest("[weighted] [seconds] question | a | b...", max_bytes=400)],
    needs=MASTER,
    where=Where.HERE,
)(_code("polls.start"))

feature.command(
    "pollstop",
    Text("Close the poll now.", "Clore le sondage maintenant."),
    needs=MASTER,
    where=Where.HERE,
)(_code("polls.stop"))

feature.command(
    "vote",
    Text("Cast or change your vote, or see the poll.", "Voter, revoter, ou voir le sondage."),
    example="vote 2",
    args=[Rest("number", optional=True)],
    where=Where.HERE,
    never_skipped=True,
)(_code("polls.vote"))


@feature.on(Started)
async def resume_polls(bot: Bot, _: Started) -> None:
    if await bot.db.has_rows("poll"):
        await _code("polls.resume")(bot)
