"""Factoids, as declared. Their code loads at the first use."""

from functools import partial

from mediabot.core.arguments import Rest, Word
from mediabot.core.bot import Bot
from mediabot.core.commands import Where
from mediabot.core.events import Said
from mediabot.core.feature import Feature, Outcome
from mediabot.core.rooms import Chanset
from mediabot.features.factoids.personal import TABLES
from mediabot.i18n import Text
from mediabot.runtime.discovery import Deferred

FACTOIDS = Chanset(
    "Factoids", Text("Learn, and answer ?keyword.", "Apprendre, et répondre à ?mot."), default=True
)
feature = Feature(
    "factoids", Text("what a channel has taught", "ce qu'un salon m'a appris"), chansets=[FACTOIDS]
)
feature.stores(*TABLES)

_code = partial(Deferred, f"{__name__}.commands")
_command = partial(feature.command, where=Where.HERE, chanset=FACTOIDS)
_hear_question = _code("hear_question")
_KEYWORD = [Word("keyword")]

_command(
    "learn",
    Text("Remember something under a keyword.", "Retenir quelque chose sous un mot-clé."),
    example="learn rules = Be kind, and paste elsewhere.",
    args=[Rest("keyword = value")],
)(_code("learn"))

_command(
    "whatis",
    Text("Recall a factoid. ?keyword does too.", "Afficher une définition, comme le fait ?mot."),
    example="whatis rules",
    args=_KEYWORD,
)(_code("what_is"))

_command(
    "forget",
    Text(
        "Delete a factoid of yours, or any with level 400.",
        "Supprimer une de vos définitions, ou toute autre avec le niveau 400.",
    ),
    example="forget rules",
    args=_KEYWORD,
)(_code("forget"))

_command(
    "factoids",
    Text(
        "List the keywords: all, those that match a mask, or the `top`.",
        "Lister les mots-clés : tous, ceux d'un masque, ou le `top`.",
    ),
    example="factoids ru*",
    args=[Word("mask|top", optional=True)],
)(_code("list_keywords"))


@feature.on(Said, chanset=FACTOIDS, order=5)
def said(bot: Bot, event: Said) -> Outcome:
    if event.text[0] == "?":
        answer: Outcome = _hear_question(bot, event)
        return answer
    return None
