import base64
import codecs
import html
import json
import re
from datetime import datetime, timedelta, timezone
from email.utils import format_datetime
from random import Random

import pytest

from mediabot.services.markup import child, feed
from mediabot.services.markup.document import Unreadable
from mediabot.services.timestamps import timestamp
from tests.support.feeds import item, rss
from tests.support.outside import data_set

URL = "https://news.test/blog/feed.xml?token=secret"


def read(markup, content_type=""):
    return feed.read(markup.encode() if isinstance(markup, str) else markup, URL, content_type)


def first(markup):
    return read(markup)[1][0]


def atom(entry, attributes=""):
    return f'<feed xmlns="http://www.w3.org/2005/Atom" {attributes}><entry>{entry}</entry></feed>'


def test_the_public_feedparser_cases():
    wrong = []
    for case in data_set("feeds.jsonl"):
        body = base64.b64decode(case["base64"])
        # That suite serves its files from this address, with the header that a comment names.
        header = re.search(rb"Header:\s+Content-Location: (\S+)", body)
        url = header[1].decode() if header else f"http://127.0.0.1:8097/{case['name']}"
        title, items = feed.read(body, url, "")
        got = dict(zip(["id", "title", "link"], items[0] if items else [], strict=False))
        if (got | {"feed_title": title}).get(case["field"]) != case["value"]:
            wrong.append(case["name"])
    assert not wrong


@pytest.mark.parametrize(
    ("markup", "title"),
    [
        ("First&#13;&#10;second", "First second"),
        ("\n  Caf&eacute; &amp; th&#xE9; &#146; ", "Café & thé ’"),
        ("Q&A: AT&T &bogus; 1 < 2", "Q&A: AT&T &bogus; 1 < 2"),
        ("Tom &amp;amp; Jerry&amp;#8217;s", "Tom & Jerry’s"),
        ("<![CDATA[a <b>bold</b> R&D &#8211; x]]>", "a bold R&D – x"),
        ("Why vector&lt;int&gt; is slow", "Why vector<int> is slow"),
        ("one<br>two<!-- </title> -->", "one two"),
        ("\x01ACTION \x0304red\x00&#1;&#xD800;\u202e", "ACTION red\ufffd"),
        ("<![CDATA[The <!ENTITY a 'b'> trick]]>", "The <!ENTITY a 'b'> trick"),
    ],
)
def test_a_title_becomes_one_line_of_text(markup, title):
    assert first(rss(f"<item><title>{markup}</title></item>"))[1] == title


@pytest.mark.parametrize(
    ("markup", "title"),
    [
        ('<title type="text">&lt;b&gt;a&lt;/b&gt; &amp;lt;</title>', "<b>a</b> &lt;"),
        ('<title type="html">&lt;b&gt;a&lt;/b&gt; &amp;lt;</title>', "a <"),
        ('<title type="xhtml"><div xmlns="x"><b>a</b> &lt;</div></title>', "a <"),
        ('<title type="text/html" mode="base64">PGI+YTwvYj4=</title>', "a"),
        ("<source><title>No</title></source><title>Yes</title>", "Yes"),
        ('<m:title xmlns:m="urn:media">No</m:title><title>Yes</title>', "Yes"),
        ('<title/><content type="html">&lt;p&gt;a&lt;/p&gt;&lt;p&gt;b</content>', "a b"),
    ],
)
def test_atom_titles(markup, title):
    assert first(atom(markup))[1] == title


@pytest.mark.parametrize(
    ("markup", "link"),
    [
        (
            rss("<item><link>\n ../a?b=1&copy=2&amp;c </link></item>"),
            "https://news.test/a?b=1&copy=2&c",
        ),
        (rss("<item><link>//b.test/a b\x01</link></item>"), "https://b.test/a%20b%01"),
        (rss("<item><guid>https://b.test/1</guid></item>"), "https://b.test/1"),
        (rss('<item><guid isPermaLink="false">https://b.test/1</guid></item>'), ""),
        (rss("<item><link>#1</link></item>"), "https://news.test/blog/feed.xml#1"),
        (rss("<item><guid>17</guid></item>"), ""),
        (rss("<item><guid>1</guid><link>JavaScript:go()</link></item>"), ""),
        (rss('<item><enclosure url="/1.mp3"/></item>'), "https://news.test/1.mp3"),
        (atom('<link rel="edit" href="/e"/><link href="p"/>'), "https://news.test/blog/p"),
        (
            atom('<link type="a/pdf" href="/a"/><link type="text/html" href="/b"/>'),
            "https://news.test/b",
        ),
        (
            atom('<link xml:base="b/" href="c"/>', 'xml:base="http://o.test/a/"'),
            "http://o.test/a/b/c",
        ),
    ],
)
def test_links(markup, link):
    assert first(markup)[2] == link


def test_identity_is_the_id_else_the_link_else_the_title():
    bare = "<item><title>T</title><pubDate>2026-01-01</pubDate></item>"
    items = read(rss("g", "<item><link>http://b.test/</link></item>", bare, "<item/>"))[1]
    assert [row[0] for row in items] == ["g", "http://b.test/", "T"]


