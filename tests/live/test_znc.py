"""The bot behind a real ZNC, in front of a real ngircd."""

import pytest

from tests.support.ircd import Ircd, Znc
from tests.support.live import BotProcess, Client
from tests.support.outside import wait_until

THROUGH_ZNC = "[connection]\nCONN_PASS=bot:sesame"


@pytest.fixture
def ircd():
    with Ircd("ngircd", throttles=False) as server:
        yield server


@pytest.fixture
def znc(ircd):
    with Znc(ircd) as bouncer:
        yield bouncer


def wait_for_the_bot(client):
    def is_there():
        client.send("NAMES #lab")
        return "mediabot" in client.expect(r" 353 .* :(.*)")[1]

    wait_until(is_there, "the bot to join")


def test_a_login_does_not_outlive_the_bouncers_link(ircd, znc, tmp_path):
    bot = BotProcess(tmp_path, znc.port, THROUGH_ZNC)
    bot.add_user("ann")
    with bot.start():
        bot.wait_for_output("connected as")
        with Client(ircd.port, "ann") as ann:
            wait_for_the_bot(ann)
            ann.login()
            assert ann.ask("!whoami") == "You are ann (Owner)."
            ircd.stop()
        bot.wait_for_output("the bouncer has lost the network")
        ircd.start()
        with Client(ircd.port, "ann") as stranger:  # With the very same user@host.
            wait_for_the_bot(stranger)
            assert stranger.ask("!whoami") == "You are not logged in."
        assert bot.output.count("connecting to") == 1


def test_what_was_said_while_the_bot_was_away_is_not_obeyed(ircd, znc, tmp_path):
    with BotProcess(tmp_path, znc.port, THROUGH_ZNC) as bot, Client(ircd.port, "ann") as ann:
        bot.start().wait_for_output("connected as")
        wait_for_the_bot(ann)
        bot.stop()
        ann.send("PRIVMSG #lab :!echo old", "PRIVMSG mediabot :echo old")
        ann.ask("\x01PING 1\x01", "mediabot")  # ZNC answers this itself, having read the others.
        bot.start().wait_for_output("(?s)connected as.*connected as")
        assert ann.ask("!echo new") == "new"


def test_a_wrong_password_for_the_bouncer_is_named(znc, tmp_path):
    with BotProcess(tmp_path, znc.port, "[connection]\nCONN_PASS=bot:wrong").start() as bot:
        assert bot.wait_for_output(r"check CONN_PASS \(464: Invalid Password\)")
