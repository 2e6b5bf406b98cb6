import random
import re

import pytest

from mediabot.features.custom import template
from mediabot.runtime.errors import Refusal
from mediabot.store.accounts import Level


@pytest.fixture
def bot(make_bot):
    bot = make_bot()
    bot.login("ann", Level.ADMINISTRATOR)
    assert bot.tell("ann", "!addcmd Thé message general Tea for %n") == ["!Thé is ready."]
    return bot


def expand(text, arguments="", seed=1, members=("ann", "ben", "cat")):
    facts = ("tea_time", "ann", "#lab", arguments, lambda: members, 1_800_000_000, "en")
    return template.expand(text, template.Scene(*facts, random.Random(seed)))


def test_a_command_answers_in_any_spelling_and_survives_a_restart(bot):
    assert bot.restart().tell("ben", "!THE") == ["Tea for ben"]
    assert bot.tell("olga", "!the\u0301 you", "#other") == ["Tea for you"]
    assert "General, by ann" in bot.tell("ben", "!showcmd the")[0]
    assert "2 uses" in bot.tell("ben", "!showcmd the")[0]
    assert "Tea for %n" in bot.tell("ben", "!help thé")[0]


@pytest.mark.invariant
def test_arguments_are_not_expanded_again(bot):
    assert bot.tell("ben", "!the %c %rand{1,2} %%") == ["Tea for %c %rand{1,2} %%"]


def test_arguments_stay_text(bot):
    bot.tell("ann", "!modcmd the message General %args%")
    assert bot.tell("ben", "!the !op me") == ["\u200b!op me"]
    assert bot.tell("ben", "!the \x01DCC SEND x\x01") == ["DCC SEND x"]


def test_an_action_is_an_action_and_is_only_shown_in_private(bot):
    bot.tell("ann", "!modcmd the action General pours in %c")
    assert bot.tell("ben", "!the") == ["\x01ACTION pours in #lab\x01"]
    bot.type("ben", "the #lab", "mediabot")
    assert bot.take() == ["NOTICE ben :* mediabot pours in #lab"]
    assert "not a channel of mine" in bot.whisper("olga", "the #lab")[0]


def test_hold_and_test(bot):
    bot.tell("ann", "!holdcmd the")
    assert bot.restart().tell("ben", "!the") == ["Thé is suspended."]
    bot.login("ann")
    bot.type("ann", "!testcmd the two")
    assert bot.take() == ["NOTICE ann :Tea for two"]
    assert bot.query("SELECT hits FROM custom_command") == [(0,)]
    bot.tell("ann", "!holdcmd the toggle")
    assert bot.tell("ben", "!the") == ["Tea for ben"]


def test_only_its_owner_or_a_master_changes_a_command(bot):
    bot.login("cat", Level.ADMINISTRATOR)
    bot.login("max", Level.MASTER)
    for line in ("!modcmd the message General mine", "!remcmd the"):
        assert "not yours" in bot.tell("cat", line)[0]
    assert bot.tell("max", "!remcmd the") == ["the is deleted."]
    assert "Tea" not in str(bot.tell("ben", "!the"))


@pytest.mark.parametrize(
    ("definition", "answer"),
    [
        ("THE message General x", "already exists"),
        ("kb message General x", "my own"),
        ("Q message General x", "my own"),
        ("a.b message General x", "A name is"),
        (f"{'a' * 65} message General x", "A name is"),
        ("new message Nope x", "I have: General"),
        ("new message General \x01VERSION\x01", "control code"),
        ("new message General %rand{5,1}", "smaller first"),
        ("new action x", "with /me"),
    ],
)
def test_refused_definitions(bot, definition, answer):
    assert answer in bot.tell("ann", f"!addcmd {definition}")[0]
    assert len(bot.query("SELECT * FROM custom_command")) == 1


