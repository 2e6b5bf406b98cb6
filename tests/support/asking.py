"""Putting questions to a `Harness`."""

from mediabot.text import strip_formatting
from tests.support.vendors import SKY, SKY_URL

WHY = "why is the sky blue?"
SKY_ANSWER = [f"ann: [AI] {SKY}", f"Sources: science.example {SKY_URL}"]


def ask(bot, question=WHY, nick="ann", channel="#lab", seconds=100):
    """Return all that the bot says within so many seconds, without formatting."""
    bot.take()
    bot.type(nick, f"mediabot: {question}", channel)
    bot.advance(seconds)
    return [strip_formatting(line) for line in bot.said()]


def records(caplog, topic):
    """Return the fields of each diagnostic record on a topic."""
    found = (each.getMessage() for each in caplog.records if each.name == f"mediabot.{topic}")
    return [dict(field.split("=", 1) for field in line.split()) for line in found]
