import pytest

from mediabot.config.reader import ConfigError
from mediabot.testing.fake_server import source

NICKSERV = "[connection]\nNICKSERV_PASSWORD=sesame"
X = "[connection]\nUNET_CSERVICE_USERNAME=me\nUNET_CSERVICE_PASSWORD=sesame"
CHANSERV = source("ChanServ")
BAN = "+b *!*@bot.example"


@pytest.fixture
def member(make_bot):
    """A bot with a services account."""
    bot = make_bot(NICKSERV)
    bot.hear(":irc.test 900 mediabot mediabot!b@h acct :You are now logged in")
    return bot


def asked(bot):
    return bot.said("ChanServ@services.test")


def mode(bot, change, by="ann"):
    bot.hear(f":{source(by)} MODE #lab {change}")


def lock_out(bot, numeric, by="ann"):
    bot.server.unanswered = {"JOIN"}
    bot.hear(f":{source(by)} KICK #lab mediabot :out", f":irc.test {numeric} mediabot #lab :No")


def test_without_an_account_it_asks_for_nothing(bot):
    mode(bot, "-o mediabot")
    lock_out(bot, 474)
    bot.advance(600)
    assert not [line for line in bot.take() if "Serv" in line]


def test_it_asks_for_ops_at_once_and_then_ever_less_often(member):
    mode(member, "-o mediabot")
    assert asked(member) == ["OP #lab"]
    member.advance(3600)
    assert asked(member) == ["OP #lab"] * 5
    mode(member, "+o mediabot", "ChanServ")
    member.advance(7200)
    assert asked(member) == []


@pytest.mark.parametrize(
    ("numeric", "favour"), [(471, "INVITE"), (473, "INVITE"), (474, "UNBAN"), (475, "GETKEY")]
)
def test_it_asks_for_what_a_refusal_calls_for(member, numeric, favour):
    lock_out(member, numeric)
    assert asked(member) == [f"{favour} #lab"]


@pytest.mark.parametrize(
    ("sender", "target", "text", "is_taken"),
    [
        (CHANSERV, "mediabot", "Channel \2#lab\2 key is: k.1", True),
        (CHANSERV, "mediabot", "Key for channel \2#lab\2 is \2k.1\2.", True),
        (CHANSERV, "mediabot", "Channel \2#lab\2 is not keyed.", False),
        (CHANSERV, "#other", "Channel \2#lab\2 key is: k.1", False),
        ("ChanServ!evil@evil.example", "mediabot", "Channel \2#lab\2 key is: k.1", False),
    ],
)
def test_it_takes_a_key_from_chanserv_alone(member, sender, target, text, is_taken):
    lock_out(member, 475)
    member.take()
    member.hear(f":{sender} NOTICE {target} :{text}")
    assert member.take() == ["JOIN #lab k.1"] * is_taken


def test_a_person_with_a_services_nick_is_sent_nothing(make_bot):
    bot = make_bot(f"{NICKSERV}\nCONN_PERFORM=MSG NickServ IDENTIFY sesame", start=False)
    bot.server.services = set()
    bot.start().advance(10)
    mode(bot, "-o mediabot")
    lock_out(bot, 474)
    bot.advance(100)
    assert not [line for line in bot.startup + bot.take() if line.startswith("PRIVMSG")]
    bot.server.services = {"NickServ"}
    bot.advance(900)
    assert bot.said("NickServ@services.test") == ["IDENTIFY sesame"]


@pytest.mark.parametrize(
    ("line", "setting", "is_trusted"),
    [
        ("313 mediabot NickServ :is a Network Service", "", True),
        ("310 mediabot NickServ :is an IRC service", "", True),
        ("313 mediabot NickServ :is an IRC Operator", "", False),
        ("313 mediabot NickServ :is a Services Administrator", "", False),
        ("301 mediabot NickServ :is a Network Service", "", False),
        ("301 mediabot NickServ :away", "SERVICES_HOST=services.example", True),
    ],
)
def test_only_what_no_user_can_choose_marks_a_service(make_bot, line, setting, is_trusted):
    bot = make_bot(f"{NICKSERV}\n{setting}", start=False)
    bot.server.unanswered = {"WHOIS"}
    bot.start().hear(
        ":irc.test 311 mediabot NickServ services services.example * :is a Network Service",
        ":irc.test 312 mediabot NickServ *.example :Services",
        f":irc.test {line}",
        ":irc.test 318 mediabot NickServ :End",
    )
    assert bot.said("NickServ") == ["IDENTIFY sesame"] * is_trusted


def test_x_is_asked_at_its_own_server(make_bot):
    bot = make_bot(X)
    bot.hear(":irc.test 396 mediabot me.users.undernet.org :is now your hidden host")
    mode(bot, "-o mediabot")
    lock_out(bot, 474)
    bot.hear(":irc.test 475 mediabot #lab :Bad key")
    assert bot.said("x@channels.undernet.org") == ["OP #lab", "UNBAN #lab mediabot", "INVITE #lab"]


