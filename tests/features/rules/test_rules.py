"""A channel's owner, with no rank in the bot, fits its commands to that one channel."""

import pytest

from mediabot.core.commands.rules import with_level
from mediabot.store import rules
from mediabot.store.accounts import Level


@pytest.fixture
def lab(bot):
    bot.login("ann", channel_level=450)
    bot.join("ben", "#other")
    return bot


def test_a_command_is_off_in_one_channel_until_it_is_enabled(lab):
    assert lab.tell("ann", "!disable !echo") == ["Switched off in #lab: echo."]
    lab.restart().login("ann")
    assert lab.tell("ben", "!echo hi") == lab.tell("ben", "mediabot: echo hi") == []
    assert lab.tell("olga", "!echo hi", "#other") == ["hi"]
    assert lab.tell("ann", "!echo hi") == [
        "That is switched off there. A manager can say: !enable echo"
    ]
    assert "echo" not in " ".join(lab.tell("ben", "!commands"))
    assert lab.tell("ben", "!ecoh") == []
    lab.tell("ann", "!enable echo")
    assert (lab.tell("ben", "!echo hi"), lab.room().rules) == (["hi"], {})


def test_a_command_wins_over_its_topic_and_a_new_rule_over_those_it_covers(lab):
    lab.tell("ann", "!disable games")
    lab.tell("ann", "!enable calc")
    assert (lab.tell("ben", "!roll"), len(lab.tell("ben", "!calc 6*7"))) == ([], 1)
    assert lab.tell("ann", "!cmdlevel") == ["calc: the usual people | topic games: nobody"]
    lab.tell("ann", "!disable topic games")
    assert lab.tell("ben", "!calc 6*7") == []


def test_a_rule_covers_aliases_subcommands_and_private_use(lab):
    lab.chanset("+Factoids")
    lab.tell("ben", "!learn owl = a bird")
    lab.tell("ann", "!disable q")
    lab.tell("ann", "!disable whatis")
    assert lab.tell("ben", "!quote add hi") == lab.tell("ben", "!whatis owl") == []
    assert "switched off" in lab.whisper("ben", "whatis #lab owl")[0]


def test_a_level_is_raised_or_lowered(lab):
    lab.tell("ann", "!cmdlevel echo 10")
    assert "level 10 on the channel" in lab.tell("ben", "!echo hi")[0]
    lab.login("ben", channel_level=10)
    assert lab.tell("ben", "!echo hi") == ["hi"]
    lab.tell("ann", "!cmdlevel topic anyone")
    lab.join("cleo")
    lab.take()
    lab.type("cleo", "!topic Owls")
    assert lab.take() == ["TOPIC #lab Owls"]
    assert "Needs" not in lab.tell("cleo", "!help topic")[0]


@pytest.mark.invariant
@pytest.mark.parametrize(
    "line",
    [
        *(f"!disable {name}" for name in ("login", "forgetme", "enable", "die", "topic users")),
        *(f"!cmdlevel {name} anyone" for name in ("adduser", "add", "chanset", "rss add")),
        *("!cmdlevel rss probe anyone", "!cmdlevel purge 450", "!cmdlevel part 450"),
        *("!disable part", "!cmdlevel echo 500", "!disable #other echo", "!cmdlevel echo some"),
    ],
)
def test_no_rule_weakens_or_blocks_what_protects_others(lab, line):
    assert len(lab.tell("ann", line)) == 1
    assert lab.room().rules == lab.room("#other").rules == {}


@pytest.mark.invariant
def test_a_rule_for_a_topic_or_one_channel_opens_nothing_else(lab):
    lab.finish(
        lab.bot.directory.change(rules.set_rules, lab.room().id, {"topic:rss": -2, "kick": -2})
    )
    assert "That needs" in lab.tell("ben", "!rss add news https://news.example/feed")[0]
    assert "That needs" in lab.tell("ben", "!kick #other olga")[0]
    for command in lab.bot.commands:
        if not command.is_reserved and (command.needs.channel_level or 0) >= 400:
            opened = with_level(command.needs, rules.ANYONE)
            assert (opened is command.needs) != command.needs.may_be_lowered


def test_no_opened_command_trips_over_a_guest(bot):
    levels = {f"topic:{name}": rules.ANYONE for name in bot.bot.features}
    bot.finish(bot.bot.directory.change(rules.set_rules, bot.room().id, levels))
    for command in [each for each in bot.bot.commands if not each.is_reserved]:
        assert not any("bug" in text for text in bot.tell("ann", f"!{command.example}"))


def test_a_channel_has_its_own_prefix(lab):
    lab.tell("ann", "!chanprefix .")
    assert (lab.tell("ben", "!echo a"), lab.tell("ben", ".echo b")) == ([], ["b"])
    assert lab.tell("ben", "!echo c", "#other") == lab.tell("ben", "mediabot: !echo c") == ["c"]
    assert lab.tell("ben", ".echo")[0].startswith("Usage: .echo")
    assert "password" in lab.tell("ben", ".login ben hunter2hunter2")[0]
    assert "one punctuation mark" in lab.tell("ann", ".chanprefix ab")[0]
    lab.tell("ann", ".chanprefix default")
    assert lab.tell("ben", "!echo a") == ["a"]


def test_a_channel_has_its_own_time_zone(lab):
    assert lab.tell("ann", "!chanzone asia/tokyo") == ["The time zone of #lab is Asia/Tokyo."]
    assert "Asia/Tokyo" in lab.tell("ben", "!date")[0]
    assert "09:30 Asia/Tokyo" in lab.tell("ben", "!remind me at 09:30 tea")[0]
    assert "UTC" in lab.tell("ben", "!date", "#other")[0]
    assert "no zone called EST" in lab.tell("ann", "!chanzone EST")[0]


@pytest.mark.parametrize(
    ("typed", "zone"),
    [
        ("utc", "UTC"),
        ("Singapore", "Asia/Singapore"),
        ("Montréal", "America/Montreal"),
        ("port-au-prince", "America/Port-au-Prince"),
    ],
)
def test_a_channels_zone_is_found_as_date_finds_it(lab, typed, zone):
    assert lab.tell("ann", f"!chanzone {typed}") == [f"The time zone of #lab is {zone}."]


def test_a_custom_command_outlives_a_new_built_in_of_its_name(bot):
    bot.login("boss", Level.OWNER)
    bot.tell("boss", "!addcmd pong message General table tennis")
    bot.finish(bot.bot.db.write(lambda db: db.execute("UPDATE custom_command SET key = 'ping'")))
    bot.finish(bot.bot.db.write(lambda db: db.execute("UPDATE custom_command SET name = 'ping'")))
    assert bot.restart().tell("ben", "!ping") == ["table tennis"]
