"""A channel's staff at work on InspIRCd, with Atheme's accounts and none of the bot's."""

import contextlib

from tests.support.ircd import Ircd
from tests.support.live import BotProcess, Client
from tests.support.outside import wait_until


def test_a_services_account_runs_a_channel(tmp_path):
    with contextlib.ExitStack() as stack:
        ircd = stack.enter_context(Ircd("inspircd", throttles=False))
        settings = "[connection]\nCONN_CHANNELS=#lab,#ops"
        bot = stack.enter_context(BotProcess(tmp_path, ircd.port, settings))
        bot.add_user("ann")
        bot.start()
        bot.wait_for_output("connected as mediabot")
        ann, sam, ben, cat = (
            stack.enter_context(Client(ircd.port, nick, None))
            for nick in ("ann", "sam", "ben", "cat")
        )

        def has_founded_both():
            ann.send("NAMES #ops")
            return "@mediabot" in ann.expect(" 353 .*| 366 | 403 ")[0]

        wait_until(has_founded_both, "the bot to found its channels")
        for client in (ann, sam, ben, cat):
            client.send("JOIN #lab")
            client.expect(r" 366 \S+ #lab")
        ann.login()
        sam.send("PRIVMSG NickServ :REGISTER sams-secret sam@irc.test", "JOIN #ops")
        sam.expect(" 900 ")
        assert "has level 100" in ann.ask("!add $a:sam 100")
        assert "go to #ops" in ann.ask("!staffchan #lab #ops")
        ann.send("PRIVMSG #lab :!chanset +VoiceIdentified +TrustOps")
        sam.expect(r"MODE #lab \+v.*sam")

        assert "Thank you" in cat.ask("report #lab ben is rude", "mediabot")
        sam.expect(r"NOTICE #ops :\[#lab\] report of ben!\S+ by cat!\S+ ben is rude")
        sam.send("PRIVMSG #lab :!warn ben: be kind", "PRIVMSG #lab :!kb @ben 1h again")
        ben.expect("ben: a warning from the staff: be kind")
        ben.expect("KICK #lab ben :Banned for 1 h")
        sam.send("PRIVMSG #lab :!history ben", "PRIVMSG #lab :!op cat")
        sam.expect(r"NOTICE sam :.*ban \(ben\) by \$a:sam: again")

        cat.expect(r"MODE #lab \+o :?cat")
        cat.send("MODE #lab -b *!*ben@127.0.0.1")
        cat.expect(" -b ")
        ben.send("JOIN #lab")
        ben.expect(" 366 ")
        cat.send("MODE #lab +b m:ben!*@*", "PRIVMSG #lab :!bans", "PRIVMSG #lab :!unban ben")
        cat.expect(r"NOTICE cat :Set by others: \+b m:ben!")
        cat.expect("MODE #lab -b :?m:ben!")
