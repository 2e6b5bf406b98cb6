import pytest


@pytest.fixture
def bot(make_bot):
    bot = make_bot()
    bot.chanset("+Corrections")
    bot.type("ann", "teh cat and teh dog (a.b)")
    bot.type("ben", "Teh and/or teh owl")
    return bot


@pytest.mark.parametrize(
    ("line", "answers"),
    [
        ("s/teh/the/", ["ann meant: the cat and teh dog (a.b)"]),
        ("s/teh/the/g", ["ann meant: the cat and the dog (a.b)"]),
        (r"s/(a.b)/\1&", [r"ann meant: teh cat and teh dog \1&"]),
        ("s/ and teh dog//", ["ann meant: teh cat (a.b)"]),
        ("ben: s/teh/the/i", ["ann thinks ben meant: the and/or teh owl"]),
        (r"s/and\/or/or/", ["ann thinks ben meant: Teh or teh owl"]),
        ("s/c.t/x/", []),
        ("s/cat/x/y/z", []),
        ("ben: s/cat/x/", []),
        ("cats/cat/x/", []),
    ],
)
def test_a_correction_is_literal(bot, line, answers):
    assert bot.tell("ann", line) == answers


def test_only_a_recent_line_of_a_channel_that_asked_for_it(bot):
    bot.type("olga", "teh", "#other")
    assert bot.tell("olga", "s/teh/the/", "#other") == []
    bot.jump(3700)
    assert bot.tell("ann", "s/teh/the/") == []
