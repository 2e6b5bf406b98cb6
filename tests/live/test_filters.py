"""Filters, as a channel's operator sets them on a real server."""

from tests.support.ircd import Ircd
from tests.support.live import BotProcess, Client


def test_a_spammer_is_removed_and_the_bot_repeats_nothing_banned(tmp_path):
    with Ircd("inspircd", throttles=False) as ircd, Client(ircd.port, "ann") as ann:
        bot = BotProcess(tmp_path, ircd.port)
        bot.add_user("ann")
        with bot.start():
            ann.expect(r"^:mediabot!\S+ JOIN")
            ann.send("MODE #lab +o mediabot")
            ann.login()
            assert "Banned (kick)" in ann.ask("filter add #lab casino* kick", "mediabot")
            assert ann.ask("!filter links ban") == "Filter in #lab: links ban"
            assert "kick at more than 4" in ann.ask("!protect lines 4 kick")
            with Client(ircd.port, "ben") as ben:
                ann.send("PRIVMSG #lab :!say #lab try the Casino tonight")
                ben.expect(r"^:mediabot!\S+ PRIVMSG #lab :try the \*\*\* tonight")
                ben.send("PRIVMSG #lab :C\x02Á\u200bSINOS!")
                ann.expect("KICK #lab ben :Not allowed here: a banned word")
            with Client(ircd.port, "eve") as eve:
                eve.send("PRIVMSG #lab :join t.me/owls")
                ann.expect(r"KICK #lab eve :.*a link from a stranger")
