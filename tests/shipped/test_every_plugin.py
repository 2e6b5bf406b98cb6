import functools

import pytest

from mediabot.i18n import upkeep
from mediabot.i18n.__main__ import main
from mediabot.plugin import Level
from tests.support.outside import ROOT

NAMES = sorted(path.parent.name for path in ROOT.glob("plugins/*/__init__.py"))
built_in_homes = functools.cache(upkeep.built_in_homes)  # It parses all of the bot's source.


@pytest.mark.parametrize("name", NAMES)
def test_its_catalogues_are_whole(name, capsys, monkeypatch):
    monkeypatch.setattr(upkeep, "built_in_homes", built_in_homes)
    assert {path.stem for path in ROOT.glob(f"plugins/{name}/translations/*")} >= {"fr", "es"}
    assert (main([str(ROOT / "plugins" / name)]), capsys.readouterr().out) == (0, "")


def test_each_is_off_until_named_and_takes_no_built_in_name(make_bot):
    plain = make_bot("[plugins]\nAUTOLOAD=1").bot
    assert not plain.features.keys() & NAMES
    full = make_bot(f"[plugins]\nAUTOLOAD=1\nENABLED={','.join(NAMES)}").bot
    assert full.features.keys() >= {*NAMES}
    owners = [{(each.name, each.feature) for each in bot.commands} for bot in (plain, full)]
    assert owners[0] < owners[1]
    assert not full.hidden_chansets


@pytest.mark.parametrize("name", NAMES)
def test_the_manual_has_its_commands_flags_and_settings(make_bot, name):
    feature = make_bot(plugin=ROOT / "plugins" / name).bot.features[name]
    names = [each.name for each in feature.commands]
    names += [f"+{each.name}" for each in feature.chansets]
    names += [key for section in feature.settings for key in section.settings]
    manual = (ROOT / "docs/shipped-plugins.md").read_text()
    assert [each for each in names if f"`{each}" not in manual] == []


@pytest.mark.parametrize("name", NAMES)
def test_its_examples_fit_its_commands(make_bot, name):
    bot = make_bot(plugin=ROOT / "plugins" / name)
    bot.login("ann", Level.OWNER)
    for command in bot.bot.features[name].commands:
        assert bot.bot.commands.find(command.example)[0] is command
        assert "Usage" not in "".join(bot.tell("ann", f"!{command.example}"))
