"""What a newcomer meets."""

import pytest

from mediabot.store.accounts import Level
from mediabot.text import plain
from tests.support.asking import ask


def listed(lines):
    return plain(" ".join(lines)).split()


def test_every_topic_lists_its_commands_both_ways(bot):
    bot.login("ann", Level.OWNER)
    bot.chanset(*(f"+{name}" for name in bot.bot.chansets if name != "langfr"))
    topics = {command.feature for command in bot.bot.commands}
    for topic in topics:
        names = {each.name.split()[0] for each in bot.bot.commands if each.feature == topic}
        [line] = bot.tell("ann", f"!commands {topic}")
        assert set(line.rpartition(": ")[2].split()) == names
        assert names <= {word.lstrip("!") for word in listed(bot.tell("ann", f"!help {topic}"))}


def test_a_feature_with_no_commands_is_no_topic(bot):
    assert bot.tell("ann", "!commands upkeep") == ["I have no help on upkeep. Try !help"]
    assert bot.tell("ann", "!help modration") == [
        "I have no help on modration. Try !help moderation"
    ]


@pytest.mark.parametrize("asking", ["showcommands #lab", "help #lab"])
def test_a_named_channel_gives_what_ones_level_there_allows(bot, asking):
    bot.login("ben", channel_level=50)
    names = listed(bot.whisper("ben", asking))
    assert ("kick" in names, "ban" in names) == (True, False)
    assert "is not a channel of mine" in bot.whisper("ben", asking.replace("#lab", "#other"))[0]


def test_a_search_with_many_matches_takes_one_line(bot):
    [line] = bot.tell("ann", "!help search reminders")
    assert {"!remind", "list", "snooze"} <= set(line.split())


@pytest.mark.parametrize("flag", ["-MetaAI", "+MetaAI", "+Hailo"])
@pytest.mark.parametrize("word", ["help", "Aide ?"])
def test_asking_the_bot_for_help_needs_no_prefix_and_no_model(bot, flag, word):
    bot.chanset(flag)
    assert ask(bot, word) == bot.tell("ann", "!help")


def test_staff_are_told_once_why_a_question_gets_no_answer(bot):
    bot.login("ben", Level.OWNER)
    assert ask(bot, nick="ann") == []
    assert ask(bot, nick="ben")[0].endswith("!chanset +MetaAI")
    assert ask(bot, nick="ben") == []


def test_a_question_that_hailo_takes_gets_no_hint(bot):
    bot.login("ben", Level.OWNER)
    bot.chanset("+Hailo")
    assert ask(bot, nick="ben") == ["I am still learning how people talk here."]


@pytest.mark.parametrize("line", ["!remind me the tea", "!tell ann the tea"])
def test_a_reminder_for_oneself_asks_when(bot, line):
    assert bot.tell("ann", line)[0].startswith("Say when, too: in 30m")


def test_a_command_addressed_to_the_bot_is_run_and_goes_to_no_model(bot):
    bot.chanset("+MetaAI")
    assert ask(bot, "!echo hi") == ["hi"]
    assert "looked like a password" in ask(bot, "!login nobody hunter2")[0]
    assert not bot.query("SELECT 1 FROM log WHERE text LIKE '%hunter2%'")


def test_a_usage_line_comes_with_an_example(bot):
    assert bot.tell("ann", "!8ball") == [
        "Usage: !8ball <question> - Example: !8ball will it compile?"
    ]


def test_the_zones_are_not_all_listed_at_once(bot):
    [line] = bot.tell("ann", "!date list")
    assert {"Europe", "Pacific"} <= set(line.split())


def test_a_level_for_a_mere_nick_points_to_adduser(bot):
    bot.login("ann", Level.OWNER)
    assert bot.tell("ann", "!add ben 100")[0].endswith("ben. A Master makes one with !adduser")


@pytest.mark.parametrize("command", ["!chanset", "!hailo_status", "!hailo_chatter"])
def test_a_channels_flags_are_not_shown_to_the_channel(bot, command):
    bot.login("ann", Level.OWNER)
    bot.type("ann", command)
    assert [line.split()[:2] for line in bot.take()] == [["NOTICE", "ann"]]


@pytest.mark.parametrize(
    ("settings", "flags", "lack"),
    [
        ("", "+MetaAI", "an AI provider"),
        ("", "+Wit", "an AI provider"),
        ("[local]", "+Wit", "WIT_SEND_ARMED=1"),
        ("[local]", "+Spark", "SPARK_SEND_ARMED=1"),
        ("", "+HailoChatter", "+Hailo"),
        ("", "+Protect", "me to be an operator"),
        ("[local]\n[main]\nWIT_SEND_ARMED=1", "+MetaAI +Wit +HailoChatter +Hailo -Spark", ""),
    ],
)
def test_a_flag_that_can_do_nothing_yet_says_why(make_bot, settings, flags, lack):
    bot = make_bot(settings)
    bot.login("ann", Level.OWNER)
    bot.hear(":irc.test MODE #lab -o mediabot")
    [answer] = bot.tell("ann", f"!chanset {flags}")
    assert answer.startswith(f"#lab is now {flags}.")
    assert f"{flags} also needs {lack}" in answer if lack else "needs" not in answer


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("search flood", "+Protect"),
        ("spam", "+Protect"),
        ("alarm", "!remind"),
        ("how do I leave a message", "!tell"),
        ("dés", "!roll"),
        ("mute", "Not for you here: quiet"),
    ],
)
def test_an_everyday_word_finds_what_does_it(bot, words, found):
    assert found in " ".join(bot.tell("ann", f"!help {words}"))


def test_help_offers_only_what_works_for_the_caller_here(bot):
    bot.login("boss", Level.OWNER)
    bot.chanset("-Factoids")
    bot.tell("boss", "!addcmd tea message General Tea time")
    (guests,), (staffs,) = bot.tell("ann", "!help"), bot.tell("boss", "!help")
    assert "leave a message: !tell" in guests
    assert ("!kickban" in guests, "!kickban" in staffs, "!whatis" in staffs) == (False, True, False)
    listed = " ".join(bot.tell("ann", "!commands")).split()
    assert ("tea" in listed, "learn" in listed, "kick" in listed) == (True, False, False)
