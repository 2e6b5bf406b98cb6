"""The pages that show the bot as it is now, and the audit trail's account of what happened."""

import re

import pytest

from mediabot.store.accounts import Level


def words(reply):
    return " ".join(re.sub("<[^>]+>", " ", reply.text).split())


@pytest.fixture
def owner(bot, web):
    bot.login("ann", Level.OWNER)
    web.log_in("ann")
    return lambda address="": words(web.get(f"/console/{address}"))


def test_home_says_why_the_bot_is_not_in_a_channel(bot, owner):
    assert "default Connected mediabot irc.test:6697 0 ms 0 lines" in owner()
    assert "#lab Joined yes 2" in owner()
    bot.tell("ann", "!part #other")
    assert "#other Not joined It was told to leave." in owner()
    bot.hear(":op!o@h KICK #lab mediabot :out", ":irc.test 474 mediabot #lab :You are banned")
    assert "#lab Not joined The server refused: You are banned" in owner()


def test_home_shows_a_failing_network_and_its_cause(bot, owner):
    bot.sockets.refusals = 100
    bot.network.outbox.send_now("QUIT")
    bot.bot._connections["default"].reconnect("Gone")
    bot.advance(10)
    assert "default Not connected connection refused" in owner()
    assert "#lab Not joined The network is not connected." in owner()


def test_home_shows_a_lockdown_and_an_alert_to_staff_only(bot, web, owner):
    bot.tell("ann", "!lockdown 10m")
    assert "#lab Locked down for 10" in owner()
    bot.tell("ann", "!lockdown off")
    bot.tell("ann", "!filter add casino kick")
    bot.type("ben", "casino")
    bot.advance(15)
    assert re.search("#lab Joined.*Recent alerts.*#lab kick ben", owner())
    bot.login("cleo", channel_level=1)
    web.log_in("cleo")
    assert not re.search("alerts|irc.test|#other", owner())


@pytest.mark.parametrize(
    ("line", "details"),
    [
        ("chanset auto_join off", "auto_join off"),
        ("chanset +NoColors -Log -DidYouMean", "+NoColors -Log -DidYouMean"),
        ("chanset description our secret plans", "description"),
        ("chanset key sesame", "key"),
        ("chanset chanmode +ntk sesame", "chanmode +ntk ***"),
        ("modinfo automode ann VOICE", "automode ann VOICE"),
        ("disable topic games", "topic games"),
        ("rss set My News max 3", "My News max 3"),
    ],
)
def test_a_change_is_audited_once_with_its_value(bot, line, details):
    bot.login("ann", Level.OWNER, 500)
    bot.tell("ann", f"!{line}")
    assert bot.query("SELECT details FROM audit") == [(details,)]


def test_what_the_server_refuses_is_audited_as_refused(bot):
    bot.login("ann", Level.OWNER)
    bot.tell("ann", "!invite nosuchnick")
    bot.hear(":irc.test 401 mediabot nosuchnick :No such nick")
    assert bot.query("SELECT action, outcome FROM audit") == [("invite", "refused")]


@pytest.mark.parametrize("wanted", ["//evil.example", "https://evil.example", "a\r\nb", "../x"])
def test_a_login_leads_to_no_other_site(bot, web, wanted):
    bot.login("ann")
    fields = {"name": "ann", "password": "correct-horse"}
    action = "/console/login?next=" + "".join(f"%{ord(each):02x}" for each in wanted)
    assert web.submit("/console/login", action, fields).headers["Location"] == "./"
