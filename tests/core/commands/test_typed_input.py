"""Commands as people really type them: by nick, in colour, in French, or through a bridge."""

import pytest

from mediabot.core.events import Said
from mediabot.core.feature import Feature
from mediabot.store.accounts import Level


@pytest.fixture
def questions(bot):
    heard, feature = [], Feature("ears", "ears")
    feature.on(Said)(lambda _, said: heard.append(said.addressed) if said.addressed else None)
    bot.bot.install(feature)
    return heard


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("mediabot: seen ben", "!seen ben"),
        ("MediaBot, help seen", "!help seen"),
        ("@mediabot seen ben?", "!seen ben"),
        ("mediabot:calc 6 * 7", "!calc 6 * 7"),
        ("mediabot: help?", "!help"),
        ("mediabot: commandes", "!commands"),
        ("mediabot version", "!version"),
        ("mediabot: echo hi!", "!echo hi!"),
        ("mediabot: kick ben", "!kick ben"),
        ("\x02mediabot\x02: version", "!version"),
        ("\x0304!calc 6*7", "!calc 6*7"),
        ("\x0304,01\x02!calc\x02 6*7\x0f", "!calc 6*7"),
        ("!\x02calc\x02 6*7", "!calc 6*7"),
        ("!vu ben", "!seen ben"),
        ("!Calcule 6*7", "!calc 6*7"),
        ("!heure", "!date"),
        ("!time", "!date"),
        ("!rappel list", "!remind list"),
    ],
)
def test_each_form_gets_the_commands_own_answer(bot, questions, typed, meant):
    assert bot.tell("ann", typed) == bot.tell("ann", meant) != []
    assert questions == []


@pytest.mark.parametrize("words", ["remind me in 5 minutes to stretch", "8ball will it rain?"])
def test_a_commands_own_little_words_make_no_sentence(bot, questions, words):
    assert (len(bot.tell("ann", f"mediabot: {words}")), questions) == (1, [])


@pytest.mark.parametrize(
    "words",
    [
        *("seen any good films?", "seen it", "tell me about owls", "help me with Python", "die"),
        *("date of the French revolution", "last night was fun", "choose a number", "top secret"),
        *("say something funny", "learn python or go first?", "version d'Apache", "add 2 and 2"),
        *("login problems again", "time in Paris", "roll out the barrel", "dis-moi bonjour"),
    ],
)
def test_a_sentence_that_begins_like_a_command_is_a_question(bot, questions, words):
    bot.login("boss", Level.OWNER)
    assert bot.tell("boss" if words == "die" else "ann", f"mediabot: {words}") == []
    assert questions == [words]


@pytest.mark.parametrize(
    "line", ["mediabot help is useless", "mediabot echo works", "mediabots: version"]
)
def test_talk_about_the_bot_is_left_alone(bot, questions, line):
    assert (bot.tell("ann", line), questions) == ([], [])


def test_every_unknown_command_in_private_is_answered(bot):
    assert [len(bot.whisper("ann", word)) for word in ("hello", "anybody", "there")] == [1, 1, 1]


def test_a_refusal_says_what_would_help(bot):
    assert bot.tell("ann", "!kick ben") == [
        "That needs Administrator, or level 50 on the channel. Log in first if you have it: "
        "/msg mediabot login <user> <password>"
    ]
    assert bot.tell("ann", "!yt owls")[0].endswith("A manager can say: !chanset +Youtube")


@pytest.fixture
def bridged(make_bot):
    bot = make_bot("[main]\nBRIDGE_NICKS=Relay")
    bot.login("relay", Level.OWNER)
    return bot


@pytest.mark.parametrize(
    "start", ["<zed> !", "[zed] !", "[discord] <\x0303z\u200bed\x0f> !", "<zed> mediabot: "]
)
def test_a_bridged_command_is_answered(bridged, start):
    assert bridged.tell("relay", f"{start}echo hi") == ["hi"]
    assert bridged.tell("ben", f"{start}echo hi") == []


@pytest.mark.invariant
def test_a_bridge_lends_nobody_its_rights_or_a_nicks_messages(bridged):
    bridged.tell("ann", "!remind me in 2h feed the owl")
    for line in ("<relay> !users", "<zed> !kick ben", "<ann> !remind list", "<ann> !whoami"):
        bridged.take()
        bridged.type("relay", line)
        (answer,) = bridged.take()
        assert answer.startswith("PRIVMSG #lab :")
        assert "Owner" not in answer
        assert "owl" not in answer
    assert bridged.tell("relay", "!users") == bridged.whisper("relay", "users") == []


def test_a_bridged_password_is_not_logged(bridged):
    bridged.type("relay", "<zed> !login zed hunter2hunter2")
    assert bridged.query("SELECT text FROM log WHERE text LIKE '%hunter2%'") == []
