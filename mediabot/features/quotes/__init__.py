"""Quotes, as declared. Their code loads at the first use."""

from functools import partial

from mediabot.core.arguments import Integer, Rest, Word
from mediabot.core.commands import Where
from mediabot.core.feature import Feature
from mediabot.core.rights import LOGIN
from mediabot.features.quotes.personal import TABLES
from mediabot.i18n import Text
from mediabot.runtime.discovery import Deferred

feature = Feature("quotes", Text("a channel's best lines", "les perles d'un salon"))
feature.stores(*TABLES)

_code = partial(Deferred, f"{__name__}.commands")
_command = partial(feature.command, where=Where.HERE)
_ID = Word("id", _code("a_number"))

_command(
    "q add",
    Text("Save a quote. Separate its lines with |.", "Garder une citation. | sépare ses lignes."),
    example="q add <ben> it works on my machine | <ann> then we ship your machine",
    args=[Rest("text", max_bytes=512)],
    aliases=["q a", "quote add"],
)(_code("add"))

_command(
    "q del",
    Text(
        "Delete a quote that you added, or any with level 100.",
        "Supprimer une citation que vous avez ajoutée, ou toute autre avec le niveau 100.",
    ),
    example="q del 1",
    args=[_ID],
    aliases=["q d", "quote del"],
    needs=LOGIN,
)(_code("delete"))

_command(
    "q view",
    Text("Show a quote.", "Afficher une citation."),
    example="q view 1",
    args=[_ID],
    aliases=["q v", "quote view"],
)(_code("view"))

_command(
    "q random",
    Text("Show a quote at random.", "Afficher une citation au hasard."),
    aliases=["q r", "quote random"],
)(_code("at_random"))

_command(
    "q search",
    Text("Find the quotes with all these words.", "Trouver les citations qui ont tous ces mots."),
    example="q search machine",
    args=[Rest("words")],
    aliases=["q s", "quote search"],
)(_code("search"))

_command(
    "q stats",
    Text("Count the quotes, and who added them.", "Compter les citations, et qui les a ajoutées."),
    aliases=["quote stats"],
)(_code("statistics"))

_command(
    "quote",
    Text(
        "Show a quote: any, one that a nick added, or one by its number.",
        "Afficher une citation : au hasard, ajoutée par un pseudo, ou par son numéro.",
    ),
    example="quote ben",
    args=[Word("nick|id", optional=True)],
)(_code("quote"))

_command(
    "topquote",
    Text("List the quotes shown most.", "Lister les citations les plus vues."),
    args=[Integer("n", 1, 10, optional=True)],
    aliases=["halloffame"],
)(_code("top"))
