"""A plugin that has the names of built-in commands and chansets, as one older than they may."""

from mediabot.cli import main

OLD = """
from mediabot.plugin import Chanset, Feature, Rest, Text

WORDS = Text("words", "mots")
feature = Feature("tea", WORDS, chansets=[Chanset("Karma", WORDS)])

for name in ("ping", "warn", "echo", "q"):
    @feature.command(name, WORDS, args=[Rest("text", optional=True)])
    def answer(call, text, name=name):
        call.reply(f"my {name} {text}")
"""


def test_the_plugin_has_the_names_until_it_is_unloaded(start, caplog):
    bot = start({"tea.py": OLD})
    assert "tea takes +karma from karma" in caplog.text
    assert "from basics" in caplog.text
    for name in ("ping", "warn", "echo", "q"):
        assert bot.tell("ben", f"!{name} add x") == [f"my {name} add x"]
    bot.chanset("+Karma")
    assert bot.room().has(bot.bot.features["tea"].chansets[0])
    assert bot.tell("ben", "ann++") == []
    assert bot.whisper("ann", "plugins reload tea") == ["tea is reloaded."]
    bot.whisper("ann", "plugins unload tea")
    assert bot.tell("ben", "!echo hi") == ["hi"]
    assert bot.bot.commands.find("q add x")[0].feature == "quotes"
    assert bot.tell("ben", "ann++") == ["ann now has 1 karma."]


def test_check_says_which_names_are_taken(start, capsys):
    assert not main(["check", "--conf", str(start({"tea.py": OLD}).conf)])
    assert "plugin tea: it takes +karma from karma" in capsys.readouterr().out


def test_a_reserved_name_or_another_plugins_is_refused(start, caplog):
    bare = OLD.replace('Chanset("Karma", WORDS)', "")
    files = {
        "tea.py": OLD,
        "one.py": bare.replace('"tea"', '"one"'),
        "two.py": bare.replace('"tea"', '"two"').replace('"ping"', '"forgetme"'),
    }
    start(files, enabled="tea,one,two")
    assert "one is not loaded: the command name 'ping' belongs to tea" in caplog.text
    assert "two is not loaded: the command name 'forgetme' belongs to privacy" in caplog.text
