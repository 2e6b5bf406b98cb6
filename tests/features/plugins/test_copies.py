"""A built-in feature, copied into `plugins/` under another name."""

import shutil

import pytest

from mediabot import built_in
from mediabot.services.plugins.checks import IRREPLACEABLE
from mediabot.store.accounts import Level
from tests.support.outside import ROOT

ON = "[plugins]\nAUTOLOAD=1\nENABLED="


def copy_karma(bot, name):
    folder = bot.conf.parent / "plugins" / name
    shutil.copytree(ROOT / "mediabot/features/karma", folder)
    return folder


@pytest.fixture
def thanks(bot):
    bot.login("ann", Level.OWNER)
    assert bot.tell("ann", "ben--") == ["ben now has -1 karma."]
    copy_karma(bot, "thanks")
    bot.reload(f"{ON}thanks")
    bot.advance(60)
    return bot


def test_the_copy_takes_the_built_ins_place_with_scores_of_its_own(thanks):
    assert thanks.tell("ann", "ben++") == ["ben now has 1 karma."]
    assert thanks.whisper("ann", "plugins reload thanks") == ["thanks is reloaded."]
    assert thanks.restart().tell("ann", "!karma top") == ["Highest karma: ben (1)"]
    thanks.login("ann")
    thanks.whisper("ann", "plugins disable thanks")
    assert thanks.tell("ann", "!karma top") == ["Highest karma: ben (-1)"]
    thanks.whisper("ann", "plugins enable thanks")
    assert thanks.tell("ann", "!karma top") == ["Highest karma: ben (1)"]
    thanks.chanset("-Karma")
    assert thanks.tell("ben", "ann++") == []
    thanks.reload("")
    assert thanks.bot.commands.find("karma")[0].feature == "karma"


def test_forgetme_reaches_both_tables(thanks):
    thanks.type("ann", "ben++")
    assert "2 karma scores" in thanks.whisper("ann", "forgetme ben confirm")[0]
    assert not thanks.query("SELECT 1 FROM karma UNION SELECT 1 FROM thanks")


def test_only_one_copy_can_have_the_place(thanks, caplog):
    copy_karma(thanks, "kudos")
    thanks.reload(f"{ON}thanks,kudos")
    assert "kudos is not loaded: thanks already replaces karma" in caplog.text


def test_a_copy_with_names_of_its_own_runs_beside_the_built_in(bot):
    folder = copy_karma(bot, "kudos")
    for path in (folder / "declaration.py", folder / "commands.py"):
        text = path.read_text().replace('replaces="karma",', "")
        path.write_text(text.replace('"karma', '"kudos').replace('"Karma', '"Kudos'))
    bot.reload(f"{ON}kudos")
    assert (
        bot.tell("ann", "!kudos + ben")
        == bot.tell("ann", "!karma + ben")
        == ["ben now has 1 karma."]
    )


@pytest.mark.parametrize("name", [*(each.name for each in built_in.features()), "greeter", "none"])
def test_a_replaced_feature_comes_back_whole(start, caplog, name):
    text = f"from mediabot.plugin import *\nfeature = Feature('tea', 'tea', replaces='{name}')"
    bot = start({"tea.py": text}, enabled="greeter,tea")
    if name in {*IRREPLACEABLE, "greeter", "none"}:
        assert "is not a built-in feature that a plugin can replace" in caplog.text
        return
    assert not [each for each in bot.bot.commands if each.feature == name]
    bot.type("ben", "hello")
    assert bot.whisper("ann", "forgetme ben confirm")[0].startswith("Erased: ")
    bot.reload("")
    bot.advance(120)
    assert bot.bot.features[name] in built_in.features()
