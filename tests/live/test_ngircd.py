import signal

import pytest

from mediabot.testing.harness import PASSWORD
from tests.support.ircd import Ircd
from tests.support.live import BotProcess, Client, mediabot


@pytest.fixture
def ircd():
    with Ircd("ngircd") as server:
        yield server


def test_from_a_url_to_an_owner_whose_changes_outlive_a_kill(ircd, tmp_path):
    with BotProcess(tmp_path, ircd.port) as bot, Client(ircd.port, "ann") as ann:
        bot.conf.unlink()
        bot.start(f"irc://127.0.0.1:{ircd.port}/#lab")
        code = bot.wait_for_output(r"register <user> <password> (\w+)")[1]
        ann.expect(":mediabot.* JOIN")
        assert "Owner" in ann.ask(f"register ann {PASSWORD} {code}", "mediabot")
        assert ann.ask("!chanset +LangFR") == "#lab est désormais +LangFR."
        bot.stop(signal.SIGKILL)
        bot.start()
        ann.expect(":mediabot.* JOIN")
        assert ann.ask("!seen nobody") == "Je n'ai pas vu nobody."
        second = mediabot("run", "--conf", bot.conf)
        assert (second.returncode, "already running" in second.stderr) == (1, True)
        assert bot.stop() == 0
        ann.expect(":mediabot.* QUIT .*Shutting down")
    private = [bot.conf, tmp_path / "var", *(tmp_path / "var").iterdir()]
    assert not [path for path in private if path.stat().st_mode & 0o077]


def test_it_comes_back_after_the_server_restarts_and_regains_its_nick(ircd, tmp_path):
    with BotProcess(tmp_path, ircd.port).start() as bot:
        bot.wait_for_output("connected as mediabot")
        bot.process.send_signal(signal.SIGSTOP)
        ircd.stop()
        ircd.start()
        with Client(ircd.port, "ann") as ann, Client(ircd.port, "mediabot") as squatter:
            bot.process.send_signal(signal.SIGCONT)
            ann.expect(":mediabot_!.* JOIN")
            squatter.send("QUIT")
            ann.expect(":mediabot_!.* NICK :?mediabot$")
            assert ann.ask("!echo back") == "back"


def test_a_long_answer_arrives_whole(ircd, tmp_path):
    with Client(ircd.port, "ann") as ann, BotProcess(tmp_path, ircd.port).start():
        ann.expect(":mediabot.* JOIN")
        first = ann.ask("!echo " + "é" * 234)
        rest = ann.expect("PRIVMSG #lab :(.*)")[1]
        assert first + rest == "é" * 234


def test_a_change_from_the_command_line_reaches_the_running_bot(ircd, tmp_path):
    with Client(ircd.port, "ann") as ann, BotProcess(tmp_path, ircd.port).start() as bot:
        ann.expect(":mediabot.* JOIN")
        bot.add_user("ann")
        ann.login()
        bot.reload("[main]\nMAIN_PROG_CMD_CHAR=%")
        assert ann.ask("%whoami") == "You are ann (Owner)."
        ann.send("PRIVMSG #lab :%die good night")
        ann.expect("QUIT .*good night")
        assert bot.process.wait(10) == 0
