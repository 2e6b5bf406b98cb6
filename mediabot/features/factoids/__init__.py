"""Factoids, as declared. Their code loads at the first use."""

from functools import partial

from mediabot.core.arguments import Integer, Rest, Word
from mediabot.core.bot import Bot
from mediabot.core.commands import Where
from mediabot.core.events import Said
from mediabot.core.feature import Feature, Outcome
from mediabot.core.rights import channel_level
from mediabot.core.rooms import Chanset
from mediabot.features.factoids.personal import TABLES
from mediabot.i18n import Text
from mediabot.runtime.discovery import Deferred

EDITS_ANY = channel_level(400)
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

_command(
    "factoid history",
    Text("List a factoid's earlier values.", "Lister les anciennes valeurs d'une définition."),
    example="factoid history rules",
    args=_KEYWORD,
)(_code("history"))

_command(
    "factoid restore",
    Text(
        "Bring back a factoid's last value, or one by its number in `factoid history`.",
        "Rétablir l'ancienne valeur d'une définition, ou un numéro de `factoid history`.",
    ),
    example="factoid restore rules",
    args=[*_KEYWORD, Integer("number", 1, 99, optional=True)],
)(_code("restore"))

_command(
    "factoid lock",
    Text("Let only level 400 change a factoid.", "Réserver une définition au niveau 400."),
    example="factoid lock rules",
    args=_KEYWORD,
    needs=EDITS_ANY,
)(_code("lock"))

_command(
    "factoid unlock",
    Text("Undo `factoid lock`.", "Annuler `factoid lock`."),
    example="factoid unlock rules",
    args=_KEYWORD,
    needs=EDITS_ANY,
)(_code("unlock"))

_command(
    "factoid erase",
    Text(
        "Delete a factoid and its earlier values, for good.",
        "Supprimer pour de bon une définition et ses anciennes valeurs.",
    ),
    example="factoid erase rules",
    args=_KEYWORD,
    needs=EDITS_ANY,
)(_code("erase"))


@feature.on(Said, chanset=FACTOIDS, order=5)
def said(bot: Bot, event: Said) -> Outcome:
    if event.text[0] == "?":
        answer: Outcome = _hear_question(bot, event)
        return answer
    return None
