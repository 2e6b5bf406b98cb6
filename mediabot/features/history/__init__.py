"""`last`, `qlog`, `stats`, `top` and `recap`: the declarations. The rest loads on first use."""

from mediabot.core.arguments import Integer, Phrase, Word
from mediabot.core.commands import Where
from mediabot.core.feature import Feature
from mediabot.core.rights import ADMINISTRATOR
from mediabot.core.rooms import LOG
from mediabot.i18n import Text
from mediabot.runtime.discovery import Deferred

feature = Feature("history", Text("what was said, and by whom", "ce qui s'est dit, et par qui"))

feature.command(
    "last",
    Text("Show a nick's latest lines here.", "Afficher les dernières lignes d'un pseudo ici."),
    example="last ben 3",
    args=[Word("nick"), Integer("1-5", 1, 5, optional=True)],
    where=Where.CHANNEL,
    chanset=LOG,
)(Deferred(__name__, "search.last"))

feature.command(
    "qlog",
    Text(
        "Search the log for lines with all these words. The best of the newest come first.",
        "Chercher dans le journal les lignes qui ont tous ces mots, les meilleures d'abord.",
    ),
    example="qlog -n ben kernel panic",
    args=[Phrase("[-n nick] <words>")],
    needs=ADMINISTRATOR,
    where=Where.CHANNEL,
)(Deferred(__name__, "search.qlog"))

feature.command(
    "stats",
    Text("Show how much a nick has said here.", "Montrer combien un pseudo a parlé ici."),
    example="stats ben",
    args=[Word("nick", optional=True)],
    where=Where.CHANNEL,
)(Deferred(__name__, "counts.stats"))

feature.command(
    "top",
    Text(
        "Rank who has said the most here, ever or over a period. Days are UTC days.",
        "Classer ceux qui ont le plus parlé ici, en tout ou sur une période (jours UTC).",
    ),
    example="top 3 week",
    args=[Phrase("[1-10] [bots|nobots] [today|yesterday|week|month|year|30d|12h]", optional=True)],
    where=Where.CHANNEL,
)(Deferred(__name__, "counts.top"))

feature.command(
    "recap",
    Text(
        "Catch up on what was said since you left, or in the last 6 hours (24 at most). With "
        "+MetaAI, the lines go to an AI provider for a summary.",
        "Rattraper ce qui s'est dit depuis votre départ, ou depuis 6 heures (24 au plus). Avec "
        "+MetaAI, les lignes vont à un fournisseur d'IA pour un résumé.",
    ),
    example="recap 2h",
    args=[Phrase("[30m|2h] [en|fr]", optional=True)],
    where=Where.CHANNEL,
    chanset=LOG,
)(Deferred(__name__, "summary.recap"))