@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("Thu, 01 Jan 2026 01:00:00 +0100", 1767225600),
        ("31 Dec 2025 19:00 EST", 1767225600),
        ("2026-01-01T00:00:00.000Z", 1767225600),
        ("Thursday, 1 January 26 0:00:00 GMT", 1767225600),
        ("Thu, 01 Jan 2026", 1767225600),
        ("2026-01-01 05:30:00+05:30", 1767225600),
        ("2026-01-01", 1767225600),
        ("soon", None),
        ("Thu, 99 Jan 99999999999999 01:00:00 +9999", None),
        ("", None),
    ],
)
def test_dates(text, date):
    assert first(rss(item("a", f"<pubDate>{text}</pubDate>")))[3] == date


@pytest.mark.parametrize(
    ("encoding", "title"),
    [("ISO-8859-1", "Fête"), ("Shift_JIS", "お祭り"), ("koi8-r", "Ёж"), ("UTF-16", "Fête")],
)
def test_the_declared_encoding_is_used(encoding, title):
    declaration = f'<?xml version="1.0" encoding="{encoding}"?>'
    assert read((declaration + rss(title=title)).encode(encoding), "a/b; charset=utf-8")[0] == title
    assert read(rss(title=title).encode(encoding), f'text/xml; charset="{encoding}"')[0] == title


@pytest.mark.parametrize(
    "start",
    [
        codecs.BOM_UTF8.decode() + "<?xml version='1.0' encoding='ISO-8859-1'?>",
        "\r\n\r\n<?xml version='1.0' encoding='utf-16'?><?xml-stylesheet href='a.xsl'?>",
        '<!DOCTYPE rss PUBLIC "-//Netscape//DTD RSS 0.91//EN" "http://dtd.test/rss.dtd">',
        "<br /><b>Warning</b>: something on line 3<br />",
    ],
)
def test_what_surrounds_a_feed_does_not_matter(start):
    assert read(start + rss("é") + "<!-- cached --> junk") == read(rss("é"))


def test_rdf_with_any_prefixes():
    markup = (
        '<r:RDF xmlns:r="urn:rdf" xmlns:x="http://purl.org/rss/1.0/" '
        'xmlns:d="http://purl.org/dc/elements/1.1/"><x:channel><x:image><x:title>No</x:title>'
        "</x:image><x:title>Yes</x:title></x:channel><x:item><d:title>T</d:title>"
        "<x:link>http://b.test/</x:link><d:date>1970-01-02</d:date></x:item></r:RDF>"
    )
    assert read(markup) == ("Yes", [("http://b.test/", "T", "http://b.test/", 86400, False)])


@pytest.mark.parametrize(
    ("markup", "reason"),
    [
        ('<!DOCTYPE rss [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]>' + rss("&b;"), "entities"),
        ('<!DOCTYPE rss [ <!ENTITY % a SYSTEM "a.dtd"> %a; ]>' + rss("a"), "entities"),
        ("<!doctype html><html><title>Log in</title></html>", "not_a_feed"),
        ('{"items": []}', "not_a_feed"),
        ("", "not_a_feed"),
        (rss("a", "b")[:-40], "malformed"),
        ('<?xml version="1.0" encoding="zlib"?>' + rss(), "bad_encoding"),
    ],
)
def test_what_is_refused(markup, reason):
    with pytest.raises(Unreadable) as caught:
        read(markup)
    assert caught.value.args[0] == reason


def test_a_long_feed_gives_its_newest_or_both_its_ends(monkeypatch):
    monkeypatch.setattr(feed, "ITEMS_MAX", 100)
    names = [str(year) for year in range(1971, 2221)]
    assert [row[0] for row in read(rss(*names))[1]] == names[:50] + names[-50:]
    items = read(rss(*(item(year, f"<pubDate>{year}-01-01</pubDate>") for year in names)))[1]
    assert [row[0] for row in items] == names[-100:]


def test_any_mail_date_is_read():
    random = Random(3)
    for _ in range(300):
        zone = timezone(timedelta(minutes=15 * random.randrange(-48, 56)))
        moment = datetime.fromtimestamp(random.randrange(1 << 32), zone)
        assert timestamp(format_datetime(moment)) == moment.timestamp()


def test_any_escaped_text_comes_back():
    random = Random(1)
    for _ in range(300):
        title = "".join(random.choices(["<", ">", "&", "amp;", "é", '"', "'", "]]>", "/b"], k=12))
        assert first(atom(f'<title type="text">{html.escape(title)}</title>'))[1] == title


def test_no_damage_crashes_the_parser_or_lets_a_control_through():
    random = Random(2)
    whole = rss(item("a", "<pubDate>1 Jan 2026 10:00 GMT</pubDate>"), "b").encode()
    pieces = [
        b"<",
        b">",
        b"&#",
        b"\r\n",
        b"\x01",
        b"\xff",
        b"<a>" * 1500,
        b"//[",
        b'"',
        b"<!",
        b":",
    ]
    for _ in range(500):
        body = bytearray(whole)
        for _ in range(3):
            place = random.randrange(len(body))
            body[place : place + random.randrange(3)] = random.choice(pieces)
        outcome = json.loads(
            child.answer(json.dumps(["feed", URL, "", ""]).encode() + b"\n" + body)
        )
        for row in outcome.get("value", ["", []])[1]:
            assert "".join(row[:3]).isprintable()
