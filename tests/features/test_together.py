"""Features that meet in one channel."""

from mediabot.store.accounts import Level
from mediabot.testing.fake_server import source

CHANSERV = ":ChanServ!ChanServ@services.test"


def test_a_filter_stops_a_bridged_command_and_spares_the_bridge(make_bot):
    bot = make_bot("[main]\nBRIDGE_NICKS=relay")
    bot.login("ann", Level.OWNER)
    bot.join("relay")
    bot.tell("ann", "!filter add casino ban")
    bot.advance(2)
    bot.take()
    bot.type("relay", "<zed> !learn fun = the casino")
    bot.advance(3)
    assert bot.take() == []
    assert bot.query("SELECT * FROM factoid") == []
    assert "report of relay" in bot.tell("ann", "!alerts")[0]
    assert bot.tell("relay", "<amy> !calc 6*7") == ["6*7 = 42"]


def test_a_level_from_services_does_for_a_login(bot):
    bot.login("ann", Level.OWNER)
    bot.tell("ann", "!q add hoot")
    bot.tell("ann", "!cmdlevel calc login")
    bot.hear(f":{source('ben')} ACCOUNT ben")
    for line in ("!q del 1", "!calc 1+1", "!rss show news"):
        assert bot.tell("ben", line)[0].startswith("Log in first")
    bot.tell("ann", "!add $a:ben 100")
    assert bot.tell("ben", "!q del 1") == ["Quote 1 deleted."]
    assert bot.tell("ben", "!calc 1+1") == ["1+1 = 2"]
    assert "news" in bot.tell("ben", "!rss show news")[0]
    assert bot.tell("ben", "!language fr")[0].startswith("Log in first")


def test_a_kept_mode_that_services_undo_is_given_up(bot):
    bot.login("ann", Level.OWNER)
    bot.tell("ann", "!chanset chanmode +ls 50")
    bot.advance(2)
    bot.take()
    bot.hear(f"{CHANSERV} MODE #lab -l")
    bot.advance(600)
    (told,) = [line for line in bot.take() if not line.startswith("PING")]
    assert told.startswith("NOTICE ann :ChanServ undoes +l on #lab")
    bot.hear(f"{CHANSERV} MODE #lab -s")  # Long after the bot set it, so somebody asked for this.
    bot.advance(2)
    assert bot.take() == ["MODE #lab +s"]
    bot.type("ann", "!chanset chanmode +ls 60")
    bot.advance(2)
    assert "MODE #lab +l 60" in bot.take()


def test_several_people_are_banned_and_unbanned_at_once(bot):
    bot.login("ann", Level.OWNER)
    bot.join("zoe")
    assert bot.tell("ann", "!kb ben, zoe spam")[0].endswith("comma: ben,zoe")
    bot.tell("ann", "!ban ben,zoe spam")
    bot.advance(2)
    bot.tell("ann", "!unban nobody,ben,zoe")
    bot.advance(5)
    assert bot.tell("ann", "!bans") == ["No bans on #lab."]
