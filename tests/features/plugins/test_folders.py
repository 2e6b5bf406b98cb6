"""Plugins that are folders: their code, their signatures and their settings."""

import sys

import pytest

from mediabot.cli import main
from mediabot.config.reader import ConfigError

ON = "[plugins]\nAUTOLOAD=1\nENABLED=tea\n"
INIT = """\
from mediabot.plugin import *
from .kitchen import words

SECTION = Section("plugins.tea", "Tea.")
CUPS = Setting(SECTION, "CUPS", kinds.integer(1, 9), "2", "Cups.")
KEY = Setting(SECTION, "KEY", kinds.TEXT, "", "A key.", secret=True)
feature = Feature("tea", "hot drinks", settings=[SECTION])

@feature.command("tea", "Serve tea.")
def tea(call):
    from . import late
    pot = call.bot.service(words.Pot)
    pot.served += 1
    call.reply(f"{call.network.config[CUPS]} {words.SORT} {late.HOW} {pot.served}")
"""
WORDS = "SORT = 'green'\nclass Pot:\n    def __init__(self, bot):\n        self.served = 0"
TEA = {
    "tea/__init__.py": INIT,
    "tea/kitchen/__init__.py": "",
    "tea/kitchen/words.py": WORDS,
    "tea/late.py": "HOW = 'hot'",
}


def reload(bot):
    return " ".join(bot.whisper("ann", "plugins reload tea"))


def test_a_reload_reads_every_file_again_and_an_unload_forgets_them(start):
    bot = start(TEA)
    assert bot.tell("ben", "!tea") == ["2 green hot 1"]
    bot.write_plugins(
        {"tea/kitchen/words.py": WORDS.replace("green", "black"), "tea/late.py": "HOW = 'icy'"}
    )
    assert reload(bot) == "tea is reloaded."
    assert bot.tell("ben", "!tea") == ["2 black icy 1"]
    bot.whisper("ann", "plugins unload tea")
    assert not [name for name in sys.modules if name.startswith("mediabot_plugin_tea")]
    assert not list(bot.conf.parent.rglob("*.pyc"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [("\n\n1 / 0", "tea/kitchen/words.py:3: Zero"), ("\ndef (", "tea/kitchen/words.py:2: Syntax")],
)
def test_a_failed_reload_names_the_file_and_keeps_the_old_modules(start, text, cause):
    bot = start(TEA)
    bot.write_plugins({"tea/kitchen/words.py": text})
    assert cause in reload(bot)
    assert bot.tell("ben", "!tea") == ["2 green hot 1"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "@feature.command('a', 'A.', args=[Word('nick')])\ndef a(call): pass",
            "the handler of a must take (call, <nick>)",
        ),
        ("@feature.command('a', 'A.')\nasync def a(call, nick): pass", "must take (call)"),
        ("@feature.command('a', 'A.')\ndef a(call, *, b): pass", "must take (call)"),
        ("@feature.command('a', 'A.')\ndef a(call): yield", "cannot use yield"),
        ("@feature.command('a', 'A.', needs='Master')\ndef a(call): pass", "needs must be"),
        ("@feature.command('a', 'A.', aliases='bc')\ndef a(call): pass", "aliases must be"),
        ("@feature.on(events.Joined)\ndef a(event): pass", "a listener must take (bot, event)"),
        ("@feature.on_verb('001')\ndef a(x, y, z): pass", "a listener must take (bot, event)"),
        ("@feature.every(5)\ndef a(): pass", "a job must take (bot)"),
    ],
)
def test_a_wrong_declaration_is_refused_with_its_line(start, text, cause):
    bot = start(TEA)
    bot.write_plugins({"tea/__init__.py": INIT + text})
    answer = reload(bot)
    assert answer.startswith("tea stays as it was: tea/__init__.py:15: ")
    assert cause in answer


def test_a_file_and_a_folder_of_one_name_are_refused(start, caplog):
    start({**TEA, "tea.py": ""})
    assert "both tea.py and tea/__init__.py" in caplog.text


def test_settings_follow_a_rehash_and_a_wrong_one_changes_nothing(start):
    bot = start(TEA, "[Plugins.Tea]\ncups=5\nKEY=hush-hush")
    assert not bot.bot.config.warnings
    assert bot.tell("ben", "!tea") == ["5 green hot 1"]
    shown = " ".join(bot.whisper("ann", "plugins info tea"))
    assert "CUPS=5" in shown
    assert "hush" not in shown
    bot.reload(f"{ON}[plugins.tea]\nCUPS=6")
    with pytest.raises(ConfigError, match=r"conf:5: CUPS: expected"):
        bot.reload(f"{ON}[plugins.tea]\nCUPS=many")
    assert bot.tell("ben", "!tea") == ["6 green hot 2"]


def test_a_wrong_setting_keeps_only_its_plugin_from_loading(start, caplog):
    bot = start(TEA, "[plugins.tea]\nCUPS=0", "tea,greeter")
    assert "mediabot.conf:2: CUPS: expected" in caplog.text
    assert "tea" not in bot.bot.features
    assert bot.tell("ben", "!wave") == ["Hello, ben! o/"]
    bot.reload(f"{ON}[plugins.tea]\nCUPS=1")
    assert bot.tell("ben", "!tea") == ["1 green hot 1"]


@pytest.mark.parametrize(
    ("settings", "status", "told"),
    [
        ("[plugins.tea]\nCUPS=3", 0, "plugin tea: "),
        ("[plugins.tea]\nCUPS=30", 1, "conf:5: CUPS: expected"),
        ("[plugins.tea]\nCUP=3", 0, "unknown key CUP in [plugins.tea]; did you mean CUPS?"),
        ("[plugins.tae]\nCUPS=3", 0, "unknown section [plugins.tae]; did you mean [plugins.tea]?"),
        ("[openai]\n#[plugins.tea]\nAPI_KEY=x", 1, "API_KEY stands under #[plugins.tea]"),
    ],
)
def test_check_validates_a_plugins_settings(make_bot, capsys, settings, status, told):
    bot = make_bot(ON + settings, start=False)
    bot.write_plugins(TEA)
    assert bool(main(["check", "--conf", str(bot.conf)])) == status
    assert told in "".join(capsys.readouterr())
    assert not (bot.conf.parent / "data").exists()


def test_doctor_names_a_plugin_that_would_not_load(make_bot, capsys):
    bot = make_bot(ON, start=False)
    main(["doctor", "--conf", str(bot.conf)])
    assert "DEGRADED plugins: plugin tea: there is no tea.py" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("pages", "cause"),
    [
        ("[Page('quotes', Text('Tea'), str)]", "already has a page at quotes"),
        ("[Page('login', Text('Tea'), str)]", "already has a page at login"),
        ("[Page('a/b', Text('Tea'), str)]", "with an address such as"),
        ("1 / 0", "tea/__init__.py:16: ZeroDivisionError"),
    ],
)
def test_check_refuses_a_wrong_page(make_bot, capsys, pages, cause):
    bot = make_bot(ON, start=False)
    more = f"from mediabot.services.console.view import Page\nfeature.pages = lambda: {pages}"
    bot.write_plugins({**TEA, "tea/__init__.py": INIT + more})
    assert main(["check", "--conf", str(bot.conf)])
    assert cause in capsys.readouterr().err
