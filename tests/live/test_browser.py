"""The pages in headless Chromium, under a path prefix behind a proxy."""

import contextlib
import http.client

import pytest

from mediabot.store.accounts import Level
from mediabot.testing.fakes import NEW_YEAR_2027 as NOW
from mediabot.testing.fakes import FakeClock
from mediabot.testing.harness import PASSWORD
from tests.support.browser import END, ENTER, HOME, LEFT, Browser
from tests.support.outside import wait_until
from tests.support.site import HUB, invented_history, sample, serving
from tests.support.web_server import WebServer

PREFIX = "/irc/stats"
CURVE = "document.querySelector('.curve.{}')?.getAttribute('d')"
OVERFLOWS = "return document.documentElement.scrollWidth > arguments[0]"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with Browser(tmp_path_factory.mktemp("profile")) as browser:
        yield browser


@contextlib.contextmanager
def behind_a_proxy(conf, clock):
    def forward(exchange):
        if not exchange.path.startswith(f"{PREFIX}/"):
            return exchange.respond(status=404)
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", visitor.port)) as inner:
            path = exchange.path.removeprefix(PREFIX)
            inner.request(exchange.command, path, exchange.body, dict(exchange.headers))
            reply = inner.getresponse()
            return exchange.respond(reply.read(), reply.status, dict(reply.headers))

    with serving(conf, clock) as visitor, WebServer(forward) as proxy:
        visitor.url = proxy.url + PREFIX
        yield visitor


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    conf = tmp_path_factory.mktemp("hub") / "hub.conf"
    conf.write_text(f"{HUB}[stream.patchy]\n[stream.new]\nLABEL=<b>New</b>\n")
    with behind_a_proxy(conf, FakeClock()) as visitor:
        visitor.site.streams["lab"].add(list(invented_history(NOW, 90)))
        ages = {9000: 10, 8700: 30, 5400: 20, 3900: 1200, 3600: 1500}
        visitor.site.streams["patchy"].add(
            [sample(NOW - age, n, servers=0) for age, n in ages.items()]
        )
        yield visitor


def show(browser, hub, address, width=1280):
    browser.complaints()
    browser.open(f"{hub.url}/{address}", width)
    browser.wait_for("#status b")


@pytest.mark.parametrize("width", [320, 1280])
@pytest.mark.parametrize(
    ("address", "status"),
    [("", "Live"), ("lab#90d", "Live"), ("patchy/", "Stale"), ("new", "No data yet")],
)
def test_each_state_fits_the_screen_with_no_complaint(browser, hub, width, address, status):
    show(browser, hub, address, width)
    assert browser.texts("#status b") == [status]
    assert not browser.run(OVERFLOWS, width)
    assert browser.texts("nav a")[-1] == "<b>New</b>"
    assert not browser.complaints()


def test_gaps_stay_gaps_and_unknown_is_not_zero(browser, hub):
    show(browser, hub, "patchy")
    assert browser.run(f"return {CURVE.format('users')}").count("M") == 3
    assert browser.texts("#cards .value")[:4] == ["1,500", "–", "0", "–"]
    assert browser.texts("#cards .change")[:3] == ["+1,490 (14,900%)", "not reported", "no change"]
    assert browser.texts("#summary tbody tr:first-child > *")[:5] == [
        "Users",
        "1,500",
        "10",
        "552",
        "1,500",
    ]


def test_all_of_it_works_by_keyboard(browser, hub):
    show(browser, hub, "patchy")
    browser.type(".plot", END + LEFT)
    assert browser.texts(".tip")[0] == "Dec 31, 2026, 22:55Users 1,200"
    browser.type(".plot", HOME)
    assert browser.texts(".tip b") == ["10"]
    browser.type("summary", ENTER)
    assert browser.wait_for("#observations tbody td")[::2] == ["1,500", "1,200", "20", "30", "10"]
    browser.type(".legend .users", ENTER)
    assert browser.run(f"return {CURVE.format('users')}") is None
    browser.type("#ranges [value='7d']", ENTER)
    browser.wait_for("main[data-range='7d']")
    assert browser.run("return csv.href") == f"{hub.url}/patchy/data.csv?range=7d"


def test_series_are_toggled_and_pointed_at(browser, hub):
    show(browser, hub, "lab#90d")
    browser.click(".legend .invisible_users")
    assert browser.run(f"return {CURVE.format('invisible_users')}").count("L") > 400
    browser.point_at(600, 450)
    assert [text.split()[0] for text in browser.wait_for(".tip p")] == ["Users", "Invisible"]


def test_it_refreshes_each_minute_and_says_when_it_cannot(browser, tmp_path):
    (conf := tmp_path / "hub.conf").write_text(f"{HUB}[main]\nLANG=fr")
    source = "setInterval = (tick, delay) => { window.timer = { tick, delay } }"
    spy = browser.devtools("Page.addScriptToEvaluateOnNewDocument", source=source)
    with behind_a_proxy(conf, FakeClock()) as hub:
        show(browser, hub, "lab")
        browser.devtools("Page.removeScriptToEvaluateOnNewDocument", **spy)
        hub.publish([sample(NOW, 1234)])
        assert browser.run("timer.tick(); return timer.delay") == 60_000
        browser.wait_for("#status.live")
    browser.run("timer.tick()")
    assert browser.wait_for("#status.unreachable b") == ["Actualisation impossible"]
    assert browser.texts(".value")[0] == "1\u202f234"


def test_the_console_from_login_to_logout_on_a_phone(browser, make_bot):
    bot = make_bot("[web]\nCONSOLE=1")
    bot.login("ann", Level.OWNER)
    bot.type("ben", "owls " + "hoot" * 100)
    bot.type("ben", "larks")
    bot.advance(2)
    with behind_a_proxy(bot.conf, bot.clock) as web:
        browser.complaints()
        browser.open(f"{web.url}/", 360)
        browser.type("[name=name]", "ann")
        browser.type("[name=password]", PASSWORD + ENTER)
        browser.wait_for("#logout")
        for link in ("td a", "[href^='log?']"):
            browser.click(link)
            assert not browser.run(OVERFLOWS, 360)
        browser.type("[name=q]", "larks" + ENTER)
        wait_until(lambda: browser.texts(".prose") == ["larks"], "the search")
        cookies = browser.devtools("Network.getCookies")["cookies"]
        assert {cookie["path"] for cookie in cookies} == {f"{PREFIX}/console"}
        assert browser.run("return document.cookie") == ""
        browser.click("#logout button")
        browser.wait_for("#login")
        assert not browser.complaints()
