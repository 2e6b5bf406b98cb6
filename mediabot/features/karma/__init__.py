"""Karma, as declared. Its code loads at the first use."""

from functools import partial

from mediabot.core.arguments import Choice, Integer, Word
from mediabot.core.bot import Bot
from mediabot.core.commands import Where
from mediabot.core.events import Said
from mediabot.core.feature import Feature, Outcome
from mediabot.core.rooms import Chanset
from mediabot.features.karma.personal import TABLES
from mediabot.i18n import Text
from mediabot.runtime.discovery import Deferred

KARMA = Chanset(
    "Karma", Text("Count nick++ and nick--.", "Compter pseudo++ et pseudo--."), default=True
)
feature = Feature("karma", Text("thanks, counted", "le compte des mercis"), chansets=[KARMA])
feature.stores(*TABLES)

_code = partial(Deferred, f"{__name__}.commands")
_command = partial(feature.command, where=Where.HERE, chanset=KARMA)
_hear_votes = _code("hear_votes")

_command(
    "karma",
    Text(
        "Show a score, or vote for somebody who is here. Saying nick++ or nick-- votes too.",
        "Afficher un score, ou voter pour quelqu'un d'ici. Dire pseudo++ ou pseudo-- vote aussi.",
    ),
    example="karma + ben",
    args=[Choice("+", "++", "-", "--", optional=True), Word("nick", optional=True)],
)(_code("karma"))

_command(
    "karmatop",
    Text("List the highest or lowest scores.", "Lister les meilleurs ou les pires scores."),
    args=[Choice("bottom", optional=True), Integer("n", 1, 10, optional=True)],
    aliases=["karma top"],
)(_code("top"))


@feature.on(Said, chanset=KARMA, order=5)
def said(bot: Bot, event: Said) -> Outcome:
    if "++" in event.text or "--" in event.text:
        votes: Outcome = _hear_votes(bot, event)
        return votes
    return None
