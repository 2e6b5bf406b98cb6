"""The console in Chromium, and `mediabot ctl`, against one real bot on InspIRCd."""

import contextlib
import re
import socket
import sqlite3
import stat
import time
from types import SimpleNamespace

import pytest

from mediabot import built_in
from mediabot.services.ai import spending
from mediabot.store import channels, log, schema
from mediabot.store.files import DATABASE_NAME
from mediabot.testing.harness import PASSWORD
from mediabot.text import DAY_SECONDS, day_of, utc_minute
from tests.support.browser import Browser
from tests.support.console import DESKTOP, PHONE, Operator
from tests.support.feeds import rss
from tests.support.ircd import Ircd
from tests.support.live import BotProcess, Client, mediabot
from tests.support.outside import free_port, wait_until
from tests.support.site import Visitor, WebProcess
from tests.support.web_server import WebServer

TODAY = day_of(time.time())
SETTINGS = """
[main]
BOT_NICKS=robo
[web]
CONSOLE=1
PORT={port}
[network_stats]
ENABLED=1
LABEL=ExampleNet
[fetch]
ALLOW_HOSTS=127.0.0.1:{feed_port}
[connection]
CONN_CHANNELS=#lab,#closed
[connection.broken]
CONN_SERVER=127.0.0.1
CONN_PORT={closed_port}
CONN_TLS=0
"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """ann is the Owner and an operator of #lab, where ben is too. #closed is by invitation."""
    folder, port, feeds = tmp_path_factory.mktemp("console"), free_port(), {}
    with contextlib.ExitStack() as stack:
        enter = stack.enter_context
        ircd = enter(Ircd("inspircd", throttles=False))
        site = enter(WebServer(lambda exchange: exchange.respond(*feeds[exchange.path])))
        closed = enter(socket.socket())  # Bound but not listening, so it refuses.
        closed.bind(("127.0.0.1", 0))
        settings = SETTINGS.format(
            port=port, feed_port=site.port, closed_port=closed.getsockname()[1]
        )
        ann, ben = enter(Client(ircd.port, "ann")), enter(Client(ircd.port, "ben"))
        ann.send("JOIN #closed", "MODE #closed +i")
        ann.expect(r"MODE #closed :?\+i")
        bot = enter(BotProcess(folder, ircd.port, settings))
        bot.add_user("ann")
        bot.add_user("ben", "User")
        add_a_past(bot.data / DATABASE_NAME)
        enter(WebProcess(bot.conf))
        browser, url = enter(Browser(folder / "profile")), f"http://127.0.0.1:{port}"
        lab = SimpleNamespace(
            ann=ann, ben=ben, bot=bot, browser=browser, feeds=feeds, port=port, site=site, url=url
        )
        start(lab)
        yield lab


def add_a_past(path):
    """Twelve days of 40 lines each, mostly another bot's, and of AI calls."""
    with (
        contextlib.closing(schema.open_database(str(path), built_in.schema())) as db,
        schema.transaction(db),
    ):
        channels.register(db, "default", ["#lab"], str.lower, 0)
        for day in range(TODAY - 12, TODAY):
            said = [("robo" if n % 4 else "cleo", f"tick {TODAY - day}-{n}") for n in range(40)]
            at = day * DAY_SECONDS + 9 * 3600
            log.append(db, [(1, at, 0, who, f"{who}!u@h", "", 0, text) for who, text in said], [])
            spending.add(db, spending.Spent(day, "local", "tiny", 3, 0, 100, 10))


def start(lab):
    lab.bot.start()
    lab.ann.expect(":mediabot.* JOIN :?#lab")
    set_ops(lab, "+o")


def set_ops(lab, change):
    lab.ann.send(f"MODE #lab {change} mediabot")
    lab.ann.expect(f"MODE #lab \\{change} :?mediabot")
    lab.ann.send("PRIVMSG mediabot :echo synced")
    lab.ann.expect("NOTICE ann :synced")


def answer_to_ben(lab, line):
    lab.ben.send("PING caught-up")
    lab.ben.expect("caught-up")
    return lab.ben.ask(line)


def ctl(lab, *words):
    return mediabot("ctl", "--conf", lab.bot.conf, *words)


@pytest.fixture(params=[DESKTOP, PHONE], ids=["keyboard", "touch"])
def ann(request, lab):
    """She is logged in. `page` opens one of #lab's."""
    ann = Operator(lab.browser, lab.url, request.param)
    ann.page = lambda address: ann.open(f"{address}?channel={channel_id(lab)}")
    if "Log out" not in ann.open("account"):
        ann.log_in("ann")
    lab.browser.complaints()
    return ann


