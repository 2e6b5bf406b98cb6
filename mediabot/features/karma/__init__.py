"""Karma: thanks, counted in each channel."""

from mediabot.plugin import Bot, Outcome, Stage, events

from . import commands
from .declaration import KARMA, feature
from .personal import TABLES

__all__ = ["commands", "feature"]

feature.stores(*TABLES)


@feature.on(events.Said, chanset=KARMA, stage=Stage.SHORTHAND)
def said(bot: Bot, event: events.Said) -> Outcome:
    if "++" in event.text or "--" in event.text:
        return commands.hear_votes(bot, event)
    return None
