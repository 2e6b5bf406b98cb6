"""Lines as people type them, which are near the usage line and not on it."""

import pytest

from mediabot.irc.isupport import ISupport
from mediabot.irc.modes import read_kept_modes
from mediabot.services.markup import feed
from mediabot.store.accounts import Level
from mediabot.testing.harness import PASSWORD


def waiting(bot):
    return bot.query("SELECT target_nick, text FROM reminder")


@pytest.mark.parametrize(
    ("line", "kept"),
    [
        ("!dis à ben que le repas est prêt", ("ben", "que le repas est prêt")),
        ("!dis à marc salut", ("marc", "salut")),
        ("!dile a ben hola", ("ben", "hola")),
        ("!tell to ben: hello", ("ben", "hello")),
        ("!rappelle à ben dans 5 min le thé", ("ben", "le thé")),
        ("!rappel à 18h30 le thé", ("ann", "le thé")),
        ("!rappel de sortir dans 5 min", ("ann", "de sortir")),
        ("!rappelle-moi demain à 9h le loyer", ("ann", "le loyer")),
        ("mediabot: rappelle-moi dans 2h le four", ("ann", "le four")),
        ("!remindme buy milk in 5m", ("ann", "buy milk")),
    ],
)
def test_a_message_goes_to_the_person_meant(bot, line, kept):
    bot.tell("ann", line)
    assert waiting(bot) == [kept]


@pytest.mark.parametrize("line", ["remind delete 1", "rappel annuler 1", "recuerda borrar 1"])
def test_other_words_for_cancel_are_not_nicks(bot, line):
    bot.tell("ann", "!remind me in 5m tea")
    assert "tea" in bot.tell("ann", "!rappel liste")[0]
    bot.tell("ann", f"!{line}")
    assert waiting(bot) == []


def test_a_quote_is_added_in_french(bot):
    bot.tell("ann", "!citation ajouter hou hou")
    assert bot.query("SELECT text FROM quote") == [("hou hou",)]


@pytest.mark.parametrize("line", ["!time in Tokyo", "!heure à Tokyo ?"])
def test_the_time_in_a_city(bot, line):
    assert "Asia/Tokyo" in bot.tell("ann", line)[0]


def test_a_channel_s_zone_is_named_by_its_city(bot):
    bot.login("ann", channel_level=450)
    assert bot.tell("ann", "!chanzone paris") == ["The time zone of #lab is Europe/Paris."]
    assert bot.tell("ann", "!chanzone Central")[0].startswith("I know no zone")


def test_a_question_mark_ends_a_poll_s_question(bot):
    bot.login("ann", channel_level=450)
    assert "Lunch? [1] pizza [2] soup" in bot.tell("ann", "!poll Lunch? pizza | soup")[0]


def test_in_private_people_are_answered_in_their_channels_language(bot):
    bot.chanset("+LangFR")
    assert bot.whisper("ben", "aide")[0].startswith("Que voulez-vous")
    assert bot.whisper("olga", "help")[0].startswith("What would")
    bot.join("ben", "#other")
    assert bot.whisper("ben", "help")[0].startswith("What would")


def test_a_name_logs_in_with_the_accent_that_it_once_had(bot):
    bot.login("Zoe")
    assert bot.whisper("ben", f"login Zoé {PASSWORD}") == ["You are logged in as Zoe (User)."]


@pytest.mark.parametrize("reason", ["100 lines of spam", "200 fois", "80 adverts!"])
def test_a_count_is_not_taken_for_a_ban_s_level(bot, reason):
    bot.login("ann", Level.OWNER)
    assert "or part of the reason" in bot.tell("ann", f"!kb ben 1h {reason}")[0]
    assert bot.tell("ann", "!bans") == ["No bans on #lab."]


@pytest.mark.parametrize(
    ("words", "level", "reason"),
    [("level=100 adverts", 100, "adverts"), ("100 spam", 100, "spam"), ('"100 lines"', 75, "100")],
)
def test_a_ban_s_level_can_be_given_or_left_out(bot, words, level, reason):
    bot.login("ann", Level.OWNER)
    (answer,) = bot.tell("ann", f"!ban ben 1h {words}")
    assert f"level {level}," in answer
    assert reason in answer.partition("by ann")[2]


@pytest.mark.parametrize(
    ("typed", "kept"), [("-k+l 50", "+l-k 50"), ("-ik +l 5", "-i+l-k 5"), ("-k", "-k")]
)
def test_removing_the_key_takes_no_other_mode_s_value(typed, kept):
    assert read_kept_modes(ISupport(), typed) == kept


@pytest.mark.parametrize("rule", ["disable seen", "cmdlevel seen 100"])
def test_a_channel_s_rule_holds_when_the_channel_is_named_last(bot, rule):
    bot.login("ann", channel_level=450)
    bot.tell("ann", f"!{rule}")
    (answer,) = bot.whisper("ben", "seen ann #lab")
    assert answer.startswith(("That is switched off", "That needs"))


@pytest.mark.parametrize("escape", ["\x1b", "&#27;", "&#x1B;"])
def test_a_terminal_s_colours_leave_nothing_in_a_title(escape):
    title = f"build {escape}[1;32mpassed{escape}[0m [2] times"
    body = f"<rss><channel><item><title>{title}</title></item></channel></rss>"
    (row,) = feed.read(body.encode(), "https://example.org/", "")[1]
    assert "build passed [2] times" in row


def test_a_key_after_addchan_is_neither_kept_nor_repeated(bot):
    bot.login("ann", Level.OWNER)
    (answer,) = bot.tell("ann", "!addchan #attic sesame")
    assert "chanset #channel key" in answer
    kept = bot.query("SELECT text FROM log UNION SELECT details FROM audit")
    assert ("!addchan #attic ***",) in kept
    assert "sesame" not in str([answer, kept])


def test_a_lockdown_s_length_can_be_two_words(bot):
    bot.login("ann", Level.OWNER)
    assert bot.tell("ann", "!lockdown 5 minutes") == ["#lab is locked for 5 min."]


def test_a_filter_acts_under_its_own_name(bot):
    bot.login("ann", Level.OWNER)
    bot.tell("ann", "!filter add casino ban")
    bot.advance(2)
    bot.tell("ben", "casino")
    bot.advance(3)
    assert "by +filters" in bot.tell("ann", "!bans")[0]
    assert "by +filters" in bot.tell("ann", "!alerts")[0]


@pytest.mark.parametrize("line", ["!help me", "!aide moi"])
def test_help_me_is_no_search(bot, line):
    assert bot.tell("ben", line) == bot.tell("ben", "!help")
