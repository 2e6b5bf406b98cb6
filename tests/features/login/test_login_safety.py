"""What keeps an account with its owner: addresses, links and the limit on guessing."""

import io

import pytest

from mediabot.cli import main
from mediabot.store.accounts import Level
from mediabot.store.addresses import ADDRESSES_PER_ACCOUNT, KEPT_DAYS
from mediabot.testing.fake_server import source
from mediabot.testing.harness import PASSWORD
from tests.support.partyline import FakeOperator

LOGGED_OUT = "You are not logged in."
OWNER = "You are ann (Owner)."
WRONG = "Wrong name or password."


@pytest.fixture
def bot(make_bot):
    bot = make_bot("[main]\nPARTYLINE_PORT=23456", caps="account-notify chghost")
    bot.login("ann", Level.OWNER)
    return bot


@pytest.fixture
def linked(bot):
    bot.hear(f":{source('ann')} ACCOUNT Annie")
    assert "now logs you in" in bot.whisper("ann", f"link {PASSWORD}")[0]
    return bot


def whisper(bot, sender, text):
    bot.take()
    bot.hear(f":{sender} PRIVMSG mediabot :{text}")
    return bot.said()[0]


def guess(bot, senders):
    return [whisper(bot, sender, "login ann not-this-one") for sender in senders]


STRANGERS = [source(f"guest{number}") for number in range(6)]


@pytest.mark.invariant
@pytest.mark.parametrize("address", ["eve@ann.example", "ann@eve.example"])
@pytest.mark.parametrize(
    "sign",
    [
        ":ann!{0}@{1} PRIVMSG #lab :hello",
        ":irc.test 353 mediabot = #lab :ann!{0}@{1}",
        ":irc.test 352 mediabot #lab {0} {1} irc.test ann H :0 Eve",
        ":irc.test 354 mediabot 73 {0} {1} ann 0",
    ],
)
def test_an_address_that_changes_unannounced_ends_the_login_and_the_link(linked, sign, address):
    linked.hear(sign.format(*address.split("@")))
    assert whisper(linked, f"ann!{address}", "whoami") == LOGGED_OUT
    assert linked.network.state.user("ann").channels == (linked.room().channel,)
    assert whisper(linked, source("ann"), "whoami") == LOGGED_OUT


def test_an_announced_change_of_host_keeps_the_login(bot):
    bot.hear(f":{source('ann')} CHGHOST ann user/ann")
    assert whisper(bot, "ann!ann@user/ann", "whoami") == OWNER


def test_a_login_that_is_being_checked_does_not_pass_to_another_address(bot):
    bot.hear(f":{source('ben')} PRIVMSG mediabot :login ann {PASSWORD}", ":ben!e@eve TOPIC #lab :x")
    assert whisper(bot, "ben!e@eve", "whoami") == LOGGED_OUT


@pytest.mark.invariant
def test_link_needs_the_password(bot):
    bot.hear(f":{source('ann')} ACCOUNT thief")
    assert "Usage: link <password>" in bot.whisper("ann", "link")[0]
    assert bot.whisper("ann", "link not-this-one") == [WRONG]
    bot.tell("ann", f"!link {PASSWORD}")
    assert bot.query("SELECT * FROM services_link") == []
    assert PASSWORD not in str(bot.query("SELECT * FROM log"))


@pytest.mark.invariant
def test_a_new_password_ends_the_link_of_whoever_stole_the_old_one(bot):
    bot.hear(f":{source('ben')} ACCOUNT Thief")
    bot.whisper("ben", f"login ann {PASSWORD}")
    assert "now logs you in" in bot.whisper("ben", f"link {PASSWORD}")[0]
    answer = bot.whisper("ann", f"pass {PASSWORD} battery-staple")
    assert "no longer log you in: thief (default)." in " ".join(answer)
    assert bot.whisper("ben", "whoami") == [LOGGED_OUT]
    assert bot.whisper("ann", "whoami") == [OWNER]


def test_pass_keeps_the_link_that_its_caller_is_using(linked):
    answer = linked.whisper("ann", f"pass {PASSWORD} battery-staple")
    assert "still log you in: annie (default)." in " ".join(answer)


@pytest.mark.invariant
def test_a_reset_from_the_command_line_ends_links(linked, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("battery-staple\n"))
    assert main(["user", "passwd", "ann", "--password-stdin", "--conf", str(linked.conf)]) == 0
    assert "unlinked the services accounts annie (default)" in capsys.readouterr().out
    linked.advance(3)
    assert linked.whisper("ann", "whoami") == [LOGGED_OUT]
    assert linked.query("SELECT * FROM login_address") == []


@pytest.mark.invariant
@pytest.mark.parametrize("sender", [source("ann"), "ann_!phone@ann.example"])
def test_strangers_cannot_lock_out_an_address_that_has_logged_in(bot, sender):
    bot.whisper("ann", f"login ann {PASSWORD}")
    bot.restart()
    assert "Too many" in guess(bot, STRANGERS)[-1]
    assert "logged in as ann" in whisper(bot, sender, f"login ann {PASSWORD}")


def test_a_stranger_on_the_same_host_cannot_lock_it_out_either(bot):
    bot.whisper("ann", f"login ann {PASSWORD}")
    assert "Too many" in guess(bot, [f"eve!e{number}@ann.example" for number in range(6)])[-1]
    assert "logged in as ann" in bot.whisper("ann", f"login ann {PASSWORD}")[0]


def test_guessing_from_a_known_address_is_bounded_too(bot):
    bot.whisper("ann", f"login ann {PASSWORD}")
    assert guess(bot, [source("ann")] * 7).count(WRONG) == 5


def test_strangers_on_irc_cannot_lock_the_partyline(bot):
    assert "Too many" in guess(bot, [f"eve!e{number}@127.0.0.1" for number in range(6)])[-1]
    assert FakeOperator(bot).login("ann").type(".ping") == "pong\r\n"


def test_failures_are_recorded_with_their_address_and_no_password(bot, caplog):
    guess(bot, ["eve!e@eve.example"] * 2)
    bot.whisper("ben", f"login {PASSWORD} ann")
    assert bot.query("SELECT action, details, outcome FROM audit") == [
        ("login", "from e@eve.example for ann", "refused"),
        ("login", "from ben@ben.example", "refused"),
    ]
    assert "a login from eve!e@eve.example failed for ann" in caplog.text
    assert PASSWORD not in caplog.text


def test_few_addresses_are_kept_and_not_for_ever(bot):
    for number in [*range(12), 11]:
        bot.advance(1)
        whisper(bot, f"ann{number}!a@host{number}", f"login ann {PASSWORD}")
    kept = {address for (address,) in bot.query("SELECT address FROM login_address")}
    assert kept == {f"a@host{number}" for number in range(12 - ADDRESSES_PER_ACCOUNT, 12)}
    bot.jump((KEPT_DAYS + 1) * 86400)
    assert bot.query("SELECT * FROM login_address") == []


def test_a_new_password_with_lost_characters_is_refused(bot):
    bot.hear(f":{source('ann')} PRIVMSG mediabot :pass {PASSWORD} ".encode() + b"caf\xe9-au-lait")
    assert "encoding" in bot.said()[0]
