"""Listeners of channel talk are chosen once for each channel, and again when that may differ."""

import pytest

from mediabot.plugin import Chanset, Feature, events

EARS = Chanset("Ears", "Listen.")


@pytest.fixture
def feature():
    return Feature("ears", "hearing", chansets=[EARS])


def test_a_listener_may_ask_for_the_lines_that_hold_a_text(make_bot, feature):
    lab, heard = make_bot(), []
    feature.on(events.Said, holding="://")(lambda _, said: heard.append(said.text))
    lab.bot.install(feature)
    for line in ("no link", "see irc://x", "\x01ACTION reads a://b\x01"):
        lab.type("ann", line)
    assert heard == ["see irc://x", "reads a://b"]


def test_only_talk_has_a_text_to_hold(feature):
    with pytest.raises(ValueError, match="holding="):
        feature.on(events.Joined, holding="x")


def test_a_one_shot_listener_waits_for_its_text(make_bot, feature):
    lab, heard = make_bot(), []
    feature.on(events.Said, once=True, holding="x")(lambda _, said: heard.append(said.text))
    lab.bot.install(feature)
    for line in ("a", "x1", "x2"):
        lab.type("ann", line)
    assert heard == ["x1"]


def test_a_channels_own_listener_follows_its_flag_and_the_bots_stay(make_bot, feature):
    lab, heard = make_bot(), []

    @feature.on_talk(chanset=EARS)
    def make(bot, room):
        stay = room.channel
        return lambda said: heard.append((said.text, stay is room.channel))

    lab.bot.install(feature)
    lab.type("ann", "too early")
    lab.chanset("+Ears")
    lab.type("ann", "one")
    lab.type("olga", "elsewhere", "#other")
    lab.hear(":ann!ann@ann.example KICK #lab mediabot")
    lab.advance(70)
    lab.type("ann", "two")
    lab.chanset("-Ears")
    lab.type("ann", "too late")
    assert heard == [("one", True), ("two", True)]


def test_a_listener_that_cannot_be_made_is_tried_again_and_harms_no_other(make_bot, feature, bugs):
    lab, heard, divisors = make_bot(), [], iter([0, 1])
    feature.on_talk()(lambda *_: 1 / next(divisors) and (lambda said: heard.append(said.text)))
    lab.bot.install(feature)
    assert lab.tell("ann", "!echo one") == ["one"]
    lab.type("ann", "two")
    assert heard == ["two"]
    assert "ZeroDivisionError" in bugs.pop()
