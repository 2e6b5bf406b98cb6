import signal

from tests.support.ircd import Ircd
from tests.support.live import BotProcess, Client


def test_messages_and_reminders_outlive_a_kill_and_come_on_time(tmp_path):
    with (
        Ircd("ngircd") as ircd,
        Client(ircd.port, "ann") as ann,
        BotProcess(tmp_path, ircd.port).start() as bot,
    ):
        ann.expect(":mediabot.* JOIN")
        assert "Asia/Kolkata" in ann.ask("!date set kolkata")
        assert "message 1" in ann.ask("!tell ben déjà vu")
        assert "Asia/Kolkata, in 4 s" in ann.ask("!remind me in 4s tea")
        bot.stop(signal.SIGKILL)
        bot.start()
        ann.expect("PRIVMSG #lab :ann: reminder 2: tea")
        with Client(ircd.port, "ben") as ben:
            ben.expect("PRIVMSG #lab :ben: ann said .* ago: déjà vu")


def test_a_services_login_is_enough_to_be_forgotten(tmp_path):
    with Ircd("inspircd") as ircd, Client(ircd.port, "ann") as ann:
        ann.send("PRIVMSG NickServ :REGISTER sesame-seed ann@irc.test")
        ann.expect(" 900 ")
        with BotProcess(tmp_path, ircd.port).start() as bot:
            ann.expect(":mediabot.* JOIN")

            def stored():
                return b"".join(path.read_bytes() for path in bot.data.glob("mediabot.db*"))

            ann.send("PRIVMSG #lab :my word is qwyjibo")
            assert ann.ask("!last ann").endswith("<ann> my word is qwyjibo")
            assert ann.ask("!top").endswith("ann (3)")
            assert b"qwyjibo" in stored()
            assert ann.ask("!forgetme confirm").startswith("Erased: ")
            assert b"wyjibo" not in stored()
