import pytest

from mediabot.features.privacy import indexes
from mediabot.features.privacy.eraser import CLEANING_PAUSE_SECONDS
from mediabot.runtime.errors import Unavailable
from mediabot.store.accounts import Level


def is_indexed(bot, index, ending):
    """An index stores a word as what it adds to the one before, so only its end is looked for."""
    blocks = bot.query(f"SELECT block FROM {index}_data")
    return any(ending.encode() in block for (block,) in blocks)


def test_a_deleted_quote_leaves_the_index(bot):
    bot.login("ann", Level.OWNER)
    for text in ("ѣѳѵ", "ѡѥѧ", "owls hoot"):
        bot.tell("ann", f"!q add {text}")
    assert is_indexed(bot, "quote_trigrams", "ѳѵ")
    bot.tell("ann", "!q del 1")
    bot.advance(1)
    assert not is_indexed(bot, "quote_trigrams", "ѳѵ")
    bot.tell("ann", "!q del 2")
    bot.advance(CLEANING_PAUSE_SECONDS + 1)
    assert not is_indexed(bot, "quote_trigrams", "ѥѧ")
    assert "owls hoot" in bot.tell("ann", "!q search hoot")[0]


def test_a_quote_deleted_just_before_a_stop_leaves_the_index_at_the_next_start(bot):
    bot.login("ann", Level.OWNER)
    for line in ("add ѣѳѵ", "add ѡѥѧ", "del 1", "del 2"):
        bot.tell("ann", f"!q {line}")
    assert is_indexed(bot, "quote_trigrams", "ѥѧ")
    bot.restart().advance(1)
    assert not is_indexed(bot, "quote_trigrams", "ѥѧ")
    assert bot.query("SELECT * FROM stale_index") == []


def test_a_merge_that_is_cut_short_is_done_again(bot, monkeypatch):
    def fail(*_):
        raise Unavailable("disk_full")

    bot.login("ann", Level.OWNER)
    bot.tell("ann", "!q add ѣѳѵ")
    with monkeypatch.context() as patch:
        patch.setattr(indexes, "begin_merge", fail)
        bot.tell("ann", "!q del 1")
        assert is_indexed(bot, "quote_trigrams", "ѳѵ")
    bot.restart().advance(1)
    assert not is_indexed(bot, "quote_trigrams", "ѳѵ")


@pytest.mark.parametrize("restarts", [False, True])
def test_expired_words_leave_the_index_a_day_later(make_bot, restarts):
    bot = make_bot("[main]\nLOG_DAYS=2")
    bot.tell("ann", "hello qwyjibo")
    for hour in range(1, 76):
        bot.jump(3600)
        if hour == 30:
            bot.tell("ann", "a later line")
        elif hour == 60:  # The line has expired, and the index waits for a whole day's lines.
            assert not bot.query("SELECT 1 FROM log WHERE text LIKE 'hello%'")
            assert is_indexed(bot, "log_index", "wyjibo")
            if restarts:
                bot.restart()
    assert not is_indexed(bot, "log_index", "wyjibo")
