import html
import re
from random import Random

import pytest

from mediabot.features.log import reading
from mediabot.store import log
from mediabot.store.log import Kind
from mediabot.testing.fakes import NEW_YEAR_2027 as NOW
from mediabot.text import fold_accents
from tests.support.site import console_of

DAY = 86400


@pytest.fixture
def bot(make_bot):
    return make_bot("[web]\nCONSOLE=1")


@pytest.fixture
def web(bot):
    bot.login("ann", channel_level=1)
    bot.advance(2)
    bot.finish(bot.bot.db.write(lambda db: log.erase(db, range(100))))
    with console_of(bot) as visitor:
        visitor.log_in("ann")
        yield visitor


def store(bot, lines):
    bot.finish(bot.bot.db.write(log.append, list(lines), []))


def said(text, nick="ben", days_ago=0, kind=Kind.MESSAGE, channel_id=1):
    at = int(NOW - days_ago * DAY)
    return channel_id, at, kind, nick.lower(), f"{nick}!u@h", "", 0, text


def show(web, **query):
    return web.console_page("log", channel=1, **query)


def texts(page):
    found = re.findall(r'class="prose">(.*?)</bdi>', page)
    return [html.unescape(re.sub("</?mark>", "", each)) for each in found]


def follow(web, page, label):
    link = re.search(rf'href="([^"#]+)[^>]*>{label}<', page)
    return link and web.get(f"/console/log{html.unescape(link[1])}").text


def test_a_day_is_picked_and_the_talk_goes_both_ways(bot, web):
    store(bot, (said(f"line{n}", days_ago=12 - n // 40) for n in range(400)))
    lines = [f"line{n}" for n in range(400)]
    assert texts(show(web)) == lines[300:]
    page = show(web, day="2026-12-22")
    assert texts(page) == lines[80:180]
    assert texts(follow(web, page, "Later")) == lines[180:280]
    assert texts(follow(web, page, "Next day"))[0] == "line120"
    earlier = follow(web, page, "Earlier")
    assert (texts(earlier), follow(web, earlier, "Earlier")) == (lines[:80], None)
    for day, first in {"2026-01-01": "line0", "2027-01-01": "line300"}.items():
        page = show(web, day=day)
        assert (texts(page)[0], f"Nothing was logged on {day}" in page) == (first, True)


def test_a_result_leads_to_its_line_among_the_others(bot, web):
    store(bot, (said("needle" if n == 150 else f"line{n}") for n in range(400)))
    page = follow(web, show(web, q="needle"), "00:00")
    assert (texts(page)[0], texts(page)[-1]) == ("line120", "line219")
    assert texts(re.search(r'<li aria-current="true">.*?</li>', page)[0]) == ["needle"]


@pytest.mark.invariant
def test_no_address_shows_a_line_of_another_channel(bot, web):
    forged = said("secret \ue0001", channel_id=2)  # It holds the index's mark for channel 1.
    store(bot, [said("mine"), forged, said("secret", kind=Kind.TOPIC, channel_id=2), said("too")])
    for query in ({"line": 2}, {"after": 1}, {"day": "2027-01-01"}, {"q": "secr"}, {"nick": "ben"}):
        assert set(texts(show(web, **query))) <= {"mine", "too"}
    assert "That line is not in this log" in show(web, line=2)


@pytest.mark.parametrize("older", [False, True])
@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"q": "zeppel"}, ["a Zeppelin passed"]),
        ({"q": "東京"}, ["東京に行きます"]),
        ({"q": "cat:"}, ["cat: hello", "ÉTÉ, привет"]),
        ({"nick": "<@Cat>"}, ["ÉTÉ, привет"]),
        ({"q": "ete ПРИВЕТ"}, ["ÉTÉ, привет"]),
        ({"q": '"release party"'}, ["set the topic Release party"]),
        ({"q": "party", "nick": "dan"}, []),
        ({"q": "100%"}, ["100% sure"]),
        ({"q": "sure", "to": "2026-12-26"}, ["1000 sure"]),
        ({"from": "2026-12-27", "to": "2026-12-27"}, ["100% sure"]),
    ],
)
def test_search_finds_what_people_look_for(bot, web, monkeypatch, older, query, expected):
    monkeypatch.setattr(reading, "READ_MAX", 20 if older else 1000)
    lines = [said("1000 sure", days_ago=6), said("100% sure", days_ago=5)]
    lines += [said("a Zeppelin passed"), said("東京に行きます"), said("ÉTÉ, привет", "Cat")]
    lines += [said("cat: hello"), said("Release party", kind=Kind.TOPIC)]
    store(bot, lines + [said("filler")] * 50)
    page = show(web, **query)
    assert texts(page) == expected
    assert ("No line matches" in page) == (not expected)


def test_a_search_says_what_it_has_not_read_and_can_go_on(bot, web, monkeypatch):
    monkeypatch.setattr(reading, "READ_MAX", 10)
    monkeypatch.setattr(reading, "THOROUGH_READ_MAX", 30)
    store(bot, [said("明日は東京へ")] + [said("filler")] * 50)
    page = show(web, q="東京")
    assert "only whole words and the beginnings" in page
    page = follow(web, page, "Look inside words there too")
    assert "The search stopped at" in page
    page = follow(web, page, "Older")
    assert (texts(page), "stopped" in page) == (["明日は東京へ"], False)


def test_a_thorough_search_pages_through_exactly_the_lines_that_match(bot, web, monkeypatch):
    monkeypatch.setattr(reading, "THOROUGH_READ_MAX", 130)
    random, letters = Random(1), "aAéÉЖж%_*?[]\\^-<"
    spoken = [f"{''.join(random.choices(letters, k=9))} {n}" for n in range(300)]
    store(bot, (said(text) for text in spoken))
    for word in ["a", *("".join(random.choices(letters, k=2)) for _ in range(25))]:
        page, found = show(web, q=word, thorough=1), []
        while page:
            found += texts(page)
            page = follow(web, page, "Older")
        assert found == [each for each in spoken[::-1] if fold_accents(word) in fold_accents(each)]


@pytest.mark.parametrize(
    ("query", "told"),
    [
        ({"day": "31/12/2026"}, "Write a date as in"),
        ({"from": "2027-01-02", "to": "2027-01-01"}, "The first day is after the last."),
        ({"q": "a " * 13}, "at most 12 words"),
        ({}, "Nothing has been logged here."),
    ],
)
def test_an_empty_page_says_why(web, query, told):
    assert told in show(web, **query)
