"""What somebody with no level sees of a secret channel's past."""

import pytest

from mediabot.core.network.arrivals import MODES_WAIT_SECONDS
from mediabot.testing.fake_server import source


@pytest.fixture
def lab(bot):
    """A secret channel with a past, which zoe joins in the very second of its last line."""
    bot.hear(":irc.test MODE #lab +s")
    bot.login("keeper", channel_level=500)
    bot.advance(60)
    bot.join("walrus")
    bot.advance(1)
    for line in ("!q add walrus plans", "!q view 1", "!learn plan = walrus", "!roll", "ben++"):
        bot.type("walrus", line)
    bot.type("keeper", "!learn walrus = walrus")
    bot.type("keeper", "walrus++")
    bot.type("ann", "!learn plan = walrus again")
    bot.type("ann", "?walrus")
    bot.hear(f":{source('walrus')} PART #lab")
    bot.type("ben", "the walrus is here")
    bot.join("zoe")
    return bot


@pytest.mark.parametrize(
    "line",
    [
        *("last ben 5", "seen ben", "seen b*", "seen wal*", "recap 2h", "top", "top 2h"),
        *("access", "access =keeper", "chaninfo", "karmatop", "roll history"),
        *("q view 1", "q random", "q search plans", "q stats", "quote 1", "topquote"),
        *("whatis plan", "factoids", "factoids top", "factoid history plan"),
        *("learn plan = mine", "factoid restore plan"),
    ],
)
@pytest.mark.parametrize("flag", ["-OpenHistory", "+OpenHistory"])
def test_a_newcomer_learns_nothing_of_the_past_unless_the_channel_allows_it(lab, line, flag):
    lab.chanset(flag)
    answer = " ".join(lab.tell("zoe", f"!{line}"))
    assert answer
    assert ("walrus" in answer or "keeper" in answer) == (flag == "+OpenHistory")


def test_asking_in_private_shows_no_more(lab):
    assert lab.whisper("zoe", "last #lab ben") == ["I have no line of ben since you came."]
    assert lab.whisper("zoe", "stats #lab ben") == ["ben: 0 lines since you came."]
    assert "needs a level" in lab.whisper("zoe", "access #lab")[0]


def test_what_is_said_after_they_came_is_theirs_to_read(lab):
    lab.type("ben", "welcome")
    (answer,) = lab.tell("zoe", "!last ben 5")
    assert answer.endswith("<ben> welcome")
    lab.advance(2)
    lab.type("ben", "!learn tea = green")
    assert lab.tell("zoe", "?tea") == ["tea: green"]
    assert "ben (2)" in lab.tell("zoe", "!top")[0]


def test_days_are_counted_from_the_one_after_they_came(lab):
    lab.jump(3 * 86400)
    lab.type("ben", "later")
    assert "ben (1)" in lab.tell("zoe", "!top")[0]


def test_a_level_shows_everything(lab):
    lab.login("zoe", channel_level=1)
    assert "the walrus is here" in lab.tell("zoe", "!last ben")[0]


def test_a_regular_who_comes_back_keeps_their_place_but_their_nick_does_not(lab):
    lab.advance(60)
    lab.hear(":walrus!other@elsewhere JOIN #lab", ":walrus!other@elsewhere PRIVMSG #lab :!last ben")
    assert lab.said()[-1] == "I have no line of ben since you came."
    lab.hear(":walrus!other@elsewhere PART #lab")
    lab.join("walrus")
    assert "the walrus is here" in lab.tell("walrus", "!last ben")[0]


def test_somebody_who_came_while_the_bot_was_away_counts_from_its_return(lab):
    lab.server.members["#lab"].append("yan")
    lab.restart(down_seconds=60)
    lab.hear(":irc.test MODE #lab +s")
    assert lab.tell("yan", "!last ben") == ["I have no line of ben since you came."]


@pytest.mark.parametrize(("mode", "shown"), [("+p", 0), ("+i", 0), ("+k x", 0), ("+m", 1)])
def test_other_modes_that_close_a_channel(lab, mode, shown):
    lab.hear(":irc.test MODE #lab -s", f":irc.test MODE #lab {mode}")
    assert lab.tell("zoe", "!last ben")[0].count("walrus") == shown


@pytest.mark.parametrize(("modes", "is_shown"), [("+ntk sesame", False), ("+nt", True)])
@pytest.mark.parametrize("line", ["!q view 1", "!karmatop"])
def test_the_past_waits_until_the_server_has_listed_the_modes(lab, line, modes, is_shown):
    channel = lab.room().channel
    channel.modes.clear()
    channel.modes_known = False
    assert lab.tell("zoe", line) == []
    lab.hear(":irc.test 324 mediabot #other +nt")
    assert lab.said() == []
    lab.hear(f":irc.test 324 mediabot #lab {modes}")
    assert ("walrus" in " ".join(lab.said())) == is_shown


def test_a_channel_whose_modes_never_come_counts_as_closed(lab):
    channel, listeners = lab.room().channel, lab.bot.bus.topics["324"]
    channel.modes.clear()
    channel.modes_known = False
    assert lab.tell("zoe", "!karmatop") == []
    lab.advance(MODES_WAIT_SECONDS)
    assert "is not public" in lab.said()[0]
    assert lab.bot.bus.topics["324"] == listeners