def test_categories_and_search(bot):
    bot.tell("ann", "!addcatcmd Drinks")
    assert "already exists" in bot.tell("ann", "!addcatcmd DRINKS")[0]
    bot.tell("ann", "!chcatcmd drinks the")
    for number in range(6):
        bot.tell("ann", f"!addcmd c{number} message General 100% café")
    assert bot.tell("ben", "!countcmd") == ["Drinks (1), General (6)"]
    assert bot.tell("ben", "!countcmd drinks") == ["Thé"]
    assert bot.tell("ben", "!searchcmd CAFE 0%")[0].endswith("\x02c4\x02 100% café | and others")
    assert bot.tell("ben", "!searchcmd cafe 6")[0].endswith("\x02c5\x02 100% café")
    assert "No custom command" in bot.tell("ben", "!searchcmd _")[0]


@pytest.mark.parametrize(
    ("text", "arguments", "result"),
    [
        ("%n|%args%|%target%|%1|%9", "", "ann||ann||"),
        ("%n|%args%|%target%|%2|%3", "a b", "a b|a b|a|b|"),
        ("%N's %nick% %c%channel%", "x", "ann's ann #lab#lab"),
        ("%command% %s", "", "tea_time tea time"),
        ("100%% 5% %%n %name% %cool %unknown%n", "", "100% 5% %n %name% %cool %unknown%n"),
        ("http://x.test/a%20b%2Fcaf%c3%a9", "a b", "http://x.test/a%20b%2Fcaf%c3%a9"),
        ("%rand{-3,-3} %random{ 7 , 7 }", "", "-3 7"),
        (r"%choose{%c\|\{\}\\|%c\|\{\}\\} %choice{a|a}", "", "%c|{}\\ a"),
    ],
)
def test_placeholders(text, arguments, result):
    assert expand(text, arguments) == result


def test_which_placeholders_keep_their_value():
    def differs(name):
        return any(len(set(expand(f"{name} {name}", seed=n).split())) > 1 for n in range(30))

    assert not any(map(differs, ["%on", "%b", "%B", "%r", "%R"]))
    assert all(map(differs, ["%d", "%bool%", "%yesno%", "%rand{1,9}", "%choose{a|b}"]))
    assert any(len(set(expand("%r %R", seed=n).split())) > 1 for n in range(30))
    assert expand("%r", members=()) == "ann"
    assert re.fullmatch(
        r"\d\d? \d\d \d{3} 2027-01-1\d \d\d:\d\d", expand("%d %dd %ddd %date% %time%")
    )


@pytest.mark.parametrize(
    "text",
    [
        *("%rand{1}", "%rand{1,2", "%rand{0,1000001}", "%choose{a}", "%choose{a||b}"),
        *("%choose{|a|b}", "%choose{a|%choose{b|c}}", "%choose{" + "a|" * 20 + "a}"),
    ],
)
def test_a_broken_placeholder_is_refused(text):
    with pytest.raises(Refusal):
        template.check(text)


def test_any_accepted_template_expands_within_bounds_and_keeps_arguments_as_typed():
    chance = random.Random(5)
    pieces = ["%", "n", "%n ", "%choose{", "%rand{", "|", "}", "\\", "1", ",", "a", " ", "%args%"]
    for _ in range(2000):
        text = "%args% " + "".join(chance.choices(pieces, k=12))
        try:
            template.check(text)
        except Refusal:
            continue
        result = expand(text, "%c%%" + "x" * 400)
        assert result.startswith("%c%%x")
        assert len(result.encode()) <= template.OUTPUT_MAX_BYTES


def test_the_date_and_time_follow_the_configured_zone(bot):
    bot.tell("ann", "!addcmd now message General %date% %time%")
    assert bot.tell("ben", "!now") == ["2027-01-01 00:00"]
    bot.reload("[main]\nTIME_ZONE=America/Montreal")
    assert bot.tell("ben", "!now") == ["2026-12-31 19:00"]
