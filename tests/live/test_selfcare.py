"""The bot gets back its ops, its channel and its nick, from real Atheme and real Anope."""

import re

import pytest

from tests.support.ircd import Ircd
from tests.support.live import BotProcess, Client
from tests.support.outside import wait_until

LOGIN = "[connection]\nSASL_USER=mediabot\nSASL_PASSWORD=sesame-seed"
JOINED = r"^:mediabot!\S+ JOIN"
OPPED = r"^:ChanServ!\S+ MODE #lab \+o :?mediabot"
FLAGS = {"atheme": "+oir", "anope": "+oiuG"}  # Ops on request only.


def register(client):
    client.send(f"PRIVMSG NickServ :REGISTER sesame-seed {client.nick}@example.org")
    client.expect(" 900 ")


@pytest.mark.parametrize("services", FLAGS)
def test_it_recovers_from_a_rogue_and_obeys_the_founder(services, tmp_path):
    with Ircd("inspircd", throttles=False, chanserv=services) as ircd:
        with Client(ircd.port, "mediabot", None) as earlier:
            register(earlier)
            earlier.send("QUIT")
            earlier.expect("^ERROR")
        with (
            Client(ircd.port, "ann") as ann,
            Client(ircd.port, "rogue") as rogue,
            Client(ircd.port, "mediabot", None),
            BotProcess(tmp_path, ircd.port, LOGIN) as bot,
        ):
            register(ann)
            # Atheme forbids a key in a channel that had none when it was registered.
            ann.send("MODE #lab +k old", "PRIVMSG ChanServ :REGISTER #lab")
            ann.expect("NOTICE ann .*#lab.* registered")
            ann.send(f"PRIVMSG ChanServ :FLAGS #lab mediabot {FLAGS[services]}")
            ann.send("MODE #lab +o-k rogue old")
            ann.expect("NOTICE ann .*mediabot")
            bot.start()
            ann.expect(r" NICK :?mediabot$|" + JOINED)
            wait_until(lambda: any(re.search(OPPED, line) for line in ann.heard), "ops")

            rogue.send("MODE #lab +b mediabot!*@*")
            ann.expect(r"^:mediabot!\S+ MODE #lab -b")

            rogue.send("MODE #lab -o+bi mediabot mediabot!*@*", "KICK #lab mediabot")
            ann.expect(" KICK ")
            ann.expect(JOINED)
            ann.expect(OPPED)

            rogue.send("KICK #lab mediabot", "MODE #lab -i+k hidden")
            ann.expect(JOINED)

            ann.send("PRIVMSG ChanServ :BAN #lab mediabot")
            bot.wait_for_output("gave_up=entry")
            assert "request=GETKEY" in bot.output
            assert "sesame-seed" not in bot.output
            assert "hidden" not in bot.output


def test_a_person_called_nickserv_never_gets_the_password(tmp_path):
    settings = "[connection]\nNICKSERV_PASSWORD=sesame-seed"
    with (
        Ircd("ngircd", throttles=False) as ircd,
        Client(ircd.port, "NickServ") as impostor,
        BotProcess(tmp_path, ircd.port, settings).start() as bot,
    ):
        impostor.expect(JOINED)
        assert "does not show 'NickServ!" in bot.output
        assert "sesame-seed" not in "".join(impostor.heard)
