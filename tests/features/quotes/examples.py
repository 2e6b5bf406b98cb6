"""What the examples of these commands need before they can run."""

from tests.support.examples import given

SAVED = "!q add <ben> it works on my machine"


def ben_saves_one(bot):
    bot.type("ben", SAVED)


SET_UP = {
    **dict.fromkeys(["q del", "q view", "q random", "q search", "q stats"], given(SAVED)),
    "quote": given(ben_saves_one),
    "topquote": given(SAVED, "!q view 1"),
}
