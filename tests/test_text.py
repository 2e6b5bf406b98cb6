from random import Random

from mediabot.i18n import render, span
from mediabot.text import cut, fold_accents, one_line, pack, plain, shorten

LETTERS = "ab é€🎉  \r\n\t\x00\x01\x02\x03\x1b\x85\u2028\ud800,1"


def samples(letters=LETTERS, longest=120):
    random = Random(1)
    for _ in range(1000):
        yield "".join(random.choices(letters, k=random.randrange(longest))), random


def test_one_line_leaves_nothing_that_could_end_a_line_or_start_a_ctcp():
    for text, _ in samples():
        safe = one_line(text)
        assert not set(safe.encode()) & set(b"\r\n\0\x01\x1b")
        assert one_line(safe) == safe
        assert safe.count("\x02") == text.count("\x02")


def test_cutting_fits_and_loses_only_the_space_cut_at():
    for text, random in samples("ab é€🎉"):
        most = random.randint(4, 60)
        head, rest = cut(text, most)
        assert len(head.encode()) <= most
        assert text in {head + rest, f"{head} {rest}"}
        assert len(shorten(text, most + 3).encode()) <= most + 3


def test_cutting_prefers_a_space():
    assert cut("one two three", 9) == ("one two", "three")
    assert shorten("one two three", 12) == "one two…"


def test_packing_keeps_every_item_in_order():
    for text, _ in samples("ab é"):
        lines = pack(text.split(), ",", 130)
        assert ",".join(lines) == ",".join(text.split())
        assert all(len(line.encode()) <= 130 for line in lines)


def test_plain_words():
    assert plain("\x02\x0304,01red\x0f  \x1fline\r\nnext") == "red line next"
    assert fold_accents("Été") == "ete"


def test_spans():
    assert [str(span(seconds)) for seconds in (-5, 59, 3600, 90061)] == [
        "0 s",
        "59 s",
        "1 h",
        "1 d 1 h",
    ]
    assert render(span(90061), "fr") == "1 j 1 h"
