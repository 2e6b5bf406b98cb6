from random import Random

import pytest

from mediabot.features.links.urls import find_urls, video_id
from mediabot.runtime.errors import Unavailable
from mediabot.testing.fakes import response
from tests.support import youtube
from tests.support.feeds import FakeWeb
from tests.support.youtube import KEY, OWL, STREAM

URL = "https://www.site.test/a"
OWL_LINE = "[YouTube] Owls & larks | Bird TV"
FULL_LINE = f"{OWL_LINE} | 1:02:03 | 1,234,567 views"


def page(title):
    return f"<title>{title}</title>", 200, {"Content-Type": "text/html"}


@pytest.fixture
def web(bot):
    bot.chanset("+UrlTitle")
    web = FakeWeb(bot)
    web[URL] = page("Hello")
    return web


def with_youtube(make_bot, key=""):
    bot = make_bot(f"[main]\nYOUTUBE_APIKEY={key}")
    bot.chanset("+Youtube")
    bot.http.answer = lambda request: response(
        request, *youtube.answer(request.url, request.headers)
    )
    return bot


@pytest.mark.parametrize(
    ("text", "urls"),
    [
        ("see (http://a.test/x), or <HTTPS://b.test>!", "http://a.test/x HTTPS://b.test"),
        ("(http://a.test/Owl_(bird)).", "http://a.test/Owl_(bird)"),
        ("\x02\x0304http://a.test/é?q=1#top\x0f http://a.test/é?q=1", "http://a.test/é?q=1"),
        ("[text](http://a.test/) «http://b.test»", "http://a.test/ http://b.test"),
        ("ftp://a.test xhttp://a.test http:// http://... http://[a", ""),
    ],
)
def test_links_are_found_as_people_write_them(text, urls):
    assert find_urls(text) == urls.split()


def test_any_line_gives_links_that_are_in_it():
    random = Random(1)
    pieces = ["http://", "youtu.be/", "a", ".", "(", ")", "[", "]", " ", "#", ":", "@", "℀", "/"]
    for _ in range(2000):
        text = "".join(random.choices(pieces, k=9))
        assert all(url in text and not video_id(url) for url in find_urls(text))


def test_which_links_are_videos():
    videos = "youtu.be/{}?t=1 www.youtube.com/watch?a=b&v={} m.youtube.com/shorts/{}/"
    others = "youtube.com.evil.test/watch?v={} youtube.com/@{} youtu.be/{}x a.test/youtu.be/{}"
    for forms, expected in ((videos, OWL), (others, "")):
        assert {video_id("https://" + form.format(OWL)) for form in forms.split()} == {expected}


@pytest.mark.invariant
def test_nothing_is_fetched_by_default(bot):
    assert bot.tell("ann", f"{URL} https://youtu.be/{OWL}") == []
    assert bot.tell("ann", "!yt owls") == [
        "That needs +Youtube on the channel. A manager can say: !chanset +Youtube"
    ]
    assert not bot.http.all


def test_a_title_is_given_once_in_five_minutes_and_cached_for_an_hour(bot, web):
    bot.chanset("+UrlTitle", channel="#other")
    assert bot.tell("ann", f"look: {URL}") == ["[site.test] Hello"]
    assert bot.tell("ben", URL) == []
    assert bot.tell("olga", URL, "#other") == ["[site.test] Hello"]
    web[URL] = page("Changed")
    bot.jump(301)
    assert bot.tell("ben", URL) == ["[site.test] Hello"]
    bot.jump(3600)
    assert bot.tell("ben", URL) == ["[site.test] Changed"]
    assert len(web.requests) == 2


def test_the_first_three_links_are_answered_in_order(bot, web):
    urls = [f"{URL}{number}" for number in range(5)]
    web.update(dict.fromkeys(urls))
    bot.type("ann", " ".join(urls))
    for held in reversed(bot.http.waiting):
        held.respond(*page(held.request.url[-1]))
    assert bot.said() == [f"[site.test] {number}" for number in range(3)]


def test_a_flood_of_links_is_bounded(bot, web):
    for number in range(50):
        bot.type("ann", f"{URL}{number}")
    assert len(web.requests) == 10
    bot.chanset("+UrlTitle", channel="#other")
    bot.jump(61)
    web.update(dict.fromkeys(f"{URL}/{number}" for number in range(20)))
    for number in range(20):
        bot.type("ann", f"{URL}/{number}", "#lab" if number % 2 else "#other")
    assert len(bot.http.waiting) == 12


@pytest.mark.parametrize(
    ("headers", "english", "french"),
    [
        ({"Content-Length": "1572864"}, "image/png, 1.5 MiB", "image/png, 1,5 Mio"),
        ({"Content-Length": "900"}, "image/png, 900 B", "image/png, 900 o"),
        ({"Content-Length": "-1"}, "image/png", "image/png"),
        ({"Content-Length": "9", "Content-Encoding": "gzip"}, "image/png", "image/png"),
    ],
)
def test_what_is_not_a_page_gets_its_type_and_size(bot, web, headers, english, french):
    web[URL] = ("", 200, {"Content-Type": "Image/PNG; a=b", **headers})
    bot.chanset("+UrlTitle", "+LangFR", channel="#other")
    assert bot.tell("ann", URL) == [f"[site.test] {english}"]
    assert bot.tell("olga", URL, "#other") == [f"[site.test] {french}"]
    assert not bot.processes.all


