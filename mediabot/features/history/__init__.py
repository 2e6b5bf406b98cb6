"""`last`, `qlog`, `stats`, `top` and `recap`: the declarations. The rest loads on first use."""

from mediabot.core.arguments import Integer, Rest, Word
from mediabot.core.calls import Call
from mediabot.core.commands import Where
from mediabot.core.feature import Feature
from mediabot.core.rights import ADMINISTRATOR
from mediabot.core.rooms import LOG
from mediabot.i18n import Text

feature = Feature("history", Text("what was said, and by whom", "ce qui s'est dit, et par qui"))


@feature.command(
    "last",
    Text("Show a nick's latest lines here.", "Afficher les dernières lignes d'un pseudo ici."),
    example="last ben 3",
    args=[Word("nick"), Integer("1-5", 1, 5, optional=True)],
    where=Where.CHANNEL,
    chanset=LOG,
)
async def last(call: Call, nick: str, count: int | None) -> None:
    from mediabot.features.history import search

    await search.last(call, nick, count or 1)


class _NickAndWords(Rest):
    @property
    def usage(self) -> str:
        return "[-n nick] <words>"


@feature.command(
    "qlog",
    Text(
        "Search the log for lines with all these words. The best of the newest come first.",
        "Chercher dans le journal les lignes qui ont tous ces mots, les meilleures d'abord.",
    ),
    example="qlog -n ben kernel panic",
    args=[_NickAndWords("words")],
    needs=ADMINISTRATOR,
    where=Where.CHANNEL,
)
async def qlog(call: Call, text: str) -> None:
    from mediabot.features.history import search

    await search.qlog(call, text)


@feature.command(
    "stats",
    Text("Show how much a nick has said here.", "Montrer combien un pseudo a parlé ici."),
    example="stats ben",
    args=[Word("nick", optional=True)],
    where=Where.CHANNEL,
)
async def stats(call: Call, nick: str | None) -> None:
    from mediabot.features.history import counts

    await counts.stats(call, nick or call.nick)


class _TopOptions(Rest):
    @property
    def usage(self) -> str:
        return "[1-10] [bots|nobots] [today|yesterday|week|month|year|30d|12h]"


@feature.command(
    "top",
    Text(
        "Rank who has said the most here, ever or over a period. Days are UTC days.",
        "Classer ceux qui ont le plus parlé ici, en tout ou sur une période (jours UTC).",
    ),
    example="top 3 week",
    args=[_TopOptions("options", optional=True)],
    where=Where.CHANNEL,
)
async def top(call: Call, options: str | None) -> None:
    from mediabot.features.history import counts

    await counts.top(call, (options or "").lower().split())


class _RecapOptions(Rest):
    @property
    def usage(self) -> str:
        return "[30m|2h] [en|fr]"


@feature.command(
    "recap",
    Text(
        "Catch up on what was said since you left, or in the last 6 hours (24 at most). With "
        "+MetaAI, the lines go to an AI provider for a summary.",
        "Rattraper ce qui s'est dit depuis votre départ, ou depuis 6 heures (24 au plus). Avec "
        "+MetaAI, les lignes vont à un fournisseur d'IA pour un résumé.",
    ),
    example="recap 2h",
    args=[_RecapOptions("options", optional=True)],
    where=Where.CHANNEL,
    chanset=LOG,
)
async def recap(call: Call, options: str | None) -> None:
    from mediabot.features.history import summary

    await summary.recap(call, (options or "").lower().split())
