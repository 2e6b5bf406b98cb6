import json
import re

import pytest

from mediabot import built_in
from mediabot.features.council.words import language_of
from mediabot.i18n import english_name
from mediabot.plugin import Level
from mediabot.testing.harness import PASSWORD
from tests.support.partyline import FakeOperator
from tests.support.site import console_of

COMMANDS = [command for feature in built_in.features() for command in feature.commands]
ENGLISH, FRENCH, SPANISH = "There is nothing more.", "Il n'y a pas de suite.", "No hay nada más."
TEA = """
from mediabot.plugin import Chanset, Feature, Plural, Refusal, Text, Word

feature = Feature("tea", "hot drinks", chansets=[Chanset("Tea", "Serve {tea}.")])

@feature.command("plain", "Speak {English}.")
def plain(call):
    raise Refusal(f"No {{tea}} for {call.nick}.")

@feature.command("pair", Text("Speak two.", "Parler deux."), args=[Word("word")])
def pair(call, word):
    call.reply(Text(f"Tea {word}", f"Thé {word}"))

@feature.command("cups", Text("Saved."))
def cups(call):
    call.reply(Plural("{count} cup", "{count} cups", count=2))
"""


@pytest.fixture
def bot(make_bot):
    bot = make_bot("[main]\nPARTYLINE_PORT=23456\n[web]\nCONSOLE=1")
    bot.login("ann", Level.OWNER)
    bot.login("ben")
    return bot


def test_a_manager_sets_the_channels_language_for_good(bot):
    assert bot.tell("ben", "!chanlang es")[0].startswith("That needs")
    assert bot.tell("ann", "!chanlang ES") == ["El idioma de #lab es es (español)."]
    bot.restart()
    bot.login("ann", Level.OWNER)
    assert bot.tell("ann", "!more") == [SPANISH]
    assert bot.whisper("olga", "more") == [ENGLISH]
    assert bot.whisper("ann", "chanlang #lab default") == ["The language of #lab is en (English)."]


def test_the_french_flag_and_the_channels_language_agree(make_bot):
    bot = make_bot("[main]\nLANG=es")
    bot.login("ann", Level.OWNER)
    for order, language, has_flag in [
        ("chanset +LangFR", "fr", True),
        ("chanlang english", "en", False),
        ("chanlang Francais", "fr", True),
        ("chanset -LangFR", "es", False),
    ]:
        bot.tell("ann", f"!{order}")
        assert (bot.room().language, bot.room().flags["LangFR"]) == (language, has_flag)


def test_a_persons_language_rules_what_they_alone_read(bot):
    bot.chanset("+LangFR")
    assert bot.tell("ben", "!language español") == [
        "Tus respuestas privadas están en es (español)."
    ]
    assert bot.tell("ben", "!more") == bot.whisper("ben", "more") == [SPANISH]
    assert bot.tell("ben", "!uptime")[0].startswith("En marche")
    assert bot.whisper("ben", "uptime")[0].startswith("En marcha")
    assert bot.tell("ann", "!more") == [FRENCH]
    bot.advance(60)
    bot.tell("ben", "!language default")
    assert bot.tell("ben", "!more") == [FRENCH]


