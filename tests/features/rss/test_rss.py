import re
from random import Random

import pytest

from mediabot.features.rss import queries as feeds
from mediabot.features.rss import wording
from mediabot.features.rss.feed_queue import News
from mediabot.runtime.errors import Unavailable
from mediabot.store import channels
from mediabot.store.accounts import Level
from mediabot.text import strip_formatting
from tests.support.feeds import FakeWeb, item, rss

URL = "https://news.test/feed?token=secret"
POLL = 1800


@pytest.fixture
def web(bot):
    bot.login("ann", channel_level=400)
    return FakeWeb(bot)


def follow(bot, web, *items, name="News", url=URL, options=""):
    web[url] = rss(*items)
    assert bot.tell("ann", f"!rss add {name} {url} {options}")[0].startswith(f"Added {name}.")


def titles(lines):
    found = (re.search(r"\] (.*?)(?: - http|\x01|$)", strip_formatting(line)) for line in lines)
    return [each[1] for each in found if each]


def after(bot, seconds=POLL):
    """Let time pass, then half a minute for the lines, and return the titles announced."""
    bot.jump(seconds)
    bot.advance(30)
    return titles(bot.said("#lab"))


def dated(name, day):
    return item(name, f"<pubDate>2026-01-{day:02}</pubDate>")


def test_a_new_subscription_announces_only_what_comes_later(bot, web):
    backlog = [f"old{number}" for number in range(60)]
    follow(bot, web, *backlog)
    assert after(bot) == []
    web[URL] = rss("new", *backlog)
    bot.jump(POLL)
    assert [line for line in bot.take() if "ACTION" in line] == [
        "PRIVMSG #lab :\x01ACTION - news \x02:\x02 \x0313[News]\x036 new "
        "\x0313\x02-\x02\x0314 https://news.test/new\x01"
    ]
    assert after(bot) == []


def test_the_newest_few_go_oldest_first_two_seconds_apart(bot, web):
    follow(bot, web, "a", options="max=3 interval=5")
    web[URL] = rss("f", "e", "d", "c", "b", "a")
    bot.jump(300)
    for expected in ("d", "e", "f"):
        bot.advance(1.9)
        assert titles(bot.said()) == [expected]
        bot.advance(0.1 - 0.01)
        assert bot.said() == []
        bot.advance(0.02)
    assert after(bot) == []


def test_dates_outrank_the_feeds_order(bot, web):
    follow(bot, web, options="30 2")
    web[URL] = rss(dated("a", 1), dated("c", 3), dated("b", 2))
    assert after(bot) == ["b", "c"]


def test_seen_items_outlive_a_restart(bot, web):
    follow(bot, web, "B", "A")
    web[URL] = rss("C", "B", "A")
    bot.restart(POLL)
    assert titles(bot.startup) + after(bot) == ["C"]


def test_an_item_that_vanishes_and_returns_is_not_new(bot, web):
    follow(bot, web, "A", "B")
    for web[URL] in [("", 503), rss("B"), rss(), rss("A", "B")]:
        assert after(bot) == []
    assert len(web.requests) == 5


def test_identity_does_not_depend_on_the_date(bot, web):
    follow(bot, web)
    web[URL] = rss("none", item("odd", "<pubDate>soon</pubDate>"), dated("good", 1), "none")
    assert after(bot) == ["good", "odd", "none"]
    web[URL] = rss(dated("none", 5), dated("odd", 6), dated("good", 7))
    assert after(bot) == []


def test_a_site_that_changes_every_id_repeats_nothing(bot, web):
    follow(bot, web, dated("a", 1))
    web[URL] = web[URL].replace("<guid>", "<guid>v2-").replace("news.test", "moved.test")
    assert after(bot) == []
    web[URL] = rss(dated("a", 2)).replace("<guid>", "<guid>another-day-")
    assert after(bot) == ["a"]


def test_an_old_item_that_slides_into_the_first_hundred_is_not_new(bot, web):
    names = [f"n{number}" for number in range(150)]
    follow(bot, web, *names)
    web[URL] = rss(*names[5:])
    assert after(bot) == []


def test_the_memory_of_a_feed_is_bounded_and_keeps_what_is_still_there(bot, web, monkeypatch):
    monkeypatch.setattr(feeds, "MARKS_PER_FEED_MAX", 12)
    follow(bot, web, "pinned")
    for number in range(8):
        web[URL] = rss(f"n{number}", "pinned")
        assert after(bot) == [f"n{number}"]
    assert bot.query("SELECT count(*) FROM feed_seen") == [(12,)]


