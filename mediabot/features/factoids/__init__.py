"""Factoids: what a channel has taught the bot."""

from mediabot.plugin import Bot, Outcome, Stage, events

from . import commands, questions
from .declaration import FACTOIDS, feature
from .personal import TABLES

__all__ = ["commands", "feature"]

feature.stores(*TABLES)


@feature.on(events.Said, chanset=FACTOIDS, stage=Stage.SHORTHAND)
def said(bot: Bot, event: events.Said) -> Outcome:
    if event.text[0] == "?":
        return questions.hear_question(bot, event)
    return None
