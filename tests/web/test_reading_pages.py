"""Activity, the audit trail, spending, the reference, quotes and what is published."""

import html
import re

import pytest

from mediabot.features.quotes import queries as quotes
from mediabot.services.ai import spending
from mediabot.services.console import public
from mediabot.store import audit, log
from mediabot.store.accounts import Level
from mediabot.store.signatures import Signature
from mediabot.testing.fakes import NEW_YEAR_2027 as NOW
from mediabot.text import day_of
from tests.support.site import Visitor, console_of

DAY, TODAY = 86400, day_of(NOW)
SETTINGS = """[web]\nCONSOLE=1\n[main]\nBOT_NICKS=Robo[1]
[local]\nMODEL=tiny\nBASE_URL=http://127.0.0.1:9/v1\nPRICE_IN=1000\nPRICE_OUT=2000"""
PUBLIC = ["public-quotes", "public-factoids", "public-channel-commands"]
FLAGS = "+PublicQuotes +PublicFactoids +PublicCommands"


@pytest.fixture
def bot(make_bot):
    return make_bot(SETTINGS)


@pytest.fixture
def web(bot):
    bot.login("ann", Level.OWNER)
    with console_of(bot) as visitor:
        visitor.log_in("ann")
        yield visitor


def write(bot, query, *arguments):
    return bot.finish(bot.bot.db.write(query, *arguments))


def words(page):
    return html.unescape(" ".join(re.sub("<[^>]+>", " ", page).split()))


def section(page, title):
    return re.search(f"<h2>{title}</h2>(.*?)</section>", page)[1]


def figures(page, title):
    found = re.findall("<dt>(.*?)</dt><dd>(.*?)</dd>", section(page, title))
    return {label: int(amount) for label, amount in found if amount != "0"}


def test_activity_is_counted_by_hour_weekday_and_month_and_ranked_without_bots(bot, web):
    # The first of January 2027 is a Friday.
    talk = [(400, 9, "old", 7), (8, 21, "ben", 4), (2, 21, "cat", 3), (2, 5, "robo{1}", 9)]
    for days_ago, hour, nick, count in talk:
        at = int(NOW) - days_ago * DAY + hour * 3600
        write(bot, log.append, [(1, at, 0, nick, f"{nick}!u@h", "", 0, "hi")] * count, [])
    page = web.console_page("activity", channel=1)
    assert figures(page, "By hour") == {"05:00": 9, "21:00": 7}
    assert figures(page, "By weekday") == {"Wed": 12, "Thu": 4}
    assert figures(page, "Over the years") == {"2025-11": 7, "2026-12": 16}
    assert words(section(page, "Top speakers")) == "ben 4 cat 3"
    week, ever = (web.console_page("activity", channel=1, days=days) for days in (7, "all"))
    assert figures(week, "By day") == {"2026-12-30": 12}
    assert words(section(ever, "Top speakers")) == "old 7 ben 4 cat 3"


@pytest.mark.parametrize(
    ("query", "expected", "totals"),
    [
        ({"q": "chanset nocolors"}, ["+NoColors"], "done 1 refused 0 failed 0"),
        ({"account": "BEN"}, ["now", "+NoColors"], "done 1 refused 2 failed 0"),
        ({"in": "#Attic"}, ["100%"], "done 0 refused 0 failed 1"),
        ({"q": "%"}, ["100%"], "done 0 refused 0 failed 1"),
        ({"outcome": "refused"}, ["now"], "done 0 refused 2 failed 0"),
        ({"from": "1970-01-02", "to": "1970-01-02"}, ["100%"], "done 0 refused 0 failed 1"),
        ({"q": "nothing"}, [], "done 0 refused 0 failed 0 No record matches."),
    ],
)
def test_the_audit_trail_is_filtered_and_totalled(bot, web, query, expected, totals):
    write(bot, audit.add, audit.Record(5, "ben", "default", "#lab", "chanset", "+NoColors"))
    write(bot, audit.add, audit.Record(DAY, "cat", "default", "#attic", "say", "100%", "failed"))
    for at in (3 * DAY, 3 * DAY + 9):
        write(bot, audit.add, audit.Record(at, "ben", "", "", "die", "now", "refused"))
    page = web.console_page("audit", **query)
    assert re.findall("</code> (.*?)</bdi>", page) == expected
    assert totals in words(page)


