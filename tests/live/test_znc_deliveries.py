"""ZNC answers a PING itself, so only the network's own reply shows that a line was taken."""

from tests.support.ircd import Ircd, Znc
from tests.support.live import BotProcess, Client


def test_a_tell_outlasts_a_mute_behind_znc(tmp_path):
    with (
        Ircd("ngircd", throttles=False) as ircd,
        Client(ircd.port, "ann") as ann,
        Client(ircd.port, "ben") as ben,
        Znc(ircd) as znc,
        BotProcess(tmp_path, znc.port, "[connection]\nCONN_PASS=bot:sesame") as bot,
    ):
        bot.add_user("ann")
        bot.start().wait_for_output("connected as")
        ann.expect(":mediabot.* JOIN")
        ann.login()
        ann.ask("!tell ben the kettle is on")
        ann.send("MODE #lab +mv ben")
        ben.expect(r"MODE #lab \+m")
        ben.send("PRIVMSG #lab :back")
        bot.wait_for_output("cannot send to #lab")
        ann.send("MODE #lab -m")
        ben.expect("PRIVMSG #lab .*the kettle is on")
        assert ben.ask("!echo once") == "once"
