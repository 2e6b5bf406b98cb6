"""What the examples of these commands need before they can run."""

from tests.support.examples import given

SAVED = "!q add <ben> it works on my machine"


def ben_saves_one(bot):
    bot.type("ben", SAVED)


def ben_talks(bot):
    bot.type("ben", "it works on my machine")


SET_UP = {
    **dict.fromkeys(["q", "q del", "q view", "q random", "q search", "q stats"], given(SAVED)),
    "grab": given(ben_talks),
    "quote": given(ben_saves_one),
    "topquote": given(SAVED, "!q view 1"),
}
