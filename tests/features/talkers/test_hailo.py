import itertools
from random import Random

import pytest

from mediabot.features.talkers import admin, learning
from mediabot.store.accounts import Level
from tests.support.chat import OWL_TALK, chat

EXCUSE = "I am still learning how people talk here."
UNLIMITED = "[hailo]\nHAILO_REPLY_INTERVAL_SECONDS=0\nHAILO_FLOOD_MAX_REPLIES=0\n"


@pytest.fixture
def bot(make_bot):
    bot = make_bot("[main]\nBOT_NICKS=robo")
    bot.chanset("+Hailo")
    bot.login("boss", Level.MASTER)
    return bot


def teach(bot, lines=OWL_TALK, nick="ann", to="#lab"):
    for line in lines:
        bot.type(nick, line, to)
    bot.advance(learning.BATCH_SECONDS)
    return bot.said()


def learned(bot):
    bot.advance(learning.BATCH_SECONDS)
    return [text for (text,) in bot.query("SELECT text FROM hailo_line ORDER BY number")]


@pytest.mark.invariant
def test_off_by_default(make_bot):
    bot = make_bot()
    assert teach(bot, [*OWL_TALK, "mediabot: tell me about the owl"]) == []
    assert learned(bot) == []


@pytest.mark.parametrize(
    "line",
    ["mediabot: cat?", "MediaBot, cat", "a cat, mediabot!", "\x01ACTION gives mediabot a cat\x01"],
)
def test_it_answers_when_named(bot, line):
    assert teach(bot) == []
    (reply,) = bot.tell("ben", line)
    assert "cat" in reply
    assert reply not in OWL_TALK


@pytest.mark.parametrize(
    ("nick", "line"),
    [("ben", "mediabots are cats"), ("robo", "mediabot: cat"), ("ben", ".seen mediabot")],
)
def test_it_does_not_answer_otherwise(bot, nick, line):
    teach(bot)
    assert bot.tell(nick, line) == []


def test_it_answers_from_lines_that_are_not_saved_yet(bot):
    for line in OWL_TALK:
        bot.type("ann", line)
    (reply,) = bot.tell("ben", "mediabot: what about the cat")
    assert reply.startswith("my cat")
    assert learned(bot)[-1] == "what about the cat"


def test_an_empty_brain_says_so_once_and_does_not_parrot(bot):
    assert bot.tell("ben", "mediabot: repeat this after me") == [EXCUSE]
    bot.advance(10)
    assert bot.tell("ben", "mediabot: repeat this after me") == []


@pytest.mark.parametrize(
    ("nick", "line"),
    [
        ("ann", "!echo one two three"),
        ("ann", ".weather in Paris today"),
        ("ann", "\x02!op\x02 me right now"),
        ("ann", "ben: !kick him right now"),
        ("ann", "mediabot: /forget all of it"),
        ("ann", "look at https://example.org right now"),
        ("ann", "look at WWW.example.test right now"),
        ("ann", "look at example.be/page right now"),
        ("ann", "write to ann@example.test right now"),
        ("ann", "msg nickserv identify hunter2"),
        ("ann", "too short"),
        ("ann", "word " * 21),
        ("ann", "\x01ACTION waves at all of you\x01"),
        ("robo", "a line from a bot"),
    ],
)
def test_what_it_never_learns(bot, nick, line):
    bot.type(nick, line)
    assert learned(bot) == []


def test_it_learns_neither_formatting_nor_whom_a_line_was_for(bot):
    teach(bot, ["ben: \x02bold\x02  and \x0304red\x03 words", "well, good day mediabot dear"])
    assert learned(bot) == ["bold and red words", "well, good day dear"]


@pytest.mark.invariant
def test_a_brain_speaks_in_its_own_channel_only(bot):
    teach(bot)
    bot.chanset("+Hailo", channel="#other")
    assert bot.tell("olga", "mediabot: owl barn kitchen", "#other") == [EXCUSE]
    assert not set(" ".join(bot.whisper("ann", "mediabot: owl")).split()) & {"owl", "sleeps"}


def test_its_answers_are_limited(bot):
    teach(bot)
    answered = []
    for second in range(31):
        answered += [second] * len(bot.tell("ben", "mediabot: cat"))
        bot.advance(1.001)
    assert answered == [0, 5, 10, 15, 30]


@pytest.mark.parametrize(
    ("flags", "percent", "seconds", "least", "most"),
    [
        (["+HailoChatter"], 100, 7, 300, 300),
        (["+HailoChatter"], 30, 7, 65, 115),
        (["+HailoChatter"], 0, 7, 0, 0),
        (["+HailoChatter"], 100, 1, 50, 100),
        ([], 100, 7, 0, 0),
        (["+HailoChatter", "-Hailo"], 100, 7, 0, 0),
    ],
)
def test_chatter_follows_its_ratio_and_is_damped(bot, flags, percent, seconds, least, most):
    bot.reload(UNLIMITED)
    teach(bot)
    bot.chanset(*flags)
    bot.tell("boss", f"!hailo_chatter {percent}")
    bot.advance(60)
    replies = 0
    for _ in range(300):
        replies += len(bot.tell("ben", "cat"))
        bot.advance(seconds)
    assert least <= replies <= most


def test_chatter_stays_out_of_a_flood(bot):
    teach(bot)
    bot.chanset("+HailoChatter")
    bot.tell("boss", "!hailo_chatter 100")
    teach(bot, ["spam"] * 20)
    bot.advance(100)
    assert bot.tell("ben", "cat") == []
    bot.advance(80)
    assert bot.tell("ben", "cat")


