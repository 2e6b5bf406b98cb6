"""The examples of "Python plugins" and "Add a feature", straight from their pages."""

import pytest

from mediabot.store.accounts import Level
from tests.support.manual import code_blocks, save_the_example_feature
from tests.support.vendors import Vendors


@pytest.fixture
def tea(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plugins").mkdir()
    (path := tmp_path / "plugins/tea.py").write_text("\n".join(code_blocks("plugins.md", "python")))
    return path


def run_the_test_in(code, make_bot):
    exec(code, names := {})
    (test,) = (value for name, value in names.items() if name.startswith("test_"))
    test(make_bot)


def test_the_test_of_the_one_file_plugin_passes(tea, make_bot):
    run_the_test_in(code_blocks("plugins.md", "py")[-1], make_bot)


def test_the_test_of_the_feature_passes(tmp_path, monkeypatch, make_bot):
    save_the_example_feature(tmp_path)
    monkeypatch.chdir(tmp_path)
    run_the_test_in((tmp_path / "test_tea.py").read_text(), make_bot)


def test_a_plugin_that_does_not_load_fails_its_test(tea, make_bot):
    tea.write_text("\n1 / 0")
    with pytest.raises(AssertionError, match=r"tea is not loaded: tea\.py:2: Zero"):
        make_bot(plugin=tea)


def test_it_answers_remembers_sets_the_topic_and_fetches(tea, make_bot):
    bot = make_bot(plugin=tea)
    assert bot.tell("ben", "!tea ann") == ["Here is your tea, ann."]
    bot.type("ben", "!usual oolong")
    assert bot.restart().tell("ben", "!usual") == ["Your usual is oolong."]
    assert bot.tell("ann", "!usual") == ["Your usual is water."]
    bot.login("ann", Level.OWNER)
    bot.type("ann", "!teatime")
    bot.advance(2)
    assert "TOPIC #lab :It is time for tea." in bot.take()
    bot.type("ben", "!menu https://tea.test/")
    bot.http.take().respond("Scones\nJam")
    assert bot.said() == ["Today: Scones"]


def test_it_asks_a_provider_within_the_budget(tea, make_bot):
    vendors = Vendors()
    vendors.reply = lambda call: "Assam."
    bot = make_bot(vendors.settings("openai", meta_ai="DAILY_LIMIT=1"), plugin=tea)
    bot.http.answer = vendors.answer
    bot.chanset("+MetaAI")
    assert bot.tell("ben", "!pair scones") == ["Try this: Assam."]
    assert "Assam" not in bot.tell("ben", "!pair jam")[0]
    assert len(vendors.calls) == 1
    assert bot.query("SELECT purpose, count FROM ai_request") == [("tea", 1)]
