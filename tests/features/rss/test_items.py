"""Which items are news, which kinds of feed are followed, and how an item is worded."""

import json
from hashlib import blake2b

import pytest

from mediabot.text import strip_formatting
from tests.support.feeds import FakeWeb, rss

URL = "https://news.test/feed"


@pytest.fixture
def web(bot):
    bot.login("ann", channel_level=400)
    return FakeWeb(bot)


def entry(title, path, guid="", day=0):
    date = f"<pubDate>2026-01-{day:02}</pubDate>" if day else ""
    link = f"<link>https://news.test/{path}</link>"
    return f"<item><title>{title}</title>{link}<guid>{guid}</guid>{date}</item>"


def follow(bot, web, body, form="{title}", options=""):
    web[URL] = body
    assert bot.tell("ann", f"!rss add News {URL} {options}")[0].startswith("Added News.")
    assert form in bot.tell("ann", f"!rss set News format {form}")[0]


def poll(bot, web, body, url=URL):
    web[url] = body
    bot.jump(1800)
    bot.advance(30)
    return [strip_formatting(line).strip("\x01").removeprefix("ACTION ") for line in bot.said()]


@pytest.mark.parametrize(
    ("old", "then", "news"),
    [
        (entry("A", "a", "1"), [entry("B", "b", "1")], ["B"]),
        (entry("A", "a", "1"), [entry("B", "a", "1"), entry("A", "a", "1")], ["B"]),
        (entry("A", "a"), [entry("B", "a")], ["B"]),
        (entry("A", "a", day=1), [entry("B", "a", day=1), entry("A", "a", day=1)], ["B"]),
        (entry("A", "a?utm_campaign=1"), [entry("A", "a?utm_campaign=2")], []),
        (entry("A", "a", "1"), [entry("A", "a", "2")], []),
        (entry("A", "a", "1"), [entry("A, corrected", "a", "1")], []),
        (entry("A", "a", "1"), [entry("A", "moved", "1")], []),
        (entry("A", "a", day=1), [entry("A, corrected", "a", day=1)], []),
    ],
)
def test_what_is_new(bot, web, old, then, news):
    follow(bot, web, rss(old))
    assert poll(bot, web, rss(*then)) == news
    assert poll(bot, web, rss(*then)) == []


def test_a_feed_stored_by_ids_alone_repeats_nothing(bot, web):
    names = [f"n{number}" for number in range(300)]
    follow(bot, web, rss())
    digests = (blake2b(name.encode(), digest_size=8).digest() for name in [*names[:200], "gone"])
    rows = [(int.from_bytes(each, signed=True),) for each in digests]
    query = "INSERT INTO feed_seen VALUES (1, ?, 0)"
    bot.finish(bot.bot.db.write(lambda db: db.executemany(query, rows).rowcount))
    assert poll(bot, web, rss("new", *names)) == ["new"]
    assert poll(bot, web, rss("gone", "new", *names)) == []
    assert poll(bot, web, rss(entry("Reused", "other", "n0"), *names)) == ["Reused"]


def test_a_long_undated_feed_that_grows_at_its_end(bot, web):
    names = [f"n{number}" for number in range(128)]
    follow(bot, web, rss(*names[:120]))
    assert poll(bot, web, rss(*names)) == ["n123", "n124", "n125", "n126", "n127 (and 3 more)"]
    assert poll(bot, web, rss(*names, "last")) == ["last"]


@pytest.mark.parametrize(
    "body",
    [
        json.dumps(
            {
                "version": "https://jsonfeed.org/version/1.1",
                "items": [7, {"id": 1, "url": "/a", "content_html": "<p>Owls</p>"}],
            }
        ),
        '<r:rss xmlns:r="urn:r"><r:channel><r:item><r:title>Owls</r:title><r:link>/a</r:link>'
        "</r:item></r:channel></r:rss>",
        '<rss xmlns:m="http://search.yahoo.com/mrss/"><channel><item><link>/a?utm_source=x</link>'
        "<m:group><m:title>Owls</m:title></m:group></item></channel></rss>",
    ],
    ids=["JSON Feed", "prefixed", "media:title"],
)
def test_other_forms_of_feed(bot, web, body):
    follow(bot, web, rss(), "{feed}: {title} <{link}>")
    assert poll(bot, web, body) == ["News: Owls <https://news.test/a>"]


def test_a_page_is_followed_through_its_feed_link(bot, web):
    web[f"{URL}.xml"] = rss("a")
    follow(bot, web, '<html><link rel=alternate type="application/rss+xml" href="feed.xml"><body>')
    assert poll(bot, web, rss("b", "a"), f"{URL}.xml") == ["b"]


def test_a_feed_that_declares_no_encoding_is_given_one(bot, web):
    web[URL] = rss("Crème").encode("latin-1")
    assert "encoding=latin-1" in bot.tell("ann", f"!rss add News {URL}")[0]
    assert "no such encoding" in bot.tell("ann", f"!rss add News {URL} encoding=rot13")[0]
    follow(bot, web, web[URL], options="max=2 encoding=Latin-1")
    assert poll(bot, web, rss("Fête", "Crème").encode("latin-1")) == ["Fête"]


def test_a_failing_feed_catches_up_once_it_has_its_encoding(bot, web):
    follow(bot, web, rss("a"))
    assert poll(bot, web, rss("Fête", "a").encode("latin-1")) == []
    assert "Fête" in " ".join(
        bot.tell("ann", "!rss set News encoding latin-1") + poll(bot, web, web[URL])
    )


def test_a_filter_takes_whole_words_without_case_or_accents(bot, web):
    follow(bot, web, rss())
    bot.tell("ann", "!rss set News filter ete, open source, -sponsored")
    names = ["Un Été", "Open source {link}", "Athlete", "Sponsored: open source", "Other"]
    assert poll(bot, web, rss(*names)) == ["Open source {link}", "Un Été"]
    bot.tell("ann", "!rss set News filter none")
    assert poll(bot, web, rss("Any", *names)) == ["Any"]


@pytest.mark.parametrize("form", ["hello", "{titel} {link}", "{title} {title}"])
def test_a_faulty_format_is_refused(bot, web, form):
    follow(bot, web, rss())
    assert bot.tell("ann", f"!rss set News format {form}")[0].startswith("A format has")