def test_an_ignored_nick_is_neither_learned_nor_answered(bot):
    teach(bot)
    assert bot.tell("boss", "!hailo_ignore BEN") == ["Hailo now ignores BEN."]
    bot.restart()
    assert bot.tell("ben", "mediabot: where is the cat") == []
    assert learned(bot) == OWL_TALK
    bot.login("boss")
    assert bot.tell("boss", "!hailo_ignore") == ["Hailo ignores: ben"]
    assert bot.tell("boss", "!hailo_unignore ben") == ["Hailo hears ben again."]
    assert bot.tell("boss", "!hailo_unignore ben") == ["Hailo was not ignoring ben."]
    assert bot.tell("ben", "mediabot: cat")


def test_the_ignore_list_refuses_masks_and_is_bounded(bot, monkeypatch):
    monkeypatch.setattr(admin, "IGNORED_MAX", 1)
    bot.reload("[hailo]\nHAILO_IGNORE_NICKS=Ann")
    teach(bot)
    assert learned(bot) == []
    assert "HAILO_IGNORE_NICKS" in bot.tell("boss", "!hailo_unignore ann")[0]
    assert bot.tell("boss", "!hailo_ignore *!*@host") == ["*!*@host is not a nick."]
    bot.tell("boss", "!hailo_ignore ben")
    assert "limit" in bot.tell("boss", "!hailo_ignore olga")[0]


def test_status_chatter_and_reset(bot):
    teach(bot)
    assert bot.tell("boss", "!hailo_chatter 7") == [
        "Chatter: 7% of lines, but off without +HailoChatter."
    ]
    bot.chanset("+HailoChatter")
    assert bot.tell("boss", "!hailo_status") == [
        "#lab (+Hailo): 5 lines of at most 100000, 28 different words. Chatter: 7% of lines."
    ]
    assert bot.tell("boss", "!hailo_reset #lab") == ["Hailo has forgotten all of #lab: 5 lines."]
    assert bot.query("SELECT * FROM hailo_word") == learned(bot) == []


@pytest.mark.parametrize(
    "command", ["status", "chatter 100", "ignore ann", "unignore ann", "reset #lab"]
)
def test_its_commands_need_rights(bot, command):
    bot.login("ben")
    assert bot.tell("ben", f"!hailo_{command}")[0].startswith("That needs")


def test_the_brain_and_the_backlog_are_bounded(bot, monkeypatch, caplog):
    monkeypatch.setattr(learning, "PENDING_MAX", 200)
    bot.reload("[hailo]\nHAILO_MAX_LINES=100")
    lines = list(itertools.islice(chat(Random(1), 500), 400))
    bot.hear(*(f":ann!ann@ann.example PRIVMSG #lab :{line}" for line in lines))
    assert learned(bot) == lines[200:300]  # One batch was being written, and 200 waited.
    assert caplog.text.count("faster than Hailo can learn") == 1


def test_it_learns_only_so_many_lines_a_minute_and_still_answers(bot):
    bot.reload("[hailo]\nHAILO_LINES_PER_MINUTE=25")
    lines = list(itertools.islice(chat(Random(1), 500), 41))
    teach(bot, lines[:40])
    assert bot.tell("ann", "hello Mediabot")
    bot.advance(60)
    teach(bot, lines[40:])
    assert learned(bot) == [*lines[:25], lines[40]]


def test_lines_heard_just_before_a_stop_are_kept(bot):
    bot.type("ann", OWL_TALK[0])
    assert learned(bot.restart()) == OWL_TALK[:1]


def test_it_answers_the_very_first_line_after_a_start(bot):
    teach(bot)
    assert "cat" in bot.restart().tell("ben", "mediabot: cat")[0]


def test_purge_erases_the_brain_and_lines_on_their_way(bot):
    bot.tell("boss", "!addchan #attic")
    bot.chanset("+Hailo", channel="#attic")
    teach(bot, to="#attic")
    bot.type("ann", "one more line for the attic", "#attic")
    bot.type("ann", "and one for the lab")
    bot.tell("boss", "!purge #attic confirm")
    assert learned(bot) == ["and one for the lab"]
    assert bot.query("SELECT count(*) FROM hailo_word") == [(5,)]


def test_forgetme_reaches_proven_lines_and_an_administrator_the_others(bot):
    teach(bot, ["said before any login"])
    bot.login("ann")
    teach(bot)
    bot.type("ann", "not yet in the database")
    bot.type("ben", "this is from ben")
    bot.whisper("ann", "forgetme confirm")
    assert learned(bot) == ["said before any login", "this is from ben"]
    on_disk = b"".join(path.read_bytes() for path in (bot.conf.parent / "data").iterdir())
    assert b"kettle" not in on_disk
    bot.chanset("-Hailo")
    bot.restart().login("boss")
    bot.whisper("boss", "forgetme nick Ann confirm")
    assert learned(bot) == ["this is from ben"]


def test_in_a_flood_it_learns_up_to_its_limit_and_still_answers_to_its_name(bot):
    bot.reload("[hailo]\nHAILO_LINES_PER_MINUTE=30")
    lines = list(itertools.islice(chat(Random(1), 500), 50))
    teach(bot, lines)
    assert learned(bot) == lines[:30]
    bot.type("ann", "the flood goes on")
    assert bot.tell("ben", "what do you say, MediaBot?")