def test_requests_are_conditional(bot, web):
    follow(bot, web)
    web[URL] = (rss(), 200, {"ETag": '"1"', "Last-Modified": "Monday"})
    after(bot)
    web[URL], parses = ("", 304), len(bot.processes.all)
    after(bot), after(bot)
    headers = web.requests[-1].headers
    assert (headers["If-None-Match"], headers["If-Modified-Since"]) == ('"1"', "Monday")
    assert len(bot.processes.all) == parses
    assert bot.tell("ben", "!rss list") == ["Feeds: News"]
    web[URL] = (rss(), 200, {"ETag": '"\xe9"'})
    after(bot), after(bot)
    assert "If-None-Match" not in web.requests[-1].headers


def test_failures_back_off_quietly_and_recover(bot, web, caplog):
    follow(bot, web)
    web[URL] = Unavailable("timeout")
    for pause in (POLL, POLL, 2 * POLL, 4 * POLL, 8 * POLL, 12 * POLL, 12 * POLL):
        count = len(web.requests)
        bot.jump(pause - 5)
        assert len(web.requests) == count
        bot.jump(5)
        assert len(web.requests) == count + 1
    assert bot.said() == []
    assert "secret" not in caplog.text + str(bot.query("SELECT * FROM audit"))
    assert bot.tell("ben", "!rss list") == ["Feeds: News (failing)"]
    assert "failed (7 in a row): the server is too slow" in bot.tell("ben", "!rss info news")[0]
    web[URL] = ("", 429, {"Retry-After": "36000"})
    after(bot, 12 * POLL)
    web[URL] = rss("back")
    assert (after(bot, 35000), after(bot, 1000)) == ([], ["back"])
    assert bot.tell("ben", "!rss list") == ["Feeds: News"]


def test_four_polls_run_at_once(bot, web):
    for number in range(6):
        follow(bot, web, name=f"F{number}", url=f"{URL}{number}")
        web[f"{URL}{number}"] = None
    bot.jump(POLL)
    assert len(bot.http.waiting) == 4
    bot.advance(31)
    assert len(bot.http.waiting) == 2


def test_polls_are_parsed_one_at_a_time_and_a_stuck_parse_holds_up_no_other(bot, web):
    for name in "AB":
        follow(bot, web, name=name, url=URL + name)
    web[URL + "B"] = rss("b")
    parse, bot.processes.answer = bot.processes.answer, None
    bot.jump(POLL)
    assert len(bot.processes.waiting) == 1
    bot.processes.answer = parse
    assert after(bot, 5) == ["b"]
    assert "too costly" in bot.tell("ann", "!rss info A")[0]


def test_polling_survives_a_clock_set_back(bot, web):
    follow(bot, web)
    bot.tell("ann", "!rss limit gap=5")
    for name in "ab":
        bot.clock.epoch -= 365 * 86400
        web[URL] = rss(name)
        assert after(bot) == [name]


def test_nothing_is_polled_for_a_channel_that_the_bot_has_left(bot, web):
    follow(bot, web)
    web[URL] = rss("c", "b", "a")
    bot.jump(POLL)
    assert titles(bot.said()) == ["a"]
    bot.finish(bot.bot.directory.change(channels.set_field, bot.room().id, "auto_join", False))
    bot.hear(":mediabot!b@h PART #lab")
    assert (after(bot), len(web.requests)) == ([], 2)
    bot.hear(":mediabot!b@h JOIN #lab")
    assert after(bot, 0) == ["b", "c"]


@pytest.mark.parametrize(
    ("meanwhile", "announced"),
    [
        ("", ["a"]),
        ("restart", ["a"]),
        ("drop", ["a"]),
        ("del News", []),
        ("set News enabled 0", []),
    ],
)
def test_a_line_that_waits_in_the_outbox_is_checked_as_it_leaves(bot, web, meanwhile, announced):
    follow(bot, web)
    bot.reload("[antiflood]\nSEND_INTERVAL_MS=2000")
    bot.jump(POLL - 1)
    for _ in range(8):
        bot.network.outbox.say("#lab", "filler")
    web[URL] = rss("a")
    bot.advance(1.5)
    if meanwhile == "restart":
        bot.restart()
    elif meanwhile == "drop":
        bot.server.stream.drop()
    elif meanwhile:
        bot.type("ann", f"!rss {meanwhile}")
    bot.advance(120)
    assert titles(bot.startup + bot.take()) == announced


