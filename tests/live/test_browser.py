"""The pages in headless Chromium, under a path prefix behind a proxy."""

import contextlib
import http.client
import re
from functools import partial

import pytest

from mediabot.store.accounts import Level
from mediabot.testing.fakes import NEW_YEAR_2027 as NOW
from mediabot.testing.fakes import FakeClock
from mediabot.testing.harness import PASSWORD
from tests.support.browser import END, ENTER, HOME, LEFT, Browser
from tests.support.outside import wait_until
from tests.support.site import HUB, console_of, invented_history, sample, serving
from tests.support.web_server import WebServer

DAY, END_AT = 86400, int(NOW)
HOLE, PEAK = END_AT - 40 * DAY + 36_000, END_AT - 20 * DAY + 36_000
PREFIX = "/irc/stats"
CURVE = "document.querySelector('.curve.{}')?.getAttribute('d')"
OVERFLOWS = "return document.documentElement.scrollWidth > arguments[0]"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with Browser(tmp_path_factory.mktemp("profile")) as browser:
        yield browser


@contextlib.contextmanager
def behind_a_proxy(server):
    def forward(exchange):
        if not exchange.path.startswith(f"{PREFIX}/"):
            return exchange.respond(status=404)
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", visitor.port)) as inner:
            path = exchange.path.removeprefix(PREFIX)
            inner.request(exchange.command, path, exchange.body, dict(exchange.headers))
            reply = inner.getresponse()
            return exchange.respond(reply.read(), reply.status, dict(reply.headers))

    with server as visitor, WebServer(forward) as proxy:
        visitor.url = proxy.url + PREFIX
        yield visitor


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    conf = tmp_path_factory.mktemp("hub") / "hub.conf"
    conf.write_text(f"{HUB}[stream.patchy]\n[stream.holed]\n[stream.new]\nLABEL=<b>New</b>\n")
    with behind_a_proxy(serving(conf, FakeClock())) as visitor:
        visitor.site.streams["lab"].add(list(invented_history(NOW, 90)))
        ages = {9000: 10, 8700: 30, 5400: 20, 3900: 1200, 3600: 1500}
        visitor.site.streams["patchy"].add(
            [sample(NOW - age, n, servers=0) for age, n in ages.items()]
        )
        visitor.site.streams["holed"].add(list(holed_history()))
        yield visitor


