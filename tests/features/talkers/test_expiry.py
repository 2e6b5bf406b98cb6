"""What Hailo has learned expires with the log."""

import pytest

from mediabot.store.accounts import Level
from mediabot.text import DAY_SECONDS
from tests.features.talkers.test_hailo import learned, teach

OLD, NEW = "the owl sleeps all day", "my cat hunts at night"


@pytest.fixture
def start(make_bot):
    def start(settings="", days=8):
        bot = make_bot(f"[main]\nLOG_DAYS={days}\n{settings}")
        bot.chanset("+Hailo")
        teach(bot, [OLD])
        return bot

    return start


def wait(bot, days):
    for _ in range(days):
        bot.jump(DAY_SECONDS)
        bot.advance(70)


@pytest.mark.invariant
def test_a_learned_line_expires_with_the_log_even_once_the_flag_is_off(start):
    bot = start()
    wait(bot, 5)
    teach(bot, [NEW])
    bot.chanset("-Hailo")
    assert learned(bot) == [OLD, NEW]
    wait(bot.restart(), 4)
    assert learned(bot) == [NEW]
    assert {word for (word,) in bot.query("SELECT word FROM hailo_word")} == set(NEW.split())


@pytest.mark.parametrize(("settings", "days"), [("[hailo]\nHAILO_EXPIRE_LINES=0", 8), ("", 0)])
def test_an_operator_can_keep_the_brain(start, settings, days):
    bot = start(settings, days)
    wait(bot, 10)
    assert learned(bot) == [OLD]


def test_an_earlier_releases_lines_stay_and_are_counted(start):
    bot = start()
    bot.finish(bot.bot.db.write(lambda db: db.execute("UPDATE hailo_line SET at = NULL").rowcount))
    teach(bot, [NEW])
    wait(bot, 10)
    assert learned(bot) == [OLD]
    bot.login("ann", Level.OWNER)
    assert "kept beyond LOG_DAYS: 1 line." in bot.tell("ann", "!hailo_status")[1]


def test_a_wrong_clock_neither_empties_the_brain_nor_keeps_a_line_for_good(start):
    bot = start()
    wait(bot, 1)
    bot.clock.epoch += 400 * DAY_SECONDS
    teach(bot, [NEW])
    bot.advance(3600)
    assert learned(bot) == [OLD, NEW]
    bot.clock.epoch -= 400 * DAY_SECONDS
    wait(bot, 11)
    assert learned(bot) == []
