from tests.support.ircd import Ircd
from tests.support.live import BotProcess, Client


def test_an_owner_with_no_global_rank_runs_a_channel(tmp_path):
    with (
        Ircd("ngircd", throttles=False) as ircd,
        Client(ircd.port, "ann") as ann,
        Client(ircd.port, "ben") as ben,
        BotProcess(tmp_path, ircd.port) as bot,
    ):
        bot.add_user("root")
        bot.add_user("ann", "User")
        bot.start()
        ben.expect(":mediabot.* JOIN")
        ben.login("root")
        assert "level 500" in ben.ask("add #lab ann 500", "mediabot")
        ben.ask("logout", "mediabot")
        ann.login()
        assert ann.ask("!addcmd rules Read the rules") == "!rules is ready in #lab."
        assert "ready" in ann.ask("!alias double calc 2 *")
        assert "100%" in ann.ask("!addresponder good night | Sleep well, %n")
        assert "next in" in ann.ask("!addtimer news 1h News from %c")
        assert "Welcome" in ann.ask("!entrymsg Welcome, %n")
        assert "+Corrections" in ann.ask("!chanset corrections on")
        assert "[2] soup" in ann.ask("!poll 3d Lunch? | pizza | soup")
        bot.stop()
        bot.start()
        ann.expect(":mediabot.* JOIN")
        ann.login()
        with Client(ircd.port, "zoe") as zoe:
            zoe.expect(r"NOTICE zoe :\[#lab\] Welcome, zoe")
            assert zoe.ask("!rules") == "Read the rules"
            assert zoe.ask("!double 21") == "2 * 21 = 42"
            assert zoe.ask("Good night") == "Sleep well, zoe"
            assert zoe.ask("s/night/day/") == "zoe meant: Good day"
            assert zoe.ask("!vote 2") == "Your vote: soup"
            ann.expect("zoe.*!vote 2")
            assert ann.ask("!grab zoe good") == "Quote 1 saved: <zoe> Good night"
            assert ann.ask("!learn house rules are few") == "Learnt house rules."
            assert ann.ask("?house rules zoe") == "zoe: house rules: few"
        assert "<zoe> Good night" in ann.ask("!qlog -n zoe good")
        assert ann.ask("say #lab Hello", "mediabot") == "Hello"
        assert ann.ask("!ignore zoe") == "Ignoring zoe!*@* in #lab."
        assert "Winner: soup" in ann.ask("!pollstop")


def test_a_channels_own_rules_hold_after_a_restart(tmp_path):
    with (
        Ircd("ngircd", throttles=False) as ircd,
        Client(ircd.port, "ann") as ann,
        BotProcess(tmp_path, ircd.port) as bot,
    ):
        bot.add_user("ann")
        bot.start()
        ann.expect(":mediabot.* JOIN")
        ann.login()
        assert ann.ask("!disable 8ball") == "Switched off in #lab: 8ball."
        assert "level 100" in ann.ask("!cmdlevel calc 100")
        assert "Asia/Tokyo" in ann.ask("!chanzone Asia/Tokyo")
        assert ".help" in ann.ask("!chanprefix .")
        bot.stop()
        bot.start()
        ann.expect(":mediabot.* JOIN")
        ann.send("PRIVMSG #lab :.8ball is it off?")
        assert "level 100" in ann.ask(".calc 1+1")
        assert "Tokyo" in ann.ask(".heure")
        assert ann.ask("mediabot: \x0304echo hi") == "hi"
