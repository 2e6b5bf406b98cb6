from mediabot.features.privacy.eraser import CLEANING_PAUSE_SECONDS
from mediabot.store.accounts import Level
from mediabot.text import DAY_SECONDS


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


def test_expired_words_leave_the_index_within_a_week(make_bot):
    bot = make_bot("[main]\nLOG_DAYS=2")
    bot.tell("ann", "hello qwyjibo")
    bot.tell("ann", "!last ann")
    bot.advance(60)
    assert is_indexed(bot, "log_index", "wyjibo")
    for day in range(10):
        bot.jump(DAY_SECONDS)
        bot.advance(70)
        bot.tell("ann", f"day {day}")
    assert bot.query("SELECT count(*) FROM log WHERE text LIKE 'day%'") != [(0,)]
    assert not is_indexed(bot, "log_index", "wyjibo")
