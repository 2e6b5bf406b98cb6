import html
import re
from random import Random
from unittest.mock import Mock

import pytest

from mediabot import built_in
from mediabot.core.accounts import passwords
from mediabot.features.custom import queries as custom_commands
from mediabot.features.factoids import queries as factoids
from mediabot.features.filters import queries as filters
from mediabot.features.moderation import queries as bans
from mediabot.features.quotes import queries as quotes
from mediabot.features.rss import queries as feeds
from mediabot.features.staff import queries as staff
from mediabot.i18n import Text
from mediabot.runtime.errors import Unavailable
from mediabot.services.ai import spending
from mediabot.services.alerts import Alert
from mediabot.services.console import sessions
from mediabot.services.console.html import tag, to_html
from mediabot.services.console.layout import all_pages
from mediabot.store import accounts, audit, channels, snapshot
from mediabot.store.accounts import Level
from mediabot.store.signatures import Signature
from mediabot.text import day_of
from mediabot.web.console import clients
from mediabot.web.messages import Request
from tests.support.site import Visitor, console_of

PAGES = all_pages(built_in.features())

SETTINGS = "[web]\nCONSOLE=1\nHOSTS=Bot.example\nTRUSTED_PROXIES=127.0.0.1\n"
MARKUP = "<script>alert(1)</script>"
BY_ANN = Signature("ann", "ann", "", 0)
OF_CHANNEL = {address for address, page in PAGES.items() if page.of_channel}
FOR_MEMBERS = {"channel", "levels"}
FOR_STAFF, FOR_MANAGERS = {"alerts", "bans"}, {"flags", "rules", "filters"}
WITHOUT_TEXT = {"alerts", "levels", "rules", "account", "activity"}  # `fill` gives them none.


@pytest.fixture
def bot(make_bot):
    return make_bot(SETTINGS)


@pytest.fixture
def web(bot):
    with console_of(bot) as visitor:
        yield visitor


def enter(bot, web, level=Level.USER, channel_level=None):
    account = bot.login("ann", level, channel_level)
    assert web.log_in("ANN").status == 303
    return account


def change(bot, query, *arguments):
    return bot.finish(bot.bot.directory.change(query, *arguments))


def page(bot, web, address, query="", channel="#lab"):
    return web.get(f"/console/{address}?channel={bot.room(channel).id}&{query}")


def fill(bot, channel, text):
    room_id, now = bot.room(channel).id, int(bot.bot.now())
    bot.type("olga" if channel == "#other" else "ben", text, channel)
    bot.advance(2)
    change(bot, channels.set_field, room_id, "description", text)
    change(bot, quotes.add, room_id, text, BY_ANN, now)
    change(bot, factoids.put, room_id, factoids.Factoid("word", text, now, 0, BY_ANN))
    change(bot, staff.save, [Alert(room_id, now, "ben", "report", "", text, True)], [])
    change(
        bot,
        bans.put,
        bans.Ban(room_id, "ban", "*!*@x", "b", "*!*@x", "", 1, text, "ann", now, now + 90),
    )
    change(bot, filters.save, room_id, [filters.Filter("word", "x", text, "kick")])
    own = custom_commands.CustomCommand("own", True, "General", text, None, 0, channel_id=room_id)
    change(bot, custom_commands.put, own)
    change(bot, feeds.add, room_id, text, "https://feed.test/private-token", 30, 3)


@pytest.mark.invariant
def test_no_page_shows_without_a_login(web):
    for address in [*PAGES, "nothing"]:
        reply = web.get(f"/console/{address}?channel=1", Cookie="mediabot_session=made-up")
        assert (reply.status, reply.headers["Location"][:6], reply.body) == (303, "login?", b"")


@pytest.mark.invariant
@pytest.mark.parametrize(
    ("level", "channel_level", "own", "others"),
    [
        (Level.USER, None, set(), set()),
        (Level.USER, 0, FOR_MEMBERS, set()),
        (Level.USER, 1, OF_CHANNEL - FOR_STAFF - FOR_MANAGERS, set()),
        (Level.USER, 75, OF_CHANNEL - FOR_MANAGERS, set()),
        (Level.USER, 450, OF_CHANNEL, set()),
        (Level.ADMINISTRATOR, None, set(), set()),
        (Level.MASTER, None, OF_CHANNEL, OF_CHANNEL),
    ],
)
def test_who_sees_what(bot, web, level, channel_level, own, others):
    enter(bot, web, level, channel_level)
    for channel, allowed in {"#lab": own, "#other": others}.items():
        fill(bot, channel, f"secret{channel[1:]}")
        replies = {address: page(bot, web, address, channel=channel) for address in OF_CHANNEL}
        assert {name for name, reply in replies.items() if reply.status == 200} == allowed
        telling = {name for name, reply in replies.items() if "secret" in reply.text}
        assert allowed - WITHOUT_TEXT <= telling <= allowed
        assert (channel in web.get("/console/").text) == bool(allowed)
    assert not any("secretother" in page(bot, web, address).text for address in OF_CHANNEL)
    statuses = {web.get(f"/console/{address}").status for address in ("users", "audit", "ai")}
    assert statuses == {200 if level >= Level.MASTER else 403}


