"""Factoids: what a channel has taught the bot."""

from sqlite3 import Connection
from typing import TYPE_CHECKING

from mediabot.plugin import Bot, LazyModule, Outcome, Stage, events, plain
from mediabot.services.ai.notes import Note, NotesWanted

from . import commands, questions
from .declaration import FACTOIDS, feature
from .personal import TABLES

if TYPE_CHECKING:
    from . import queries
else:
    queries = LazyModule(".queries", __package__)

__all__ = ["commands", "feature"]

OFFERED_MAX = 5  # To the AI council, for one question.

feature.stores(*TABLES)


@feature.on(events.Said, chanset=FACTOIDS, stage=Stage.SHORTHAND, holding="?")
def said(bot: Bot, event: events.Said) -> Outcome:
    if event.text[0] == "?":
        return questions.hear_question(bot, event)
    return None


@feature.on(NotesWanted, chanset=FACTOIDS)
def offer_to_the_council(bot: Bot, wanted: NotesWanted) -> None:
    def search(db: Connection) -> list[Note]:
        found = queries.matching(db, wanted.room.id, wanted.stems, wanted.after, OFFERED_MAX)
        return [Note(f"?{each.keyword}", each.keyword, plain(each.value)) for each in found]

    if wanted.stems:
        wanted.searches.append(bot.db.scan(search))
