"""The database's files are taken from under a real bot, which is then killed."""

import shutil
import signal
from pathlib import Path

import pytest

from mediabot.testing.harness import PASSWORD
from tests.support.databases import query
from tests.support.ircd import Ircd
from tests.support.live import BotProcess, Client, mediabot


@pytest.fixture(scope="module")
def ircd():
    with Ircd("ngircd") as ircd:
        yield ircd


@pytest.fixture
def live(ircd, tmp_path):
    with Client(ircd.port, "ann") as ann, BotProcess(tmp_path, ircd.port) as bot:
        bot.add_user("ann")
        bot.conf.chmod(0o600)
        bot.start()
        ann.expect(":mediabot.* JOIN")
        ann.send(f"PRIVMSG mediabot :login ann {PASSWORD}")
        ann.expect("NOTICE ann .*ann")
        assert "1" in ann.ask("!q add before")
        yield bot, ann


def quotes(folder):
    return [text for (text,) in query(Path(folder) / "mediabot.db", "SELECT text FROM quote")]


def test_a_deleted_journal_loses_nothing(live):
    bot, ann = live
    (bot.data / "mediabot.db-wal").unlink()
    assert "2" in ann.ask("!q add between")
    bot.wait_for_output("journal .* was deleted or replaced")
    assert "3" in ann.ask("!q add after")
    backup = mediabot("backup", "--conf", bot.conf).stdout.strip()
    bot.stop(signal.SIGKILL)
    assert quotes(bot.data) == quotes(backup) == ["before", "between", "after"]


def test_a_deleted_folder_is_rescued_and_reported(live):
    bot, ann = live
    shutil.rmtree(bot.data)
    assert "That failed" in ann.ask("!q add refused")
    rescued = bot.wait_for_output(r"mediabot restore (\S+)")[1]
    doctor = mediabot("doctor", "--conf", bot.conf)
    assert (doctor.returncode, rescued in doctor.stdout) == (2, True)
    bot.stop(signal.SIGKILL)
    assert mediabot("restore", rescued, "--conf", bot.conf).returncode == 0
    assert quotes(bot.data) == ["before"]


def test_an_idle_bot_notices_a_deleted_database_at_once(live):
    bot, _ = live
    (bot.data / "mediabot.db").unlink()
    rescued = bot.wait_for_output(r"mediabot restore (\S+)", seconds=20)[1]
    assert quotes(rescued) == ["before"]