def channel_id(lab):
    with contextlib.closing(sqlite3.connect(lab.bot.data / DATABASE_NAME)) as db:
        return db.execute("SELECT id FROM channel WHERE name = '#lab' ORDER BY id").fetchone()[0]


def test_home_shows_each_network_and_channel_as_it_is(lab, ann):
    wait_until(lambda: "The server refused" in ann.open(""), "the refusal of #closed")
    assert re.search(r"Connected.*mediabot.*127.0.0.1:\d+.*\d+ ms.*\d+ line", ann.row("default"))
    assert re.search("Not connected.*refused", ann.row("broken"))
    assert re.search("Not joined.*invite", ann.row("#closed"))
    assert re.search("Joined.*yes.*2", ann.row("#lab"))
    assert "2 people are here @ann ben" in ann.follow(f"[href='channel?channel={channel_id(lab)}']")
    assert not lab.browser.complaints()


def test_flags_rules_and_levels(lab, ann):
    ann.page("flags")
    assert ann.in_row("NoColors", "flag") == "#lab is now +NoColors."
    assert ann.in_row("NoColors", "flag") == "#lab is now -NoColors."
    assert ann.send("describe", text="Owls <b>only</b>") == "Saved."
    assert "Owls <b>only</b>" in ann.page("channel")
    ann.page("rules")
    assert "Switched off" in ann.send("disable", what="8ball")
    assert "level 25 and above" in ann.send("limit", what="uptime", level="25")
    assert "level 25" in answer_to_ben(lab, "!uptime")
    assert all("usual" in ann.in_row(name, "enable") for name in ("8ball", "uptime"))
    ann.page("levels")
    assert ann.send("grant", name="ben", level="100") == "ben has level 100 on #lab."
    assert ann.erase("ben", "revoke") == "ben has no level on #lab."


def test_bans_and_quiets_are_shown_as_the_server_has_them(lab, ann):
    lab.ann.send("MODE #lab +b *!*@by-hand.test")
    lab.ann.expect("by-hand")
    ann.page("bans")
    ann.send("ban", "ban", target="*!*@spam.test", duration="2h", reason="10 adverts")
    assert re.search(r"\d+ ban.*In force.*\d\d:\d\d.*10 adverts", ann.row("spam.test"))
    ann.send("ban", "quiet", target="ben!*@*", duration="perm")
    assert re.search("quiet.*In force.*for good", ann.row("ben!*@*"))
    lab.ben.send("PRIVMSG #lab :unheard")
    lab.ben.expect(" 404 ")
    for mask in ("ben!*@*", "by-hand.test", "spam.test"):
        ann.erase(mask, "lift")
        lab.ann.expect(f"MODE #lab -b .*{re.escape(mask)}")
    set_ops(lab, "-o")
    assert "not an operator" in ann.send("ban", "kickban", target="*!*@late.test", duration="1h")
    assert "Not on the server" in ann.row("late.test")
    ann.erase("late.test", "lift")
    set_ops(lab, "+o")
    assert not ann.row(".test")


def test_filters(lab, ann):
    ann.page("filters")
    assert "Banned (warn)" in ann.send("add", words="casino*, free money", action="warn")
    assert "caught (warn)" in ctl(lab, "filter test #lab casinos").stdout
    assert all("No longer banned" in ann.erase(words) for words in ("casino*", "free money"))
    assert "caps report 90%" in ann.send("caps", action="report", percent="90")
    assert "caps off" in ann.send("caps", action="off")
    for kind in ("links", "colours"):
        assert f"{kind} report" in ann.send(kind, action="report")
        assert f"{kind} off" in ann.send(kind, action="off")


def test_quotes_and_factoids(lab, ann):
    ann.page("quotes")
    number = re.fullmatch(r"Quote (\d+) saved.", ann.send("add", text="#closed <i>hoot</i>"))[1]
    assert "#closed <i>hoot</i>" in answer_to_ben(lab, f"!q {number}")
    assert ann.erase("hoot") == f"Quote {number} deleted."
    assert ctl(lab, "chanset #lab +Factoids").returncode == 0
    ann.page("factoids")
    assert ann.send("learn", keyword="house rules", text="a = b") == "Learnt house rules."
    ann.in_row("house rules", "edit")
    assert "It was: a = b" in ann.send("learn", text="Be kind.")
    assert "Be kind." in answer_to_ben(lab, "!whatis house rules")
    assert ann.erase("house rules", "forget") == "Forgot house rules."


