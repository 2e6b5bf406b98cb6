import pytest


@pytest.mark.parametrize(
    ("lesson", "keyword", "value"),
    [
        (".net = x", ".net", "x"),
        ("हिन्दी = x", "हिन्दी", "x"),
        ("🦉=owl", "🦉", "owl"),
        ("/etc/hosts = a file", "/etc/hosts", "a file"),
        ("x is y", "x", "y"),
        ("house rules are few", "house rules", "few"),
        ("le café est prêt", "le café", "prêt"),
        ("what is love = a song", "what is love", "a song"),
        ("docs is https://x.test/?a=b", "docs", "https://x.test/?a=b"),
        ("a=b is c", "a", "b is c"),
    ],
)
def test_what_is_learnt_is_recalled(bot, lesson, keyword, value):
    assert bot.tell("ann", f"!learn {lesson}") == [f"Learnt {keyword}."]
    for question in (f"?{keyword}", f"!whatis {keyword}?"):
        assert bot.tell("ben", question)[0].lstrip("\u200b") == f"{keyword}: {value}"
    assert bot.tell("ann", f"!forget {keyword}") == [f"Forgot {keyword}."]


@pytest.mark.parametrize(
    "question", ["?rules ben", "?rules > ben", "?rules @BEN", "!whatis rules ben"]
)
def test_a_factoid_is_said_to_somebody(bot, question):
    bot.tell("ann", "!learn rules = Be kind")
    assert bot.tell("ann", question) == ["ben: rules: Be kind"]


def test_a_longer_keyword_wins_over_a_nick_or_a_number(bot):
    for lesson in ("python = a", "python = b", "python ben = c", "python 3 = d", "python 3 = e"):
        bot.tell("ann", f"!learn {lesson}")
    assert bot.tell("ann", "?python ben") == ["python ben: c"]
    assert bot.tell("ann", "!factoid restore python 3") == ["Restored python 3: d"]
    assert bot.tell("ann", "!factoid restore python 1") == ["Restored python: a"]


def test_search_looks_in_keywords_and_values(bot):
    bot.tell("ann", "!learn house rules = Be kind")
    assert bot.tell("ben", "!factoid search KIND house") == ["\x02house rules\x02 Be kind"]
    assert bot.tell("olga", "!factoid search kind", "#other") == ["No factoid found."]