@pytest.mark.invariant
@pytest.mark.parametrize(
    "outcome",
    [Unavailable("private_address"), ("<title>Lost</title>", 404, page("")[2]), page(""), None],
)
def test_a_failure_is_silent_and_logs_no_url(bot, web, outcome, caplog):
    web[URL] = outcome
    bot.type("ann", URL)
    bot.advance(15)
    assert bot.said() == []
    assert "site.test" not in caplog.text
    web[URL] = page("Back")
    bot.jump(300)
    assert bot.tell("ann", URL) == ["[site.test] Back"]


def test_a_title_stays_one_line_of_text(bot, web):
    web[URL] = page("!die\r\nQUIT \x01" + "é" * 900)
    (line,) = bot.tell("ann", URL)
    assert line.startswith("[site.test] !die QUIT é")
    assert line.endswith("é…")


def test_commands_and_bots_get_no_preview(bot, web):
    bot.tell("ann", f"!seen {URL}")
    bot.hear(f"@bot :robot!r@h PRIVMSG #lab :{URL}", f":ann!a@h NOTICE #lab :{URL}")
    assert not web.requests


@pytest.mark.parametrize("meanwhile", ["nothing", "chanset", "rejoin"])
def test_a_late_title_needs_the_same_visit_and_chanset(bot, web, meanwhile):
    web[URL] = None
    bot.type("ann", URL)
    if meanwhile == "chanset":
        bot.chanset("-UrlTitle")
    elif meanwhile == "rejoin":
        bot.hear(":mediabot!b@h PART #lab", ":mediabot!b@h JOIN #lab")
    bot.http.take().respond(*page("Late"))
    assert bot.said() == (["[site.test] Late"] if meanwhile == "nothing" else [])


@pytest.mark.parametrize(("key", "line"), [("", OWL_LINE), (KEY, FULL_LINE), ("bad", OWL_LINE)])
def test_a_video_link(make_bot, key, line):
    bot = with_youtube(make_bot, key)
    text = f"https://youtu.be/{OWL} {URL} https://www.youtube.com/watch?v={OWL}&t=3"
    assert bot.tell("ann", text) == [line]
    assert bot.tell("ann", "https://youtu.be/00000000000") == []
    assert not [held for held in bot.http.all if KEY in held.request.url or held.request.redirects]
    bot.chanset("+UrlTitle")
    bot.jump(301)
    assert bot.tell("ann", f"https://youtu.be/{OWL}") == [line]


def test_searching(make_bot):
    bot = with_youtube(make_bot, KEY)
    owl = f"{FULL_LINE} | https://youtu.be/{OWL}"
    live = f"[YouTube] Nest camera | Bird TV | live | 1 view | https://youtu.be/{STREAM}"
    assert bot.tell("ann", "!yt bird") == [owl]
    assert bot.tell("ann", "!yt search bird") == [owl, live]
    assert bot.tell("ann", "!yt bird") == ["Try again in 10 s."]
    bot.jump(10)
    assert bot.tell("ann", "!yt search x&q=bird") == ["No video matches."]
    bot.chanset("+LangFR")
    assert "1 234 567 vues" in bot.tell("ann", "!yt owls & larks")[0]


@pytest.mark.parametrize(
    ("key", "reply", "cause"),
    [
        ("", None, "YOUTUBE_APIKEY"),
        ("bad", None, "key is refused"),
        (KEY, youtube.error(403, "quotaExceeded"), "quota"),
        (KEY, youtube.error(429, "rateLimitExceeded"), "quota"),
        (KEY, ("<html>A proxy</html>", 200), "not the expected JSON"),
        (KEY, ({"items": 1}, 200), "not the expected JSON"),
        (KEY, ({"items": [1, {"id": {"videoId": "a\r\nb"}}]}, 200), "No video"),
        (KEY, ("", 500), "HTTP 500"),
    ],
)
def test_a_failed_search_names_its_cause(make_bot, key, reply, cause):
    bot = with_youtube(make_bot, key)
    if reply:
        bot.http.answer = lambda request: response(request, *reply)
    assert cause in bot.tell("ann", "!yt bird")[0]


def test_a_videos_page_title_is_not_taken_for_its_description(make_bot):
    bot, link = with_youtube(make_bot), f"https://youtu.be/{OWL}"
    as_youtube, web = bot.http.answer, FakeWeb(bot)
    web[link] = page("A page")
    bot.chanset("+UrlTitle", channel="#other")
    assert bot.tell("olga", link, "#other") == ["[youtu.be] A page"]
    bot.http.answer = as_youtube
    assert bot.tell("ann", link) == [OWL_LINE]


OG = '<meta property="og:title" content="Owls at dusk">'


@pytest.mark.parametrize(
    ("markup", "title"),
    [
        (f"<title>Pixfeed</title>{OG}", "Owls at dusk"),
        (f"<title>Owls at dusk | Pixfeed</title>{OG}", "Owls at dusk | Pixfeed"),
        ("<title>Redirecting...</title><meta http-equiv=Refresh content=\"0; URL='/a'\">", "Hello"),
        ('<title>Scores</title><meta http-equiv=refresh content="60;url=/a">', "Scores"),
        ('<title>A</title><noscript><meta http-equiv=refresh content="0;url=/a"></noscript>', "A"),
        ('<meta http-equiv=refresh content="0;url=?again">', None),
        ("<title>Before you continue to Pixfeed</title>", None),
        ("<title>Just a moment...</title>", None),
        ("<title>Just a moment of calm</title>", "Just a moment of calm"),
        (b"<title>Cr\xe8me</title>", None),
    ],
)
@pytest.mark.parametrize("headers", [{"Content-Type": "text/html"}, {}])
def test_the_title_is_the_articles_or_nothing(bot, web, markup, title, headers):
    web[f"{URL}/b"] = markup, 200, headers
    assert bot.tell("ann", f"これ見て{URL}/b。") == ([f"[site.test] {title}"] if title else [])
