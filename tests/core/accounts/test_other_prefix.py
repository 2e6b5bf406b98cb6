import pytest

from mediabot.store.accounts import Level


@pytest.mark.parametrize(
    ("line", "is_logged"),
    [
        ("!link correct-horse", False),
        ("!login nobody correct-horse", False),
        ("!pass correct-horse battery-staple", False),
        ("!link https://example.org/for-another-bot", True),
    ],
)
def test_a_password_after_the_usual_prefix_is_dropped_where_another_is_set(bot, line, is_logged):
    bot.login("ann", Level.OWNER)
    bot.type("ann", "!chanprefix #lab .")
    bot.type("ben", line)
    assert bool(bot.query("SELECT 1 FROM log WHERE text = ?", line)) == is_logged
