"""Plugins that keep personal data, or declare a listener that cannot work."""

import pytest

from mediabot.store.accounts import Level

HEAD = """
from mediabot.plugin import *
FLAG = Chanset("Diary", Text("a", "b"))
feature = Feature("diary", Text("a", "b"), chansets=[FLAG])
"""
FORGETS = "feature.on(events.Forgetting)(lambda bot, event: {})"


@pytest.fixture
def start(make_bot, tmp_path):
    def start(source):
        (tmp_path / "diary.py").write_text(HEAD + source)
        bot = make_bot(f"[plugins]\nAUTOLOAD=1\nENABLED=diary\nPLUGIN_DIR={tmp_path}")
        bot.login("ann", Level.OWNER)
        bot.type("ann", "my words")
        return bot

    return start


def forget(bot):
    answer = " ".join(bot.whisper("ann", "forgetme ann confirm"))
    assert not bot.query("SELECT 1 FROM log WHERE text = 'my words'")
    return answer


@pytest.mark.parametrize(("off", "on"), [("disable", "enable"), ("unload", "load")])
def test_forgetme_names_a_plugin_that_is_off(start, off, on):
    bot = start(FORGETS.format("None"))
    bot.whisper("ann", f"plugins {off} diary")
    answer = forget(bot)
    assert answer.startswith("Only partly erased")
    assert "while they are off: diary." in answer
    bot.whisper("ann", f"plugins {on} diary")
    assert forget(bot).startswith("Erased: ")


def test_a_plugin_that_keeps_nothing_is_not_named(start):
    bot = start("")
    bot.whisper("ann", "plugins disable diary")
    assert forget(bot).startswith("Erased: ")


def test_forgetme_names_a_plugin_that_did_not_load(start):
    assert "while they are off: diary." in forget(start("1 / 0"))


@pytest.mark.parametrize("work", ["1 / 0", "event.erasures.append(3)", "5"])
def test_a_listener_that_fails_is_named_and_the_rest_is_erased(start, work, bugs):
    assert "because of a fault: diary." in forget(start(FORGETS.format(work)))
    bugs.clear()


@pytest.mark.parametrize(
    ("arguments", "fault"),
    [
        ("events.Connected, chanset=FLAG", "Connected has none"),
        ("events.Started, chanset=FLAG", "Started has none"),
        ("events.Quit, chanset=FLAG", "Quit has none"),
        ("events.Joined, chanset='Diary'", "takes a Chanset"),
    ],
)
def test_a_listener_whose_chanset_cannot_apply_is_refused_at_load(start, caplog, arguments, fault):
    bot = start(f"feature.on({arguments})(lambda bot, event: None)")
    assert "diary.py:5: " in caplog.text
    assert fault in caplog.text
    assert "diary" not in bot.bot.features
    assert bot.room().channel
