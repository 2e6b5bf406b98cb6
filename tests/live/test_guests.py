"""What guests type, on a real server and at the default limits and pace."""

import contextlib
import sqlite3
import time

from tests.support.ircd import Ircd
from tests.support.live import BotProcess, Client

DEFAULTS = "[antiflood]\nSEND_INTERVAL_MS=\nNICKFLOOD_MAX_COMMANDS=5\nCHANFLOOD_MAX_COMMANDS=8"


def test_every_vote_of_a_crowd_counts(tmp_path):
    with (
        Ircd("ngircd", throttles=False) as ircd,
        Client(ircd.port, "ann") as ann,
        BotProcess(tmp_path, ircd.port, DEFAULTS) as bot,
        contextlib.ExitStack() as clients,
    ):
        bot.add_user("ann")
        bot.start()
        ann.expect(":mediabot.* JOIN")
        ann.login()
        voters = [clients.enter_context(Client(ircd.port, f"v{number}")) for number in range(12)]
        assert "[2] soup" in ann.ask("!poll Lunch? | pizza | soup")
        for number, voter in enumerate(voters):
            voter.send(f"PRIVMSG #lab :!vote {2 if number < 4 else 1}")
        assert ann.expect("Votes counted: (.*)")[1].count("v") == 9
        assert "pizza: 8 (67%), soup: 4 (33%)" in ann.ask("!pollstop")


def test_a_secret_channel_keeps_its_past_its_passwords_and_its_factoids(tmp_path):
    with (
        Ircd("ngircd", throttles=False) as ircd,
        Client(ircd.port, "ann") as ann,
        BotProcess(tmp_path, ircd.port) as bot,
    ):
        ann.send("MODE #lab +s")
        bot.add_user("ann")
        bot.start()
        ann.expect(":mediabot.* JOIN")
        ann.login()
        assert "like a password" in ann.ask("/msg NickServ set password hunter22")
        assert ann.ask("!chanset key hunter22") == "Saved."
        ann.send("PRIVMSG #lab :old plans")
        assert ann.ask("!learn plan = old") == "Learnt plan."
        with Client(ircd.port, "zoe") as zoe:
            assert zoe.ask("!last ann 5") == "I have no line of ann since you came."
            assert "needs a level" in zoe.ask("!access")
            assert "needs a level" in zoe.ask("?plan")
            zoe.send("PRIVMSG #lab :!q add café", encoding="latin-1")
            zoe.expect("your client's encoding is not UTF-8")
            time.sleep(1)  # Factoids are dated to the second.
            assert zoe.ask("!learn tea = green") == "Learnt tea."
            assert zoe.ask("!forget tea") == "Forgot tea."
            assert zoe.ask("!factoid restore tea") == "Restored tea: green"
            ann.send("PRIVMSG #lab :new \u2067plans")
            zoe.expect("new .plans")
            assert zoe.ask("!seen ann").endswith('saying "new plans".')
        bot.stop()
        with contextlib.closing(sqlite3.connect(bot.data / "mediabot.db")) as db:
            logged = [text for (text,) in db.execute("SELECT text FROM log")]
        assert "!chanset key ***" in logged
        assert "hunter22" not in str(logged)