@pytest.mark.invariant
@pytest.mark.parametrize("level", [399, 449, 450])
def test_chansets_and_whole_feed_addresses_are_for_managers(bot, web, level):
    enter(bot, web, channel_level=level)
    fill(bot, "#lab", "hello")
    change(bot, channels.set_field, bot.room().id, "join_key", "sesame")
    overview = page(bot, web, "flags").text
    assert ("LangFR" in overview) == (level == 450)
    assert ("private-token" in page(bot, web, "feeds").text) == (level >= 400)
    assert "sesame" not in overview


@pytest.mark.invariant
def test_each_loss_of_rights_shows_on_the_next_request(bot, web):
    account = enter(bot, web, Level.MASTER, 100)
    assert page(bot, web, "log", channel="#other").status == 200
    change(bot, accounts.set_level, account.id, Level.USER)
    assert page(bot, web, "log", channel="#other").status == 404
    assert page(bot, web, "log").status == 200
    change(bot, channels.revoke, bot.room().id, account.id)
    assert page(bot, web, "log").status == 404
    assert "#lab" not in web.get("/console/").text
    change(bot, accounts.set_password, account.id, passwords.hash_password("another-one"))
    assert web.get("/console/").status == 303
    web.log_in("ann", "another-one")
    assert web.get("/console/").status == 200
    change(bot, accounts.remove, account.id)
    assert web.get("/console/").status == 303


@pytest.mark.invariant
def test_a_failed_read_shows_an_error_and_no_earlier_rows(bot, web, monkeypatch):
    enter(bot, web, channel_level=100)
    assert "#lab" in web.get("/console/").text
    monkeypatch.setattr(snapshot, "revision", Mock(side_effect=Unavailable("damaged")))
    reply = web.get("/console/")
    assert (reply.status, "#lab" in reply.text) == (503, False)


@pytest.mark.invariant
def test_what_people_wrote_stays_text(bot, web):
    enter(bot, web, Level.OWNER)
    fill(bot, "#lab", MARKUP)
    change(
        bot,
        custom_commands.put,
        custom_commands.CustomCommand("hi", True, "General", MARKUP, None, 0),
    )
    change(bot, audit.add, audit.Record(0, MARKUP, "", "", "say"))
    change(bot, spending.add, spending.Spent(day_of(bot.bot.now()), "x", MARKUP, 1, 0, 1, 1))
    for address in PAGES:
        shown = page(bot, web, address, f"q={MARKUP}")
        assert (shown.status, "<script" in shown.text) == (200, False)
        assert html.escape(MARKUP) in shown.text or address in {"", *WITHOUT_TEXT}
        assert shown.headers["Content-Security-Policy"].startswith("default-src 'none'")
        assert shown.headers["Cache-Control"] == "no-store"
        for odd in (
            "q=%22%00*+OR+(",
            "nick=%ff%22",
            "skip=-1",
            "before=" + "9" * 19,
            "q=" + "a" * 300,
        ):
            assert page(bot, web, address, odd).status in {200, 400}


def test_any_text_comes_back_whole_from_an_element_and_an_attribute():
    random = Random(1)
    for _ in range(300):
        text = "".join(random.choices(["<", ">", "&", '"', "'", "&lt;", "é", " ", "p"], k=8))
        written = to_html(tag("p", [Text(text, "")], title=text), "en")
        found = re.fullmatch(r'<p title="([^"<>]*)">([^<>]*)</p>', written)
        assert list(map(html.unescape, found.groups())) == [text, text]


def test_quotes_come_fifty_to_a_page(bot, web):
    enter(bot, web, channel_level=1)
    for number in range(60):
        change(bot, quotes.add, bot.room().id, f"saying{number}", BY_ANN, 0)
    shown = [page(bot, web, "quotes", query).text for query in ("", "skip=50", "q=saying59")]
    assert [len(re.findall(r">saying\d+<", text)) for text in shown] == [50, 10, 1]
    assert ["Next" in text for text in shown] == [True, False, False]


def test_members_come_fifty_to_a_page(bot, web):
    enter(bot, web, channel_level=1)
    for number in range(60):
        account_id = change(bot, accounts.add, f"member{number}", Level.USER, 0)
        change(bot, channels.grant, bot.room().id, account_id, 100)
    shown = [page(bot, web, "levels", query).text for query in ("", "skip=50")]
    assert [len(re.findall(r">member\d+<", text)) for text in shown] == [50, 10]


