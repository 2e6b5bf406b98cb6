"""The steps of docs/moving.md, and an import that is killed."""

import contextlib
import gzip
import sqlite3
import subprocess

from tests.support.ircd import Ircd
from tests.support.live import ENVIRONMENT, MEDIABOT, BotProcess, Client, mediabot
from tests.support.outside import wait_until
from tests.support.perl_dumps import WHEN, doubled, dump, long_log, pieces, said

OLD_CONF = """
[mysql]
MAIN_PROG_DDBNAME=mediabot
[main]
DATA_DIR=data
CHANNEL_LOG_RETENTION_DAYS=0
[connection]
CONN_NICK=mediabot
CONN_SERVER_NETWORK=Lab
[antiflood]
SEND_INTERVAL_MS=0
"""


def test_a_dump_and_the_old_configuration_become_a_running_bot(tmp_path):
    with Ircd("ngircd") as ircd, BotProcess(tmp_path, ircd.port) as bot:
        tables = {
            "CHANNEL_LOG": [said(1, "Ce[d]ar", doubled("à bientôt"), "2019-01-01 12:00:00")],
            "NETWORK": [(1, "Lab")],
            "QUOTES": [(41, 1, 1, WHEN, "an old quote")],
            "SERVERS": [(1, f"127.0.0.1:{ircd.port}")],
        }
        (tmp_path / "dump.gz").write_bytes(gzip.compress(dump(**tables).encode()))
        (tmp_path / "old.conf").write_text(OLD_CONF)
        bot.conf.unlink()
        words = ["import", "perl", "dump.gz", "--zone", "Europe/Paris"]
        done = mediabot(*words, "--old-conf", "old.conf", cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        with Client(ircd.port, "ann") as ann:
            bot.start()
            ann.expect(r"^:mediabot\S* JOIN")
            assert "(Owner)" in ann.ask("login ann old-secret", "mediabot")
            assert "an old quote" in ann.ask("!q view 41")
            assert "à bientôt" in ann.ask("!seen ce[d]ar")
        assert "stop it first" in mediabot(*words, cwd=tmp_path).stderr


def test_an_import_that_is_killed_leaves_the_data_as_it_was(tmp_path):
    bot = BotProcess(tmp_path, 1, "[main]\nLOG_DAYS=0")
    bot.add_user("ben")
    with (tmp_path / "dump").open("w", encoding="utf-8") as file:
        file.writelines(pieces(CHANNEL_LOG=long_log(200_000)))
    database, journal = bot.data / "mediabot.db", bot.data / "mediabot.db-wal"
    before = database.read_bytes()
    words = ["import", "perl", "dump", "--zone", "UTC"]
    with subprocess.Popen([*MEDIABOT, *words], cwd=tmp_path, env=ENVIRONMENT) as process:
        # The log no longer fits in memory by then, and its index is yet to be made.
        wait_until(lambda: journal.exists() and journal.stat().st_size, "the first writes", 120)
        process.kill()
    with contextlib.closing(sqlite3.connect(database)) as db:
        assert db.execute("SELECT name FROM account").fetchall() == [("ben",)]
    assert database.read_bytes() == before
    assert {path.name for path in bot.data.iterdir()} == {"backups", "mediabot.db", "mediabot.lock"}
