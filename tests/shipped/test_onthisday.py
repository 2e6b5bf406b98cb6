from datetime import datetime

import pytest

from mediabot.plugin import LineKind, log_queries
from tests.support.outside import ROOT

HOUR = 3600
LONG = "a line that is long enough to be quoted"
PAST = [
    ("2024-01-01 10:00", "old", "hello"),
    ("2024-02-29 10:00", "old", "leap"),
    ("2025-12-31 23:30", "late", "not yet"),
    ("2026-01-01 00:00", "Wren", LONG),
    ("2026-01-01 09:00", "Wren", f"!echo {LONG}, were it no command"),
    ("2026-01-01 10:00", "ChanBot", f"{LONG}, were it no bot's"),
    ("2026-01-01 23:59", "pip", "bye"),
    ("2026-01-02 00:00", "early", "too late"),
]
FOUND = [
    "On this day (01-01): 4 lines in 2 earlier years.",
    f"From 2026: <Wren> {LONG}",
    "2026: 3 lines from 2 speakers, most by Wren.",
    "2024: 1 line from 1 speaker, most by old.",
]


@pytest.fixture
def with_past(make_bot):
    """The clock starts on Friday 1 January 2027, at midnight in UTC."""

    def make(settings="", past=PAST):
        bot = make_bot(
            f"[main]\nLOG_DAYS=0\nBOT_NICKS=chanbot\n{settings}", plugin=ROOT / "plugins/onthisday"
        )
        rows = []
        for when, nick, text in past:
            at = int(datetime.fromisoformat(f"{when}Z").timestamp())
            rows.append((bot.room().id, at, LineKind.MESSAGE, nick.lower(), nick, "", 0, text))
        ids = [id_ for (id_,) in bot.query("SELECT id FROM log")]
        bot.finish(bot.bot.db.write(log_queries.erase, ids))
        bot.finish(bot.bot.db.write(log_queries.append, rows, rows))
        return bot

    return make


def test_earlier_years_are_told_in_private(with_past):
    bot = with_past()
    answer = " ".join(bot.tell("ann", "!otd"))
    assert all(part in answer for part in FOUND)
    assert bot.tell("ann", "!otd")[0].startswith("Try again in")
    bot.type("ben", "!onthisday 2-29")
    assert "2024: 1 line" in bot.said("ben")[0]
    assert bot.tell("olga", "!otd", "#other") == ["I have nothing from that day in earlier years."]
    assert bot.tell("olga", "!otd 25-12", "#other")[0].startswith("Usage")
    assert "not a channel of mine that you are in" in bot.tell("olga", "!otd #lab", "#other")[0]


def test_a_day_is_that_of_the_channels_zone(with_past):
    answer = " ".join(with_past("TIME_ZONE=Europe/Paris").tell("ann", "!otd"))
    assert "2026: 3 lines from 2 speakers" in answer
    bot = with_past("TIME_ZONE=America/New_York")
    assert "(12-31): 2 lines in 1 earlier year" in bot.tell("ann", "!otd")[0]


def test_a_short_log_is_named_as_the_cause(make_bot):
    bot = make_bot(plugin=ROOT / "plugins/onthisday")
    assert bot.tell("ann", "!otd") == ["I have nothing from that day: the log is kept for 90 days."]


def test_the_digest_is_posted_once_and_is_not_logged(with_past):
    bot = with_past()
    bot.chanset("+OnThisDayDigest")
    bot.jump(11.9 * HOUR)
    assert bot.said() == []
    bot.advance(HOUR / 5)
    assert bot.said("#lab") == [" | ".join(FOUND)]
    bot.restart().advance(600)
    assert bot.said() == []
    assert bot.query("SELECT * FROM log WHERE text LIKE 'On this day%'") == []


def test_reports_count_people_and_come_after_a_short_absence(with_past):
    bot = with_past("[plugins.onthisday]\nREPORT_HOUR=8\nREPORT_DAY=Saturday")
    bot.chanset("+DailyReport", "+WeeklyReport")
    bot.chanset("+DailyReport", channel="#other")
    bot.type("ann", "before the last day")
    bot.jump(20 * HOUR)
    for nick, text in (("ben", "!echo hi"), ("ben", "two"), ("ann", "one"), ("ChanBot", "beep")):
        bot.type(nick, text)
    bot.restart(13 * HOUR).advance(300)
    assert bot.said() == [
        "Daily report: 3 lines from 2 speakers. Busiest: ben (2), ann (1)",
        "Weekly report: 4 lines from 2 speakers. Busiest: ann (2), ben (2)",
    ]
    bot.jump(24 * HOUR)
    assert bot.said() == []


def test_a_closed_channels_past_needs_a_level_or_open_history(with_past):
    bot = with_past()
    bot.chanset("+OnThisDayDigest")
    bot.hear(":irc.test MODE #lab +s")
    assert bot.tell("ben", "!otd")[0].startswith("This channel is not public")
    bot.login("ann", channel_level=1)
    assert FOUND[0] in bot.tell("ann", "!otd")[0]
    bot.jump(12 * HOUR)
    assert bot.said("#lab") == []
    bot.chanset("+OpenHistory")
    bot.advance(61)
    assert bot.said("#lab") == [" | ".join(FOUND)]


def test_nothing_is_posted_before_the_channels_modes_are_known(with_past):
    bot = with_past()
    bot.chanset("+OnThisDayDigest")
    bot.server.unanswered.add("MODE")
    bot.restart(12 * HOUR).advance(65)
    assert bot.said() == []
    bot.hear(":irc.test 324 mediabot #lab +nt")
    bot.advance(61)
    assert bot.said("#lab") == [" | ".join(FOUND)]


def test_a_channel_without_a_log_is_told_nothing_of_its_old_one(with_past):
    bot = with_past()
    bot.chanset("+OnThisDayDigest", "-Log")
    assert bot.tell("ann", "!otd") == ["This channel keeps no log."]
    bot.jump(12 * HOUR)
    assert bot.said() == []