@pytest.mark.parametrize("address", ["custom", "channel-commands"])
def test_custom_commands(lab, ann, address):
    ann.page(address)
    assert "is ready" in ann.send("add", name="tea", text="message for %n")
    assert answer_to_ben(lab, "!tea") == "message for ben"
    ann.in_row("!tea", "edit")
    ann.send("modify", kind="message", text="Tea!")
    ann.in_row("!tea", "hold")
    assert "on hold" in ann.row("!tea")
    ann.in_row("!tea", "resume")
    assert answer_to_ben(lab, "!tea") == "Tea!"
    ann.erase("!tea")
    assert not ann.row("!tea")


def test_feeds(lab, ann):
    lab.feeds["/news"] = (rss("B", "A"),)
    ann.page("feeds")
    assert "2 old items" in ann.send("add", name="Owl max News", url=f"{lab.site.url}/news")
    assert re.search(r"/news.*30 min.*\d\d:\d\d", ann.row("Owl max News"))
    ann.in_row("Owl", "pause")
    assert "off" in ann.row("Owl")
    ann.in_row("Owl", "resume")
    ann.in_row("Owl", "edit")
    ann.send("set", setting="interval", value="45")
    assert "45 min" in ann.row("Owl")
    ann.erase("Owl")
    assert not ann.row("Owl")


def test_accounts_and_one_s_own_password(lab, ann):
    ann.open("users")
    assert "register cleo <password>" in ann.send("add", name="cleo", level="User")
    ann.in_row("cleo", "edit")
    assert ann.send("level", level="Master") == "cleo is now Master."
    assert "register cleo <password>" in ann.erase("cleo", "reset")
    assert ann.erase("cleo") == "cleo is deleted."
    for old, new in [(PASSWORD, "battery-staple"), ("battery-staple", PASSWORD)]:
        ann.follow(".who")
        assert ann.send("password", old=old, new=new, again=new) == "Your password is changed."
        assert not ann.log_in("ann", new)


def test_the_audit_trail_says_once_what_happened(lab, ann):
    refused = ctl(lab, f"invite #lab nobody{ann.width}")
    assert (refused.returncode, "The server refused" in refused.stderr) == (1, True)
    assert ctl(lab, "chanset #lab -NoColors +Log +DidYouMean").returncode == 0
    ann.open("audit")
    newest = lab.browser.texts("tbody tr")[:2]
    assert re.search(r"chanset -NoColors \+Log \+DidYouMean.*done", newest[0])
    assert re.search(f"invite nobody{ann.width}.*refused", newest[1])


def set_day(lab, name, days_ago):
    """A date field's own picker is the system's."""
    script = "document.querySelector(`[name=${arguments[0]}]`).value = arguments[1]"
    lab.browser.run(script, name, utc_minute((TODAY - days_ago) * DAY_SECONDS)[:10])


def search(lab, ann, **fields):
    lab.browser.run("document.querySelector('[role=search]').id = 'search'")
    ann.send("search", **fields)
    return ann.text


def test_a_line_of_ten_days_ago_is_found_and_read_among_the_others(lab, ann):
    ann.page("log")
    set_day(lab, "day", 10)
    ann.follow(".days button")
    assert lab.browser.texts(".talk .prose")[0] == "tick 10-0"
    set_day(lab, "to", 9)
    search(lab, ann, q="10-20", nick="cleo")
    ann.follow(".talk a")
    assert lab.browser.texts("li[aria-current] .prose") == ["tick 10-20"]
    assert 0 < lab.browser.box("li[aria-current]")[1] < 900
    assert {"tick 11-39", "tick 9-0"} <= set(lab.browser.texts(".talk .prose"))
    assert not lab.browser.complaints()


def test_what_was_just_said_is_searched(lab, ann):
    lab.ann.send("PRIVMSG #lab :a Zeppelin over 新東京駅", "TOPIC #lab :Airship week")
    wait_until(lambda: "Airship week" in ann.page("log"), "the log")
    found = {
        "zeppel": "a Zeppelin",
        "東京": "新東京駅",
        "ann:": "a Zeppelin",
        "airship": "the topic",
    }
    for typed, expected in found.items():
        ann.page("log")
        assert expected in search(lab, ann, q=typed)


def test_activity_spending_and_the_audit_trail_are_summed_and_filtered(lab, ann):
    ann.page("activity")
    assert lab.browser.texts(".ranking li")[0] == "cleo120"
    assert "09:00" in "".join(lab.browser.texts(".pair .bars title"))
    assert "robo" not in ann.follow("[href$='days=all']")
    ann.open("ai")
    set_day(lab, "from", 7)
    search(lab, ann)
    assert ann.row("Total") == "Total21070070"
    assert ctl(lab, "chanset #lab -Karma").returncode == 0
    ann.open("audit")
    search(lab, ann, q="chanset karma")
    assert {"-Karma" in row for row in lab.browser.texts("tbody tr")} == {True}