def test_spending_is_totalled_by_period_with_its_cost(bot, web):
    for days_ago in range(40):
        write(bot, spending.add, spending.Spent(TODAY - days_ago, "local", "tiny", 2, 1, 900, 50))
    write(bot, spending.add, spending.Spent(TODAY, "tavily", "basic", 5, 0, 0, 0))
    page = words(web.console_page("ai"))
    assert "The last 7 days 19 7 6,300 350 7 USD" in page
    assert "Total 65 30 27,000 1,500 30 USD" in page
    query = {"from": "2026-12-21", "to": "2026-12-29", "provider": "local", "by": "week"}
    weeks = words(section(web.console_page("ai", **query), "Over the period"))
    assert weeks.endswith("2026-12-28 4 2 1,800 100 2 USD 2026-12-21 14 7 6,300 350 7 USD")
    for first, last in [("1970-01-01", "1970-01-02"), ("2030-01-01", "2031-01-01")]:
        assert "Total " not in words(web.console_page("ai", **{"from": first, "to": last}))


@pytest.mark.parametrize(
    ("typed", "expected"), [("2", [2, 3]), ("#2", [2]), ("BEN", [3, 1]), ("owl", [2]), ("9", [])]
)
def test_a_quote_is_found_by_its_number_its_words_or_who_added_it(bot, web, typed, expected):
    for nick, text in [("ben", "first"), ("cat", "owls"), ("cat", "ben has 2")]:
        write(bot, quotes.add, 1, text, Signature(nick, nick, "", 0), NOW)
    page = web.console_page("quotes", channel=1, q=typed)
    assert re.findall(r'"No.">(\d+)', page) == list(map(str, expected))


def test_the_reference_has_the_commands_of_plugins_and_scripts(make_bot, tmp_path):
    (tmp_path / "brew.py").write_text("")
    plugins = f"[plugins]\nAUTOLOAD=1\nENABLED=weather,ScriptDryRun\nSCRIPT_DIR={tmp_path}"
    bot = make_bot(f"{SETTINGS}\n{plugins}\n[plugins.ScriptDryRun]\nROUTES=brew=brew.py")
    bot.login("ann")
    with console_of(bot) as web:
        web.log_in("ann")
        page = web.console_page("commands")
    assert {"!echo", "!brew", "!weather"} <= set(re.findall(r"<code>(!\w+)", page))


def fill(bot, channel):
    for line in ("!q add owls {}", "!learn tea = owls {}", "!addcmd {} hoot message General owls"):
        bot.type("ann", line.format(channel), channel)


@pytest.mark.invariant
def test_nothing_is_public_until_the_channel_s_owner_says_so(bot, web):
    bot.type("ann", "!addchan #attic")
    for channel in ("#lab", "#attic"):
        fill(bot, channel)
    bot.type("ann", "!addcmd #lab later message General suspended")
    bot.type("ann", "!holdcmd #lab later on")
    bot.type("ann", "!addcmd everywhere message General global", "mediabot")
    stranger = Visitor(web.port)

    def shown(channel_id):
        replies = [stranger.get(f"/console/{each}?channel={channel_id}") for each in PUBLIC]
        assert not re.search("#attic|suspended|global|>ann<", "".join(r.text for r in replies))
        return [(reply.status, "owls" in reply.text) for reply in replies]

    bot.login("ben", channel_level=499)
    bot.type("ben", f"!chanset {FLAGS}")
    assert shown(1) == [(404, False)] * 3
    assert "#lab" not in stranger.get("/console/public").text
    bot.login("cat", channel_level=500)
    bot.type("cat", f"!chanset {FLAGS}")
    assert (shown(1), shown(2)) == ([(200, True)] * 3, [(404, False)] * 3)
    assert re.findall("#[a-z]+", stranger.get("/console/public").text) == ["#lab"]
    assert stranger.get("/console/public-log?channel=1").status == 404
    assert stranger.request("POST", "/console/public-quotes?channel=1", "form=add").status == 405
    bot.type("ben", "!chanset -PublicFactoids")
    assert shown(1) == [(200, True), (404, False), (200, True)]


def test_one_stranger_cannot_keep_the_bot_busy(bot, web, monkeypatch):
    monkeypatch.setattr(public, "PAGES_PER_CLIENT", (2, 30))
    assert [web.get("/console/public").status for _ in range(3)] == [200, 200, 429]
    assert web.get("/console/").status == 200
