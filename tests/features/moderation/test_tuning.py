import pytest

from mediabot.features.moderation.protect.rules import RULES


@pytest.fixture
def lab(bot):
    bot.login("boss", channel_level=450)
    bot.chanset("+Protect")
    return bot


def order(bot, text=""):
    return " ".join(bot.tell("boss", f"!protect {text}"))


def test_every_rule_is_listed_and_can_be_set(lab):
    for name in RULES:
        assert name in order(lab, f"{name} 17")
    listed = order(lab)
    assert all(f"{name} 17" in listed for name in RULES)


def test_a_channels_own_threshold_acts_and_outlasts_a_restart(lab):
    said = order(lab, "LINES kick 2")
    assert said == "lines (too many lines) = kick at more than 2 in 8 s."
    lab.restart()
    for number in range(3):
        lab.type("ann", f"line {number}")
    assert any(line.startswith("KICK #lab ann") for line in lab.take())
    lab.login("boss")
    assert "escalate at more than 6" in order(lab, "lines default")


def test_a_number_turns_a_rule_back_on(lab):
    assert order(lab, "lines off").endswith("= off.")
    assert "escalate at more than 9" in order(lab, "lines 9")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("line 3", "There is no rule line."),
        ("lines 0", "from 1 to 1000"),
        ("lines -1 off", "from 1 to 1000"),
        ("lines deop", "The actions are: escalate"),
        ("lines 3 4", "Usage"),
        ("ban_minutes kick", "only a number"),
    ],
)
def test_a_bad_value_changes_nothing(lab, text, complaint):
    before = order(lab)
    assert complaint in order(lab, text)
    assert order(lab) == before