def test_the_reference_is_searchable_in_the_bot_s_language(make_bot):
    bot = make_bot(f"{SETTINGS}[main]\nLANG=fr")
    with console_of(bot) as web:
        enter(bot, web)
        found = web.get("/console/commands?q=REPETER+texte").text
        assert ("!echo &lt;text&gt;" in found, "!uptime" in found) == (True, False)
        assert "!uptime" in web.get("/console/commands?q=!uptime").text


@pytest.mark.invariant
def test_cookies_are_safe_and_logging_out_ends_the_session(bot, web):
    bot.login("ann")
    cookie = web.log_in("ann", Host="bot.example").headers["Set-Cookie"]
    assert cookie.split("; ")[1:] == ["HttpOnly", "SameSite=Lax", "Secure"]
    held = dict(web.cookies)
    assert web.request("POST", "/console/logout", "token=wrong").status == 403
    assert web.get("/console/logout").status == 405
    assert web.get("/console/").status == 200
    assert "Max-Age=0" in web.submit("/console/", "/console/logout", {}).headers["Set-Cookie"]
    web.cookies = held
    assert web.get("/console/").status == 303


def test_sessions_expire_and_one_account_holds_only_a_few(bot, web):
    enter(bot, web)
    others = [Visitor(web.port) for _ in range(sessions.SESSIONS_PER_ACCOUNT)]
    assert {other.log_in("ann").status for other in others} == {303}
    assert [each.get("/console/").status for each in (web, others[0])] == [303, 200]
    bot.clock.elapsed += sessions.SESSION_SECONDS
    assert others[-1].get("/console/").status == 303


@pytest.mark.invariant
def test_other_hosts_and_other_sites_forms_are_refused(bot, web):
    bot.login("ann")
    for host in ("evil.example", "localhost.evil.example", "bot.example@evil.example", ""):
        assert web.get("/console/login", Host=host).status == 421
    for host in ("BOT.example:443", "localhost:9409", "[::1]"):
        assert web.get("/console/login", Host=host).status == 200
    assert web.log_in("ann", Origin="https://evil.example").status == 403
    assert web.log_in("ann", Origin="null").status == 403
    assert web.log_in("ann", Cookie="").status == 403
    assert web.get("/console/").status == 303


@pytest.mark.invariant
def test_logins_are_throttled_by_account_and_by_address(bot, web, caplog):
    bot.login("ann")
    bot.login("ben")
    assert [
        web.log_in("ann", "wrong-one", X_Forwarded_For=f"192.0.2.{n}").status for n in range(6)
    ] == [403] * 5 + [429]
    assert web.log_in("ann").status == 429
    assert [web.log_in(f"guess{n}").status for n in range(6)] == [403] * 5 + [429]
    assert web.log_in("ben").status == 429
    assert web.log_in("ben", X_Forwarded_For="192.0.2.99").status == 303
    bot.clock.elapsed += 60
    assert web.log_in("ann").status == 303
    assert not re.search("wrong-one|guess|correct-horse", caplog.text)


def test_strangers_cannot_lock_out_an_address_that_has_logged_in(bot, web):
    bot.login("ann")
    assert web.log_in("ann").status == 303
    guesses = [web.log_in("ann", "wrong-one", X_Forwarded_For=f"192.0.2.{n}") for n in range(6)]
    assert (guesses[-1].status, web.log_in("ann").status) == (429, 303)


@pytest.mark.invariant
@pytest.mark.parametrize(
    ("peer", "forwarded", "trusted", "expected"),
    [
        ("127.0.0.1", "192.0.2.1", "", "127.0.0.1"),
        ("127.0.0.1", "192.0.2.9, 192.0.2.1", "127.0.0.1", "192.0.2.1"),
        ("127.0.0.1", "192.0.2.1,10.0.0.2", "127.0.0.1 10.0.0.0/8", "192.0.2.1"),
        ("127.0.0.1", "192.0.2.1, rubbish", "127.0.0.1", "127.0.0.1"),
        ("::ffff:127.0.0.1", "::ffff:192.0.2.1", "127.0.0.1", "192.0.2.1"),
        ("10.1.2.3", "192.0.2.1", "::ffff:10.0.0.0/104", "192.0.2.1"),
        ("198.51.100.7", "192.0.2.1", "::ffff:10.0.0.0/104", "198.51.100.7"),
        ("::ffff:198.51.100.7", "192.0.2.1", "::/8", "198.51.100.7"),
        ("::1", "2001:db8::1:2", "::1", "2001:db8::/64"),
    ],
)
def test_only_a_trusted_proxy_speaks_for_a_client(peer, forwarded, trusted, expected):
    request = Request("POST", "/", {}, {"x-forwarded-for": forwarded}, b"", peer)
    assert clients.client_key(request, trusted.split()) == expected


def test_the_audit_trail_shows_how_often_a_refusal_was_repeated(bot, web):
    enter(bot, web, Level.OWNER)
    for at in (60, 120, 180):
        change(bot, audit.add, audit.Record(at, "ben", "", "", "die", "", "refused"))
    assert "3 times, until" in web.get("/console/audit").text
