"""What a channel's staff can do with no global rank, and what people type there."""

import pytest


@pytest.fixture
def bot(make_bot):
    bot = make_bot()
    bot.login("ann", channel_level=450)
    return bot


@pytest.mark.invariant
@pytest.mark.parametrize(
    "line",
    [
        *("say #other hi", "act #other waves", "qlog #other secret", "qlog -n olga #other secret"),
        *("ignore #other olga", "ignores #other", "poll #other A? | b | c", "pollstop #other"),
        *("addtimer #other t 60 x", "addresponder #other a | b", "entrymsg #other hi"),
    ],
)
def test_a_level_gives_nothing_on_another_channel(bot, line):
    bot.type("olga", "a secret", "#other")
    bot.join("ann", "#other")
    assert "That needs" in bot.whisper("ann", line.replace("-n", "#lab -n"))[0]


def test_speaking_and_searching(bot):
    bot.type("ben", "a kernel panic")
    assert bot.whisper("ann", "say #lab Hello") == ["Hello"]
    assert "<ben> a kernel panic" in bot.tell("ann", "!qlog panic")[0]


def test_an_ignore_stays_in_the_channel_and_spares_its_managers(bot):
    bot.login("cat", channel_level=500)
    bot.join("ben", "#other")
    assert bot.tell("ann", "!ignore ben") == ["Ignoring ben!*@* in #lab."]
    bot.tell("ann", "!ignore cat")
    assert bot.tell("ben", "!echo a") + bot.tell("ben", "!echo b", "#other") == ["b"]
    assert "ignore <#channel>" in bot.whisper("ann", "ignore olga")[0]
    assert bot.tell("cat", "!unignore ben") == ["Listening to ben!*@* again."]


@pytest.mark.parametrize("length", ["3d", "3 days", "259200"])
def test_a_poll_lasts_days_across_restarts(bot, length):
    assert bot.tell("ann", f"!poll {length} Lunch? | pizza | soup")[0].startswith("Poll: Lunch?")
    bot.restart(down_seconds=2 * 86400).tell("ben", "!vote 2")
    bot.restart(down_seconds=86400 - 60).advance(30)
    assert bot.said("#lab") == []
    bot.advance(40)
    assert "Winner: soup" in bot.said("#lab")[0]


def test_grab_and_show_by_number(bot):
    for line in ("it works for me", "\x01ACTION shrugs\x01", "!echo x"):
        bot.type("ben", line)
    assert bot.tell("ann", "!grab ben") == ["Quote 1 saved: * ben shrugs"]
    bot.tell("ann", "!grab Ben: works")
    assert bot.tell("ann", "!q 2") == bot.tell("ann", "!q #2") == ["[2] <ben> it works for me"]
    assert "no such line" in bot.tell("olga", "!grab ben", "#other")[0]


@pytest.mark.parametrize(
    ("line", "score"),
    [
        *((line, 1) for line in ("ben: ++", "(ben)++", "ben, ++ thanks", "thanks ben ++", "++ben")),
        *((line, 1) for line in ("ben:++", "<@ben>++", "!karma (ben)++")),
        ("ben: --", -1),
        *((line, 0) for line in ("ben -- he knows", "ask ben --", "ben: --help", "ben: ++i")),
        *((line, 0) for line in ("--ben", "f(ben)++", "x = ben ++ y")),
    ],
)
def test_karma_as_people_type_it(bot, line, score):
    assert bot.tell("ann", line) == ([f"ben now has {score} karma."] if score else [])


@pytest.mark.parametrize(
    ("words", "answer"),
    [
        ("protect on", "is now +Protect"),
        ("Karma=off", "is now -Karma"),
        ("#lab karma no", "is now -Karma"),
        ("karma", "#lab: +Karma."),
        ("protcet on", "Try +Protect"),
        ("karma maybe", "Usage"),
        ("description on", "Saved."),
    ],
)
def test_chanset_as_people_type_it(bot, words, answer):
    assert answer in bot.tell("ann", f"!chanset {words}")[0]


@pytest.mark.parametrize(
    ("flag", "sum_", "answer"),
    [
        *(("-LangFR", "0x10", "= 16"), ("-LangFR", "0xff + 0b11 + 0o7", "= 265")),
        *(("-LangFR", "0 x 10", "= 0"), ("-LangFR", "0xg", "did not expect")),
        *(("-LangFR", "200 * 15% - 5", "= 25"), ("-LangFR", "15% of 200", "= 30")),
        *(("-LangFR", "10% + 5%", "= 0.15"), ("-LangFR", "5 + 200 * 15%", "= 35")),
        *(("-LangFR", "17 % 5", "= 2"), ("-LangFR", "17 % -5", "= -3")),
        *(("-LangFR", "200 + 15%", "two ways"), ("-LangFR", "200*15%-5", "two ways")),
        *(("-LangFR", "1,5*2", "with a point"), ("+LangFR", "1,5*2", "= 3")),
        *(("+LangFR", "sqrt(2,25)", "= 1,5"), ("+LangFR", "max(1,5; 1,25)", "= 1,5")),
        ("+LangFR", "round(2,5)", "deux façons"),
    ],
)
def test_sums_as_people_type_them(bot, flag, sum_, answer):
    bot.chanset(flag)
    said = bot.tell("ben", f"!calc {sum_}")[0]
    assert said.endswith(answer) if answer[0] == "=" else answer in said


def test_whoever_is_skipped_while_storing_something_is_told(make_bot):
    bot = make_bot("[antiflood]\nCHANFLOOD_MAX_COMMANDS=2")
    lines = [
        "!learn a = b",
        "!q add hi",
        "!learn c = d",
        "!q add x",
        "!tell zoe hi",
        "!remind me 1h x",
    ]
    for number, line in enumerate(lines):
        bot.type(f"n{number}", line)
    bot.advance(3)
    assert "did not save the last one from n2, n3, n4, n5." in bot.said("#lab")[-1]
    assert bot.query("SELECT keyword FROM factoid") == [("a",)]


@pytest.mark.parametrize(
    ("command", "shorthand"), [("whatis", "?owl"), ("karma", "ann++"), ("last", "s/hoot/toot/")]
)
@pytest.mark.parametrize("rule", ["!disable {}", "!cmdlevel {} 100"])
def test_a_shorthand_obeys_its_commands_rule_silently(bot, command, shorthand, rule):
    bot.chanset("+Corrections")
    bot.tell("ann", "!learn owl = a bird")
    bot.type("ben", "hoot")
    bot.tell("ann", rule.format(command))
    assert bot.tell("ben", shorthand) == []
    bot.tell("ann", f"!enable {command}")
    bot.login("ben", channel_level=100)
    assert bot.tell("ben", shorthand)
