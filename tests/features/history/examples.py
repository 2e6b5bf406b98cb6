"""What the examples of these commands need before they can run."""

from tests.support.examples import given


def ben_talks(bot):
    bot.type("ben", "another kernel panic")


SET_UP = dict.fromkeys(["last", "qlog", "stats"], given(ben_talks))
