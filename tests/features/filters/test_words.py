import fnmatch
import random

import pytest

from mediabot.features.filters.words import Words, key_of


def words(*patterns):
    return Words(map(key_of, patterns))


@pytest.mark.parametrize(
    ("pattern", "hit", "innocent"),
    [
        ("ass", "you ASS!", "class assume bass"),
        ("spam", "s\x02p\x034,5a\x0fm", "spammer"),
        ("spam", "s\u200bp\xada\u2060m\ufe0f", "spa m"),
        ("spam", "SPÂM", "spasm"),
        ("spam", "\U0001d412\U0001d40f\U0001d400\U0001d40c", "sam"),
        ("spam", "s\u0440\u0430m", "scam"),
        ("spam", "_spam_", "spam2"),
        ("crétin", "CRETIN", "crétinisme"),
        ("hell", "hell's", "he'll hello"),
        ("free money", "FREE...  money", "free the money"),
        ("c++", "I like C++.", "plan c"),
        ("discord.gg", "https://discord.gg/x", "discord gg"),
        ("💩", "a💩b", "🙂"),
        ("赌场", "欢迎来赌场玩", "赌 x 场"),
        ("कम", "बहुत कम", "कमी"),
        ("casino*", "two Casinos", "occasino"),
        ("f*ck", "flock", "for luck"),
        ("sp?m", "sp4m", "spasm sp m"),
        ("buy * now", "buy these pills now", "buyer now"),
        ("*buy*cheap*", "nobuy, so cheaper", "cheap buy"),
        ("*free money*", "carefree moneys", "free honey"),
        ("* ass *", "ass", "class"),
        ("t.me/*", "see T.me/owls", "at.me/owls"),
    ],
)
def test_it_sees_through_disguises_and_spares_the_innocent(pattern, hit, innocent):
    banned = words(pattern, "unrelated")
    assert {each.key for each in banned.find(hit)} == {key_of(pattern)}
    assert "***" in banned.censor(hit)
    assert not banned.find(innocent)
    assert banned.censor(innocent) == innocent


def test_only_the_offending_words_are_starred():
    text = "a \x02Spam\x02, free  money and casinos or casino"
    assert words("spam", "free money", "casino*").censor(text) == "a *** *** *** and *** or ***"


def test_a_mask_within_a_word_agrees_with_fnmatch():
    rng = random.Random(1)
    for _ in range(3000):
        mask = "".join(rng.choices("ab*?", k=rng.randint(0, 6))) + "a" + rng.choice(["", "*", "?"])
        word = "".join(rng.choices("ab", k=rng.randint(1, 8)))
        assert bool(words(mask).find(word)) == fnmatch.fnmatchcase(word, mask), (mask, word)


def test_nothing_banned_survives_censoring():
    rng = random.Random(2)
    banned = words("ab", "b*ba", "é")
    for _ in range(2000):
        text = "".join(rng.choices("abAB é,\x02\u200b\xa0", k=12))
        assert not banned.find(banned.censor(text)), text