def test_quotes_are_found_and_published(lab, ann):
    number = re.search(
        r"\d+", answer_to_ben(lab, f"!q add hoot at width {ann.width}").split(" :")[-1]
    )[0]
    for typed in (f"#{number}", "Ben"):
        ann.page("quotes")
        assert f"width {ann.width}" in search(lab, ann, q=typed)
    address = f"/console/public-quotes?channel={channel_id(lab)}"
    for status in (404, 200):
        assert Visitor(lab.port).get(address).status == status
        ann.page("flags")
        ann.in_row("PublicQuotes", "flag")
    assert Visitor(lab.port).get(address).status == 404


@pytest.mark.parametrize("ann", [PHONE], indirect=True)
def test_no_table_hides_a_column_on_a_phone(lab, ann):
    ann.page("channel")
    links = "return [...document.querySelectorAll('nav a')].map(a => a.getAttribute('href'))"
    ends = "return [...document.querySelectorAll('td')].map(e => e.getBoundingClientRect().right)"
    for address in lab.browser.run(links):
        ann.open(address)
        assert max(lab.browser.run(ends), default=0) <= PHONE, address


def test_the_dashboard_shows_what_the_server_counted(lab):
    wait_until(lambda: Visitor(lab.port).json("/default/data")["latest"], "a sample")
    lab.browser.open(f"{lab.url}/default#1h", PHONE)
    assert lab.browser.wait_for("#status b") == ["Live"]
    assert lab.browser.texts("#gaps tbody th") == ["no earlier observation"]
    lab.browser.tap(".plot")
    assert lab.browser.texts(".tip .missing")[0].startswith("Gap")


def test_a_link_leads_through_the_login_and_an_older_tab_can_log_out(lab, ann):
    wanted = f"log?channel={channel_id(lab)}&q=caf%C3%A9+noir"
    ann.follow("#logout button")
    ann.open(wanted)
    ann.log_in("ann")
    assert ann.address == f"/console/{wanted}"
    with lab.browser.second_tab():
        ann.open("login")
        ann.log_in("ben")
    ann.follow("#logout button")
    assert "Log in" in ann.open("")


def test_a_near_miss_leads_to_its_page(lab, ann):
    ann.open(f"log/?channel={channel_id(lab)}")
    assert ann.address == f"/console/log?channel={channel_id(lab)}"
    for address in ("ExampleNet", "default/"):
        ann.open(f"../{address}")
        assert ann.address == "/default"
    assert "There is no such page." in ann.open("../nothing/here")


def test_ctl_answers_on_standard_output_and_fails_as_irc_would(lab):
    assert stat.S_IMODE((lab.bot.data / "mediabot.sock").stat().st_mode) == 0o600
    assert ctl(lab, "echo", "héllo", "there").stdout == "héllo there\n"
    assert ctl(lab, "say #lab from a script").returncode == 0
    lab.ben.expect("PRIVMSG #lab :from a script")
    refusals = {
        "needs Master": ("--as", "ben", "die"),
        "Did you mean uptime": ("uptiem",),
        "no account called zed": ("--as", "zed", "uptime"),
        "default, broken": ("--network", "x", "uptime"),
        "one line": ("say #lab a\nQUIT",),
    }
    for cause, words in refusals.items():
        done = ctl(lab, *words)
        assert (done.returncode, done.stdout, cause in done.stderr) == (1, "", True), done.stderr


def test_while_the_bot_is_down_the_dashboard_works_and_then_a_failed_poll_shows(lab):
    ann = Operator(lab.browser, lab.url, PHONE)
    lab.feeds["/gone"] = (rss("A"),)
    assert ctl(lab, f"rss add #lab Gone {lab.site.url}/gone").returncode == 0
    lab.bot.stop()
    assert "The bot is not running." in ann.open("")
    assert ctl(lab, "uptime").returncode == 69
    assert "counts" in Visitor(lab.port).get("/default/data").text
    lab.feeds["/gone"] = ("", 500)
    with contextlib.closing(sqlite3.connect(lab.bot.data / DATABASE_NAME)) as db, db:
        db.execute("UPDATE feed SET due_at = 0")
    start(lab)
    ann.open("")
    ann.log_in("ann")
    wait_until(lambda: "failing" in ann.open(f"feeds?channel={channel_id(lab)}"), "the poll")
    assert ctl(lab, "rss del #lab Gone").returncode == 0