def test_a_choice_needs_a_login_and_a_language_that_exists(bot):
    bot.join("eve")
    assert bot.tell("eve", "!language es")[0].startswith("Log in first")
    [refusal] = bot.tell("ben", "!language {word}")
    assert refusal.startswith("I do not speak {word}. Choose from: en (English), ")
    assert "fr (français)" in bot.tell("ben", "!language")[0]
    assert bot.query("SELECT * FROM account_language") == []


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)
def test_no_command_mixes_up_the_two_languages(make_bot, command):
    """A Spanish reader in an English channel gets each half as if all were in that language."""

    def answers(own, local):
        bot = make_bot(f"[main]\nLANG={local}")
        bot.login("ben")
        bot.login("ann", Level.OWNER)
        bot.whisper("ann", f"language {own}")
        bot.chanset(*[f"+{command.chanset.name}"] if command.chanset else [])
        bot.take()
        bot.type("ann", f"!{command.example}")
        bot.advance(50)
        sent = bot.take()
        return [
            [re.sub(r"[0-9a-f]{16,}|[0-9.]+", "", line) for line in sent if line.startswith(start)]
            for start in ("PRIVMSG #lab", "NOTICE ann")
        ]

    public, private = answers("es", "en")
    assert public == answers("en", "en")[0]
    if command.name not in {"chanlang", "logout"}:  # These change whose language it is.
        assert private == answers("es", "es")[1]


def test_a_private_reminder_is_in_its_readers_language(bot):
    bot.whisper("ben", "language es")
    bot.whisper("ben", "remind me in 5m té")
    bot.advance(301)
    assert bot.said("ben") == ["ben: recordatorio 1: té"]


def test_the_partyline_and_the_console_follow_the_account(bot):
    bot.whisper("ann", "language es")
    operator = FakeOperator(bot)
    assert "bienvenida" in operator.type("ann", PASSWORD)
    assert SPANISH in operator.type(".more")
    with console_of(bot) as web:
        assert '<html lang="en">' in web.get("/console/login").text
        web.log_in("ann")
        assert "Repetir un texto." in web.get("/console/commands?q=repetir").text
        missing = web.get("/console/nowhere").text
        assert '<html lang="es">' in missing
        assert "Esa página no existe." in missing


@pytest.mark.parametrize(("who", "order"), [("ben", "forgetme confirm"), ("ann", "deluser ben")])
def test_a_persons_choice_is_erased_with_their_data(bot, who, order):
    bot.whisper("ann", "language fr")
    bot.whisper("ben", "language es")
    bot.whisper(who, order)
    bot.advance(60)
    assert bot.query("SELECT language FROM account_language") == [("fr",)]
    assert bot.whisper("ben", "more") == [ENGLISH]


def test_help_is_searched_in_any_language(bot):
    for words in ("repeat some", "repeter un texte", "repetir un texto"):
        assert "Repeat some text." in bot.tell("ann", f"!help search {words}")[0]


def test_a_question_in_another_language_is_not_taken_for_french():
    assert english_name(language_of("¿cuál es la capital de Francia?", "es")) == "Spanish"
    assert language_of("what is the capital of France?", "es") == "en"


def test_a_plugin_has_plain_strings_pairs_or_catalogues(make_bot):
    bot = make_bot("[plugins]\nAUTOLOAD=1\nENABLED=tea greeter", start=False)
    (folder := bot.conf.parent / "plugins/tea/translations").mkdir(parents=True)
    (bot.conf.parent / "plugins/tea.py").write_text(TEA)
    bot.start().login("ann", Level.OWNER)
    bot.chanset("+LangFR")
    assert bot.tell("ann", "!plain") == ["No {tea} for ann."]
    assert bot.tell("ann", "!help plain") == ["!plain - Speak {English}."]
    assert bot.tell("ann", "!pair {0}{x") == ["Thé {0}{x"]
    bot.advance(60)
    bot.tell("ann", "!chanlang es")
    assert bot.tell("ann", "!pair {}") + bot.tell("ann", "!cups") == ["Tea {}", "2 cups"]
    assert bot.tell("ann", "!wave") == ["¡Hola, ann! o/"]
    bot.advance(60)
    cups = {"one": "{count} taza", "other": "{count} tazas"}
    (folder / "es.json").write_text(json.dumps({"{count} cups": cups, "Saved.": "Salvado."}))
    bot.whisper("ann", "plugins reload tea")
    assert bot.tell("ann", "!cups") + bot.tell("ann", "!help cups") == [
        "2 tazas",
        "!cups - Guardado.",
    ]
