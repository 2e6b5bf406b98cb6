"""Promises at the default pace, on a server without echo-message and on one with it."""

import contextlib
import signal
import sqlite3
import time

import pytest

from mediabot.core.network.delivered import FILE_NAME
from mediabot.store.files import DATABASE_NAME
from tests.support.feeds import rss
from tests.support.ircd import Ircd
from tests.support.live import BotProcess, Client
from tests.support.outside import wait_until
from tests.support.web_server import WebServer


@pytest.fixture
def site():
    with WebServer(lambda exchange: exchange.respond(server.page)) as server:
        server.page = rss()
        yield server


@pytest.fixture(params=["ngircd", "inspircd"])
def lab(request, site, tmp_path):
    """ann is the channel's operator and the server's; ben has a voice."""
    with (
        Ircd(request.param) as ircd,
        Client(ircd.port, "ann") as ann,
        Client(ircd.port, "ben") as ben,
        BotProcess(tmp_path, ircd.port, f"[fetch]\nALLOW_HOSTS=127.0.0.1:{site.port}") as bot,
    ):
        bot.conf.write_text(bot.conf.read_text().replace("SEND_INTERVAL_MS=0", ""))
        bot.add_user("ann")
        ann.send("OPER oper oper-password", "MODE #lab +v ben")
        bot.start()
        ann.expect(":mediabot.* JOIN")
        yield bot, ann, ben


def database(bot):
    return contextlib.closing(sqlite3.connect(bot.data / DATABASE_NAME, isolation_level=None))


def count(bot, rows):
    with database(bot) as db:
        return db.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]


def times_heard(bot, ann, *words):
    """Count once nothing is left to deliver, and the bot's last line has arrived."""
    wait_until(lambda: not count(bot, "reminder") + count(bot, "feed_waiting"), "striking off")
    ann.send("PRIVMSG #lab :!echo over")
    ann.expect(":mediabot.* :?over$")
    from_bot = [line for line in ann.heard if line.startswith(":mediabot")]
    return [sum(word in line for line in from_bot) for word in words]


def test_all_wait_through_a_mute(lab, site):
    bot, ann, ben = lab
    ann.login()
    assert "Added" in ann.ask(f"!rss add News {site.url}/feed")
    assert "I will tell" in ann.ask("!tell ben parcel")
    assert "Reminder" in ann.ask("!remind me in 5s kettle")
    ann.send("MODE #lab +m")
    ben.expect(r"MODE #lab :?\+m")
    site.page = rss("second", "first")
    with database(bot) as db:
        db.execute("UPDATE feed SET due_at = 0")
    ann.send("PRIVMSG mediabot :rss set #lab News max 4")  # Which makes it look at its schedule.
    ben.send("PRIVMSG #lab :hello")
    bot.wait_for_output("cannot send to #lab")
    wait_until(lambda: count(bot, "feed_waiting") == 2, "the poll")
    wait_until(lambda: not count(bot, f"reminder WHERE due_at > {time.time() - 2}"), "the time")
    assert count(bot, "reminder") == 2
    assert not count(bot, "log WHERE text LIKE 'ben: %'")
    ann.send("MODE #lab -m")
    ann.expect("parcel")
    assert times_heard(bot, ann, "parcel", "kettle", "/first", "/second") == [1, 1, 1, 1]


def test_a_reminder_outlives_a_link_that_ends_while_the_bot_is_frozen(lab):
    bot, ann, _ = lab
    assert "Reminder" in ann.ask("!remind me in 2s kettle")
    bot.process.send_signal(signal.SIGSTOP)
    ann.send("KILL mediabot :frozen")
    ann.expect(":mediabot.* QUIT")
    wait_until(lambda: count(bot, f"reminder WHERE due_at < {time.time()}"), "the time")
    bot.process.send_signal(signal.SIGCONT)
    ann.expect(":mediabot.* JOIN")
    assert times_heard(bot, ann, "kettle") == [1]


def test_a_message_delivered_under_a_lock_does_not_come_again_after_a_kill(lab):
    bot, ann, ben = lab
    assert "I will tell" in ann.ask("!tell ben parcel")
    with database(bot) as db:
        db.execute("BEGIN IMMEDIATE")
        ben.send("PRIVMSG #lab :hello")
        ann.expect("parcel")
        wait_until((bot.data / FILE_NAME).exists, "the receipt")
        bot.stop(signal.SIGKILL)
    assert count(bot, "reminder") == 1
    bot.start()
    ann.expect(":mediabot.* JOIN")
    ben.send("PRIVMSG #lab :hello again")
    assert times_heard(bot, ann, "parcel") == [1]
    wait_until(lambda: not (bot.data / FILE_NAME).exists(), "the receipt to go")