def test_many_channels_stay_under_the_flood_limit_of_services(make_bot):
    names = ",".join(f"#c{number}" for number in range(30))
    bot = make_bot(f"{NICKSERV}\nCONN_CHANNELS={names}", start=False)
    bot.server.gives_ops = False
    bot.start()
    counts = [bot.advance(10) or len(asked(bot)) for _ in range(6)]
    assert 0 < max(counts) <= 5


def test_every_channel_gets_its_turn(make_bot):
    names = [f"#c{number}" for number in range(30)]
    bot = make_bot(f"{NICKSERV}\nCONN_CHANNELS={','.join(names)}", start=False)
    bot.server.gives_ops = False
    bot.start().advance(240)
    assert set(asked(bot)) == {f"OP {name}" for name in names}


@pytest.mark.parametrize("mask", ["*!*@bot.example", "MEDIA*!*@*", "R:acct", "$a:acct"])
def test_it_lifts_a_ban_on_itself_and_no_other(member, mask):
    member.take()
    mode(member, f"+bb {mask} *!*@spam.example")
    member.advance(1)
    assert [line for line in member.take() if " -b" in line] == [f"MODE #lab -b {mask}"]


@pytest.mark.parametrize("by", ["olga", "ChanServ"])
def test_a_ban_by_an_owner_or_by_services_stands_even_after_a_restart(member, by):
    member.login("olga", channel_level=500)
    member.take()
    mode(member, BAN, by)
    member.advance(1)
    lock_out(member, 474, by)
    member.advance(10)
    lines = member.take()
    member.restart().advance(10)
    member.hear(":irc.test 474 mediabot #lab :Banned")
    assert not [line for line in lines + member.take() if "UNBAN" in line or " -b" in line]


def test_it_gives_in_to_a_third_deop_until_it_is_told_to_go_on(member):
    for expected in (["OP #lab"], ["OP #lab"], []):
        mode(member, "+o mediabot", "ChanServ")
        member.advance(60)
        mode(member, "-o mediabot")
        assert asked(member) == expected
    member.advance(7200)
    assert asked(member) == []
    member.login("ben", channel_level=450)
    assert "OP #lab" in member.tell("ben", "!regain")


def test_a_deop_by_services_is_obeyed_for_an_hour(member):
    mode(member, "-o mediabot", "ChanServ")
    member.advance(3500)
    assert asked(member) == []


def test_a_channel_can_turn_it_off(member):
    member.chanset("-SelfCare")
    member.take()
    mode(member, BAN)
    mode(member, "-o mediabot")
    member.advance(20)
    assert not [line for line in member.take() if "#lab" in line]


def test_an_invitation_is_obeyed_for_a_registered_channel_only(bot):
    lock_out(bot, 473)
    bot.take()
    for words in ("mediabot #elsewhere", "ben #lab", "mediabot #other", *["mediabot :#LAB"] * 9):
        bot.hear(f":{source('ann')} INVITE {words}")
    assert bot.take() == ["JOIN #lab"] * 3


def test_an_invitation_does_not_undo_part(bot):
    bot.login("olga", channel_level=500)
    bot.tell("olga", "!part")
    bot.hear(f":{source('ann')} INVITE mediabot #lab")
    assert bot.room().channel is None


def test_a_key_that_an_op_set_outlasts_a_restart(bot):
    mode(bot, "+k hidden")
    bot.server.unanswered = {"JOIN"}
    assert "JOIN #lab hidden" in bot.restart().startup
    bot.hear(f":{bot.server.source} JOIN #lab")
    mode(bot, "-k hidden")
    assert "hidden" not in " ".join(bot.restart().startup)


def test_it_asks_for_its_nick_without_a_password_and_backs_off(member):
    member.server.unanswered = {"NICK"}
    member.hear(":mediabot!bot@bot.example NICK Guest1")
    for _ in range(20):
        member.hear(":irc.test 433 Guest1 mediabot :Nickname is already in use")
        member.advance(30)
    one_round = [f"{verb} mediabot" for verb in ("REGAIN", "RECOVER", "GHOST", "RELEASE")]
    assert member.said("NickServ@services.test") == one_round * 3


def test_lines_are_sent_on_connecting_before_any_join(make_bot):
    lines = "MODE $nick +g | /msg Q@cserve.example AUTH me a|b;c |\n  privmsg ChanServ :hi there"
    sent = make_bot(f"[connection]\nCONN_PERFORM={lines}").startup
    assert sent[sent.index("MODE mediabot +g") :][1:5] == [
        "PRIVMSG Q@cserve.example :AUTH me a|b;c",
        "WHOIS ChanServ",
        "PRIVMSG ChanServ@services.test :hi there",
        "JOIN #lab,#other",
    ]


@pytest.mark.parametrize("lines", ["MSG sesame", ":sesame x", "MODE sesame +g | | AWAY"])
def test_a_bad_line_is_refused_and_not_repeated(make_bot, lines):
    with pytest.raises(ConfigError, match="CONN_PERFORM") as error:
        make_bot(f"[connection]\nCONN_PERFORM={lines}")
    assert "sesame" not in str(error.value)