def test_a_feed_removed_or_purged_during_its_poll_leaves_nothing(bot, web):
    follow(bot, web, "a")
    bot.tell("ann", "!rss limit gap=5")
    web[URL] = None
    bot.jump(POLL)
    bot.finish(bot.bot.directory.change(channels.unregister, bot.room().id))
    bot.http.take().respond(rss("b"))
    assert after(bot) == []
    for table in ("feed", "feed_seen", "feed_waiting", "feed_limit"):
        assert bot.query(f"SELECT * FROM {table}") == []


def test_a_poll_that_cannot_be_saved_is_not_repeated_at_once(bot, web, monkeypatch):
    def full(*_, **__):
        raise Unavailable("disk_full")

    follow(bot, web)
    web[URL] = rss("a")
    with monkeypatch.context() as patch:
        patch.setattr(feeds, "mark_seen", full)
        assert (after(bot), len(web.requests)) == ([], 2)
    assert after(bot, 60) == ["a"]


def test_what_appears_during_a_pause_is_not_announced(bot, web):
    follow(bot, web)
    assert bot.tell("ann", "!rss set news enabled OFF") == ["Feed News: off (every 30 min, max 5)."]
    web[URL] = rss("missed")
    assert (after(bot), len(web.requests)) == ([], 1)
    bot.tell("ann", "!rss set news enabled yes")
    assert after(bot, 0) == []
    web[URL] = rss("new", "missed")
    assert bot.tell("ann", "!rss set news interval 5") == ["Feed News: every 5 min, max 5."]
    assert after(bot, 300) == ["new"]


def test_under_a_gap_feeds_take_turns_with_their_newest_item_across_a_restart(bot, web):
    for name in "AB":
        follow(bot, web, name=name, url=URL + name)
    assert bot.tell("ann", "!rss limit gap=120") == ["Feeds on #lab: 2 h between items, 0 waiting."]
    web[URL + "A"], web[URL + "B"] = rss("a2", "a1"), rss("b1")
    assert after(bot) == ["a2"]
    web[URL + "A"], web[URL + "B"] = rss("a3"), rss("b2")
    assert after(bot) == []
    assert "2 waiting, next slot in 1 h 29 min" in bot.tell("ann", "!rss limit")[0]
    bot.restart()
    assert titles(bot.startup) + after(bot, 5200) == []
    assert [after(bot, 200), after(bot, 7200), after(bot, 7200)] == [["b2"], ["a3"], []]


def test_the_daily_limit_slides_and_can_be_lifted(bot, web):
    follow(bot, web)
    bot.tell("ann", "!rss limit daily=2")
    heard = []
    for number in range(4):
        web[URL] = rss(f"n{number}")
        heard += after(bot, 3600)
    assert heard == ["n0", "n1"]
    assert (after(bot, 20 * 3600), after(bot, 3600)) == ([], ["n3"])
    web[URL] = rss("n4")
    assert after(bot) == []
    bot.login("ann")
    said = bot.tell("ann", "!rss limit daily=0")
    assert "Feeds on #lab: no limit." in said
    assert titles(said) + after(bot, 0) == ["n4"]


def test_any_announcement_fits_one_line_and_never_cuts_its_link():
    random = Random(1)
    for _ in range(300):
        name, title = ("".join(random.choices("a é🦉", k=size)) + "x" for size in (79, 400))
        link = "https://a.test/" + "b" * random.randrange(500)
        line = wording.announcement(News(1, 1, 1, 1, name, title, link, "", 0), "en")
        assert len(f"\x01ACTION {line}\x01".encode()) <= 400
        assert line.endswith(link) or ("https" not in line and len(link) > 250)


def test_reading_leaves_polling_alone(bot, web):
    follow(bot, web, options="max=2")
    web[URL] = rss("top", dated("older", 1), dated("newest", 2))
    bot.login("ben")
    assert titles(bot.tell("ben", "!rss show news")) == ["top", "older"]
    assert titles(bot.tell("ben", "!rss latest NEWS")) == ["newest"]
    assert titles(bot.tell("ben", f"!rss probe {URL}")) == ["top"]
    assert bot.tell("ben", "!rss #lab show news") == ["Try again in 15 s."]
    assert after(bot) == ["older", "top"]
    web[URL] = rss("undated")
    assert "has a date" in bot.tell("ben", "!rss latest news")[0]


