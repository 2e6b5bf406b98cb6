"""Custom commands, as declared. Their code loads once there is one."""

from functools import partial

from mediabot.core.arguments import Choice, Rest, Word
from mediabot.core.bot import Bot
from mediabot.core.events import Started
from mediabot.core.feature import Feature
from mediabot.core.rights import ADMINISTRATOR
from mediabot.features.custom.personal import TABLES
from mediabot.i18n import Text
from mediabot.runtime.discovery import Deferred

feature = Feature("custom", Text("commands of your own", "vos propres commandes"))
feature.stores(*TABLES)

_code = partial(Deferred, __name__)
_for_administrators = partial(feature.command, needs=ADMINISTRATOR)
_NAME, _CATEGORY = Word("command"), Word("category")
_DEFINITION = [_NAME, Choice("message", "action"), _CATEGORY, Rest("text", max_bytes=512)]

_for_administrators(
    "addcmd",
    Text(
        "Make a command that anyone can use. `cmdvars` lists the placeholders.",
        "Créer une commande ouverte à tous. `cmdvars` liste les variables.",
    ),
    example="addcmd tea action General pours %target% some %choose{green|black} tea",
    args=_DEFINITION,
)(_code("commands.add"))

_for_administrators(
    "modcmd",
    Text(
        "Replace a custom command: your own, or any for a Master.",
        "Remplacer une commande personnalisée : la vôtre, ou toutes pour un Master.",
    ),
    example="modcmd tea message General Tea for %n!",
    args=_DEFINITION,
)(_code("commands.modify"))

_for_administrators(
    "remcmd",
    Text(
        "Delete a custom command: your own, or any for a Master.",
        "Supprimer une commande personnalisée : la vôtre, ou toutes pour un Master.",
    ),
    example="remcmd tea",
    args=[_NAME],
)(_code("commands.remove"))

_for_administrators(
    "holdcmd",
    Text(
        "Suspend a custom command, or restore it with `off`.",
        "Suspendre une commande personnalisée, ou la rétablir avec `off`.",
    ),
    example="holdcmd tea",
    args=[_NAME, Choice("on", "off", "toggle", optional=True)],
)(_code("commands.hold"))

_for_administrators(
    "testcmd",
    Text("Try a custom command in private.", "Essayer une commande personnalisée en privé."),
    example="testcmd tea ben",
    args=[_NAME, Rest("arguments", optional=True)],
)(_code("commands.test"))

_for_administrators(
    "addcatcmd",
    Text("Make a category of commands.", "Créer une catégorie de commandes."),
    example="addcatcmd Drinks",
    args=[_CATEGORY],
)(_code("commands.add_category"))

_for_administrators(
    "chcatcmd",
    Text("Move a command to a category.", "Ranger une commande dans une catégorie."),
    example="chcatcmd Drinks tea",
    args=[_CATEGORY, _NAME],
)(_code("commands.change_category"))

feature.command(
    "showcmd",
    Text("Show a custom command.", "Afficher une commande personnalisée."),
    example="showcmd tea",
    args=[_NAME],
)(_code("commands.show"))

feature.command(
    "searchcmd",
    Text(
        "Find custom commands by name or text. A last number, up to 20, says how many.",
        "Chercher des commandes par nom ou texte. Un nombre final (1 à 20) borne la liste.",
    ),
    example="searchcmd tea",
    args=[Rest("words")],
)(_code("commands.search"))

feature.command(
    "countcmd",
    Text(
        "List the categories, or the commands in one.",
        "Lister les catégories, ou les commandes de l'une d'elles.",
    ),
    args=[Word("category", optional=True)],
)(_code("commands.count"))

feature.command(
    "cmdvars", Text("List the placeholders of `addcmd`.", "Lister les variables de `addcmd`.")
)(_code("commands.list_placeholders"))


@feature.on(Started)
async def resume(bot: Bot, _: Started) -> None:
    if await bot.db.has_rows("custom_command"):
        await _code("book.open_book")(bot)
