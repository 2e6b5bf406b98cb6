import signal

from tests.support.ircd import Ircd
from tests.support.live import BotProcess, Client


def test_what_a_channel_taught_outlives_a_kill(tmp_path):
    with (
        Ircd("ngircd", throttles=False) as ircd,
        Client(ircd.port, "ann") as ann,
        Client(ircd.port, "ben"),
        BotProcess(tmp_path, ircd.port) as bot,
    ):
        bot.add_user("ann")
        bot.start()
        ann.expect(":mediabot.* JOIN")
        ann.login()
        assert "ready" in ann.ask("!addcmd thé action General pours %target% tea in %c")
        assert ann.ask("!q add <ben> ça compile") == "Quote 1 saved."
        assert ann.ask("!learn rules = be kind") == "Learnt rules."
        assert ann.ask("merci ben++") == "ben now has 1 karma."
        assert "[2] soup" in ann.ask("!poll Lunch? | pizza | soup")
        assert ann.ask("!vote 2") == "Your vote: soup"
        bot.stop(signal.SIGKILL)
        bot.start()
        ann.expect(":mediabot.* JOIN")
        ann.login()
        assert ann.ask("!the %c") == "\x01ACTION pours %c tea in #lab\x01"
        assert ann.ask("!q search CA") == "[1] <ben> ça compile"
        assert ann.ask("?rules") == "rules: be kind"
        assert ann.ask("!karmatop") == "Highest karma: ben (1)"
        assert "Winner: soup" in ann.ask("!pollstop")
        assert ann.ask("!calc 0.1 + 0.2") == "0.1 + 0.2 = 0.3"
        assert "2d6+1" in ann.ask("!roll 2d6+1")