@pytest.mark.parametrize("command", ["show News", "latest News", f"probe {URL}"])
def test_reading_is_private_on_a_limited_channel(bot, web, command):
    follow(bot, web, dated("a", 1))
    bot.tell("ann", "!rss limit daily=1")
    bot.type("ann", f"!rss {command}")
    assert [line.split()[:2] for line in bot.take()] == [["NOTICE", "ann"]]


def test_names_with_spaces_and_both_places_for_the_channel(bot, web):
    follow(bot, web, name="Été max 2")
    assert bot.whisper("ann", "rss #lab set ete max 2 max 7") == [
        "Feed Été max 2: every 30 min, max 7."
    ]
    assert bot.whisper("ann", "rss list #lab") == ["Feeds: Été max 2"]
    assert bot.tell("ann", '!rss remove "ete max 2"') == ["Removed Été max 2."]
    assert bot.tell("ann", "!rss list") == ["#lab follows no feed."]
    assert bot.tell("ann", "!rss") == bot.tell("ann", "!rss help")
    assert bot.tell("ann", "!rss") == [
        "Usage: !rss <add|del|info|latest|limit|list|probe|set|show>. See !help rss"
    ]


@pytest.mark.parametrize(
    ("command", "answer"),
    [
        ("add NEWS https://b.test/", "already has"),
        (f"add Other {URL}", "already has"),
        ("add https://b.test/", "Usage"),
        ("add Other b.test", "Usage"),
        ("add Other ftp://b.test/", "not an http"),
        (f"add {'n' * 81} https://b.test/", "1 to 80"),
        ("add Other https://b.test/ interval=4", "5 to 1440"),
        ("add Other https://b.test/ interval=30mn", "5 to 1440"),
        ("add Other https://b.test/ max=0", "1 to 10"),
        ("add Other https://b.test/ colour=1", "Usage"),
        ("add Other https://b.test/ 5 5 5", "Usage"),
        ("add Other https://page.test/", "not RSS"),
        ("add Other https://gone.test/", "HTTP 404"),
        ("add Other https://inside.test/", "not public"),
        ("set News enabled maybe", "on or off"),
        ("set News max", "Usage"),
        ("set Other max 1", "no feed called Other"),
        ("limit gap=4", "5 to 10080 minutes, or 0"),
        ("limit daily=25", "1 to 24"),
    ],
)
def test_bad_input_is_explained_and_changes_nothing(bot, web, command, answer):
    follow(bot, web)
    web["https://page.test/"], web["https://gone.test/"] = "<html>", ("", 404)
    web["https://inside.test/"] = Unavailable("private_address")
    before = bot.query("SELECT * FROM feed")
    (said,) = bot.tell("ann", f"!rss {command}")
    assert answer in said
    assert bot.query("SELECT * FROM feed") == before


def test_rights(bot, web):
    follow(bot, web)
    assert "Log in" in bot.tell("ben", "!rss show News")[0]
    bot.login("ben", Level.USER, 399)
    for command in ("del News", "#lab del News", "set News max 1", "limit 5", f"add X {URL}x"):
        assert "level 400" in bot.tell("ben", f"!rss {command}")[0]
    assert URL in bot.tell("ann", "!rss info News")[0]
    assert bot.tell("ben", "!rss info News") == [
        "News | news.test | every 30 min, max 5 | last poll 0 s ago | next in 30 min"
    ]
    for command in ("list #lab", "#lab list", "info #lab News"):
        assert "not a channel of mine" in bot.tell("olga", f"!rss {command}", "#other")[0]


def test_rights_lost_during_the_first_fetch_add_nothing(bot, web):
    web[URL] = None
    bot.type("ann", f"!rss add News {URL}")
    bot.whisper("ann", "logout")
    bot.http.take().respond(rss())
    assert bot.query("SELECT * FROM feed") == []


def test_in_french(bot, web):
    bot.chanset("+LangFR")
    web[URL] = rss("a", "b")
    assert bot.tell("ann", f"!rss add Infos {URL}") == [
        "Flux Infos ajouté. 2 anciens articles ignorés ; relevé toutes les 30 min."
    ]


@pytest.mark.invariant
def test_a_whole_url_does_not_leave_once_its_reader_is_no_manager(bot, web):
    follow(bot, web)
    bot.reload("[antiflood]\nSEND_INTERVAL_MS=2000")
    for line in [*["!echo x"] * 6, "!rss info News"]:
        bot.type("ann", line)
    bot.login("ann", channel_level=399)
    bot.advance(60)
    assert URL not in " ".join(bot.said())
