import pytest

from mediabot.store import channels
from mediabot.store.accounts import Level


@pytest.fixture
def owned(bot):
    bot.login("ann", Level.OWNER)
    return bot


def test_a_channel_from_registration_to_purge(owned):
    owned.login("ben")
    assert owned.tell("ann", "!addchan #Owls[] ben") == ["#Owls[] is registered."]
    assert owned.tell("ann", "!addchan #owls{}") == ["#owls{} is already registered."]
    owned.type("cleo", "a word to erase", "#owls{}")
    owned.whisper("ben", "part #owls[]")
    assert owned.restart().room("#owls[]").channel is None
    owned.login("ann")
    owned.tell("ann", "!chanset #owls[] key sesame")
    owned.type("ann", "!join #owls[]")
    assert "JOIN #Owls[] sesame" in owned.take()
    assert owned.tell("ann", "!purge #owls[] confirm") == ["#Owls[] is purged."]
    owned.advance(30)
    assert list(owned.network.state.channels) == ["#lab", "#other"]
    assert not owned.query(
        "SELECT 1 FROM log WHERE text LIKE '%to erase' UNION SELECT 1 FROM access"
    )


@pytest.mark.invariant
def test_a_purge_cut_short_is_finished_after_the_next_start(owned):
    owned.tell("ann", "!addchan #owls")
    owned.type("cleo", "a word to erase", "#owls")
    number = owned.room("#owls").id
    rows = " UNION ALL ".join(
        f"SELECT 1 FROM {table} WHERE channel_id = {number}"
        for table in ("log", "seen", "talk_today", "purged")
    )
    owned.finish(owned.bot.directory.change(channels.unregister, number))
    assert len(owned.query(rows)) > 3
    owned.restart().advance(61)
    assert not owned.query(rows)


def test_a_configured_channel_is_not_purged_only_to_return(owned):
    assert "CONN_CHANNELS" in owned.tell("ann", "!purge #other confirm")[0]


def test_chansets_last_and_leave_the_file_alone(owned):
    before = owned.conf.read_bytes()
    assert owned.tell("ann", "!chanset +langfr -log") == ["#lab est désormais +LangFR -Log."]
    assert owned.restart().tell("ben", "!more") == ["Il n'y a pas de suite."]
    assert owned.tell("olga", "!more", "#other") == ["There is nothing more."]
    assert owned.conf.read_bytes() == before


def test_one_unknown_flag_changes_none(owned):
    assert owned.tell("ann", "!chanset -Log +NoColor") == [
        "There is no flag +NoColor. Try +NoColors"
    ]
    assert owned.room().flags == {}


@pytest.mark.parametrize(("level", "may"), [(449, False), (450, True)])
@pytest.mark.parametrize("command", ["!chanset", "!chaninfo", "!chanset +Log"])
def test_reading_chansets_takes_the_same_rights_as_setting_them(bot, command, level, may):
    bot.login("ben", channel_level=level)
    assert ("+Log" in " ".join(bot.tell("ben", command))) == may


@pytest.mark.invariant
def test_a_level_holds_on_its_own_channel_only(bot):
    bot.login("ben", channel_level=500)
    bot.join("ben", "#other")
    assert "That needs" in bot.tell("ben", "!chanset #other -Log")[0]


@pytest.mark.invariant
@pytest.mark.parametrize(
    ("command", "allowed"),
    [
        ("add cleo 399", True),
        ("add cleo 400", False),
        ("add cleo 500", False),
        ("add ben 450", False),
        ("add dan 1", False),
        ("del dan", False),
        ("del cleo", True),
    ],
)
def test_a_grant_stays_below_the_granter(bot, command, allowed):
    for nick, level in [("ben", 400), ("cleo", 10), ("dan", 400)]:
        bot.login(nick, channel_level=level)
    before = bot.room().registration.levels
    bot.tell("ben", f"!{command}")
    assert (bot.room().registration.levels != before) == allowed


def test_access_by_account_and_by_nick(bot):
    bot.login("ben", channel_level=100)
    bot.hear(":ben!ben@ben.example NICK benny")
    assert bot.tell("ann", "!access =benny") == ["ben has level 100 on #lab."]
    assert bot.tell("ann", "!access") == ["ben 100"]


def test_ignoring_in_one_channel_and_everywhere(owned):
    assert owned.tell("ann", "!ignore #lab BEN.example") == ["Ignoring *!*@ben.example in #lab."]
    assert owned.restart().tell("ben", "!echo hi") == []
    assert owned.whisper("ben", "echo hi") == ["hi"]
    owned.login("ann")
    owned.tell("ann", "!unignore #lab *!*@ben.example")
    assert owned.tell("ben", "!echo hi") == ["hi"]
    owned.tell("ann", "!ignore ben")
    assert owned.whisper("ben", "echo hi") == []
    assert owned.tell("ann", "!ignores") == ["ben!*@*"]
    assert owned.tell("ann", "!ignore *") == ["That mask would silence you too."]


def test_help_comes_from_the_declaration(bot):
    assert bot.tell("ann", "!help !useradd") == [
        "!adduser <user> [hostmask] [Owner|Master|Administrator|User] - Create an account, and "
        "get the one-time code that claims it. A mask limits who may. "
        "Needs Master. Also: useradd. Example: !adduser cleo Administrator",
    ]
    assert bot.tell("ann", "!help +log")[0].startswith("+Log: Keep")
    assert bot.tell("ann", "!help search last seen")[0].startswith("!seen <nick>")
    listed = " ".join(bot.tell("ann", "!commands")).split()
    assert ("seen" in listed, "die" in listed) == (True, False)