def holed_history():
    """Ninety days, less 15 minutes of each and 4 hours of one, with one brief peak."""
    for at in range(END_AT - 90 * DAY, END_AT + 1, 300):
        if at % DAY not in {3900, 4200} and not HOLE < at < HOLE + 4 * 3600:
            yield sample(at, 900 if at == PEAK else 100 + at // 300 % 7)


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


def period(browser):
    return browser.run("return document.querySelector('main').dataset.range")


def span_after(browser, action):
    """Return the span that is shown once an action has changed it."""
    before = period(browser)
    action()
    wait_until(lambda: period(browser) != before, "another period")
    return [int(each) for each in period(browser).split("-")]


def widths(browser, selector):
    script = "return [...document.querySelector('.plot').querySelectorAll(arguments[0])]"
    return browser.run(f"{script}.map((each) => each.getBBox().width)", selector)


@pytest.mark.parametrize("width", [390, 1280])
def test_gaps_are_listed_and_marked_and_have_their_true_widths(browser, hub, width):
    show(browser, hub, "holed#90d", width)
    second = widths(browser, ".grid")[0] / (90 * DAY)
    lengths = sorted(round(each / second, -2) for each in widths(browser, ".gap"))
    assert lengths == [900] * 90 + [4 * 3600]
    *short, longest = sorted(widths(browser, ".gap-mark"))
    assert longest > 4.9
    assert all(0.9 < each < 2 for each in short)
    assert browser.run(f"return {CURVE.format('users')}").count("M") <= 31
    link = f"#gap-{HOLE}"
    row = ["Nov 22, 2026, 10:00", "Nov 22, 2026, 14:00", "4 hr"]
    assert browser.texts(f"tr:has({link}) > *") == row
    choose = partial(browser.tap, link) if width < 600 else partial(browser.type, link, ENTER)
    assert span_after(browser, choose) == [HOLE - 7200, HOLE + 6 * 3600]
    assert widths(browser, ".gap") == [pytest.approx(widths(browser, ".grid")[0] / 2, abs=1)]
    browser.run("history.back()")
    browser.wait_for("main[data-range='90d']")


def test_an_outage_at_either_edge_is_counted_and_shaded(browser, hub):
    show(browser, hub, f"patchy#{END_AT - 7200}-{END_AT}")
    assert browser.texts("#quality")[0].endswith("Gaps: 3")
    assert browser.texts("#gaps td") == [
        *("still going on", "1 hr"),
        *("Dec 31, 2026, 22:55", "25 min"),
        *("Dec 31, 2026, 22:30", "55 min"),
    ]
    minute = widths(browser, ".grid")[0] / 120
    assert [round(each / minute) for each in widths(browser, ".gap")] == [30, 25, 60]


@pytest.mark.parametrize(("pointer", "width"), [("touch", 390), ("mouse", 1280)])
def test_a_drag_zooms(browser, hub, pointer, width):
    show(browser, hub, "holed#24h", width)
    browser.reveal(".plot")
    left, y, right, _ = browser.box(".grid")
    places = [(left + (right - left) * share, y - 30) for share in (0.25, 0.4, 0.5)]
    span = span_after(browser, lambda: browser.stroke(pointer, *places))
    assert span == pytest.approx([END_AT - 18 * 3600, END_AT - 12 * 3600], abs=300)


def test_a_span_is_typed_and_zoomed_by_keyboard(browser, hub):
    show(browser, hub, "holed")
    browser.run("span.start.value = '2027-02-01T10:00'")
    browser.type("#span button", ENTER)
    assert browser.texts("#alert") == ["The start must be in the past, and before the end."]
    browser.run("span.start.value = '2026-12-31T10:00'; span.end.value = '2026-12-31T14:00'")
    start, end = span_after(browser, lambda: browser.type("#span button", ENTER))
    assert (start, end) == (END_AT - 14 * 3600, END_AT - 10 * 3600)
    assert span_after(browser, lambda: browser.type(".plot", "+")) == [end - 3600, end + 3600]
    assert span_after(browser, lambda: browser.type(".plot", "-")) == [end - 7200, end + 7200]


def test_a_tap_near_the_peak_chooses_it_and_shows_its_time(browser, hub):
    show(browser, hub, "holed#90d", 390)
    browser.reveal(".plot")
    left, _, right, _ = browser.box(".grid")
    x, y = left + (right - left) * (1 - (END_AT - PEAK) / (90 * DAY)), browser.box(".curve")[1]
    browser.stroke("touch", (x + 15, y + 15))
    assert browser.texts(".tip")[0] == "Dec 12, 2026, 10:00Users 900"
    left, _, right, bottom = browser.box(".tip")
    assert left >= 0
    assert right <= 390
    assert bottom <= y
    assert "Dec 12, 2026, 10:00" in browser.run("return summary.innerText")


def test_another_network_opens_on_the_same_period(browser, hub):
    show(browser, hub, "holed", 390)
    browser.tap("#ranges [value='30d']")
    browser.wait_for("main[data-range='30d']")
    browser.tap("nav a[href*=patchy]")
    browser.wait_for("main[data-stream=patchy][data-range='30d']")


def test_the_csv_of_the_period_is_saved(browser, hub, tmp_path):
    browser.devtools("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(tmp_path))
    show(browser, hub, "patchy#7d")
    browser.type("#csv", ENTER)
    wait_until((tmp_path / "patchy-7d.csv").exists, "the download")
    assert len((tmp_path / "patchy-7d.csv").read_text().splitlines()) == 6


@pytest.mark.parametrize(
    ("language", "mean", "unreachable"),
    [
        ("en", "1,234.4", "Cannot refresh"),
        ("fr", "1\u202f234,4", "Actualisation impossible"),
        ("es", "1234,4", "No se puede actualizar"),
    ],
)
def test_a_refresh_keeps_the_place_and_a_dead_server_is_named(
    browser, tmp_path, language, mean, unreachable
):
    (conf := tmp_path / "hub.conf").write_text(f"{HUB}[stream.other]\n[main]\nLANG={language}")
    source = "setInterval = (tick, delay) => { window.timer = { tick, delay } }"
    spy = browser.devtools("Page.addScriptToEvaluateOnNewDocument", source=source)
    with behind_a_proxy(serving(conf, clock := FakeClock())) as hub:
        # The mean is 1234.446, and there are too many samples for each to be a point.
        history = [sample(NOW - 300 * age, 1234 + (age < 446)) for age in range(1000)]
        hub.site.streams["lab"].add(history)
        show(browser, hub, "lab#7d", 390)
        browser.devtools("Page.removeScriptToEvaluateOnNewDocument", **spy)
        assert browser.texts("#summary td")[2] == mean
        browser.type(".plot", END + LEFT * 5)
        place = browser.texts(".tip")
        clock.elapsed += 300
        hub.publish([sample(NOW + 300, 7)])
        assert browser.run("timer.tick(); return timer.delay") == 60_000
        wait_until(lambda: browser.texts(".value")[0] == "7", "the refresh")
        assert browser.texts(".tip") == place
        assert not re.search(r"[{}]|undefined|NaN", browser.texts("body")[0])
        assert not browser.run(OVERFLOWS, 390)
        assert not browser.complaints()
    told = {""}
    for control in ("#ranges [value='1h']", "#csv", "nav a[href*=other]"):
        browser.type(control, ENTER)
        told |= wait_until(lambda: set(browser.texts("#alert")) - told, "an alert")  # noqa: B023
    assert browser.texts("#status b") == [unreachable]
    assert (browser.run("return location.hash"), browser.texts(".value")[0]) == ("#7d", "7")


def test_the_console_from_login_to_logout_on_a_phone(browser, make_bot):
    bot = make_bot("[web]\nCONSOLE=1")
    bot.login("ann", Level.OWNER)
    bot.type("ben", "owls " + "hoot" * 100)
    bot.type("ben", "larks")
    bot.advance(2)
    with behind_a_proxy(console_of(bot)) as web:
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
