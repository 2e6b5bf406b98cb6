import contextlib
import sqlite3
import subprocess
import sys

import pytest

from mediabot import built_in
from mediabot.cli import EXIT_BAD_SETUP
from mediabot.runtime.errors import Unavailable
from mediabot.services.statistics import samples
from mediabot.store import schema
from mediabot.store.accounts import Level
from mediabot.store.migration import Schema
from mediabot.store.schema import open_database
from tests.support.live import ENVIRONMENT


def run_sql(path, script):
    with contextlib.closing(sqlite3.connect(path)) as db:
        db.executescript(script)


def overwrite(path, offset):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(b"\xa5" * 600)


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda path: run_sql(path, "PRAGMA user_version = 999"), "too_new"),
        (lambda path: run_sql(path, "PRAGMA application_id = 7"), "foreign"),
        (lambda path: overwrite(path, 0), "damaged"),
        (lambda path: overwrite(path, 3 * 4096), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused_and_left_untouched(tmp_path, spoil, reason):
    path = tmp_path / "odd %41?#" / "bot.db"
    open_database(str(path), built_in.schema()).close()
    spoil(path)
    before = path.read_bytes()
    with pytest.raises(Unavailable) as caught:
        open_database(str(path), built_in.schema())
    assert (caught.value.reason, path.read_bytes() == before) == (reason, True)
    assert str(path) in str(caught.value)


def test_migrations_apply_in_order_and_all_or_none(tmp_path):
    folder, path = tmp_path / "migrations", str(tmp_path / "trial.db")
    folder.mkdir()
    trial = Schema(1, str(folder))
    (folder / "001_a.sql").write_text("CREATE TABLE t (a); INSERT INTO t VALUES (1);")
    open_database(path, trial).close()
    (folder / "002_b.sql").write_text("ALTER TABLE t ADD b DEFAULT 2;")
    (folder / "003_c.sql").write_text("NONSENSE;")
    with pytest.raises(sqlite3.OperationalError):
        open_database(path, trial)
    (folder / "003_c.sql").write_text("UPDATE t SET b = b + 1;")
    with contextlib.closing(open_database(path, trial)) as db:
        assert db.execute("SELECT * FROM t, pragma_user_version").fetchall() == [(1, 3, 3)]


def test_lines_wait_out_a_lock_and_a_command_says_that_it_failed(make_bot, monkeypatch):
    monkeypatch.setattr(schema, "LOCK_WAIT_SECONDS", 0)
    bot = make_bot()
    bot.login("ann", Level.OWNER)
    with contextlib.closing(sqlite3.connect(bot.bot.db.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        for number in range(50):
            bot.type("ben", f"line {number}")
            bot.advance(0.5)
        assert bot.tell("ann", "!chanset -Log") == ["That failed: the database is locked."]
        bot.hear("PING :alive")
        assert bot.take() == ["PONG alive"]
    bot.advance(11)
    stored = bot.query("SELECT text FROM log WHERE text LIKE 'line %' ORDER BY id")
    assert stored == [(f"line {number}",) for number in range(50)]
    assert bot.room().flags == {}


@pytest.mark.parametrize(
    ("lack", "found"),
    [
        ("sqlite3.sqlite_version_info, sqlite3.sqlite_version = (3, 37, 2), '3.37.2'", "3.37.2"),
        (
            "class Bare(sqlite3.Connection):\n"
            "    def execute(self, _): return super().execute('SELECT 0')\n"
            "sqlite3.connect = Bare",
            f"{sqlite3.sqlite_version} without FTS5",
        ),
    ],
)
def test_a_lesser_sqlite_is_refused_at_the_start(tmp_path, lack, found):
    (tmp_path / "mediabot.conf").write_text("[connection]\nCONN_SERVER=127.0.0.1:1")
    program = f"import sqlite3\n{lack}\nimport mediabot.__main__"
    command = [sys.executable, "-c", program, "run"]
    ended = subprocess.run(
        command, cwd=tmp_path, env=ENVIRONMENT, capture_output=True, text=True, timeout=60
    )
    assert ended.returncode == EXIT_BAD_SETUP
    assert ended.stderr.endswith(f"3.38 or later, with FTS5; this Python has {found}\n")


@pytest.mark.parametrize("kind", [built_in.schema(), samples.SCHEMA])
def test_migrations_are_numbered_with_no_gap(kind):
    for owner in ("", *kind.owners):
        numbers = list(kind.migrations(owner))
        assert numbers == list(range(1 if owner else numbers[0], numbers[-1] + 1))


@pytest.mark.parametrize("second", ["001_b.sql", "1_b.sql", "b.sql", "000_b.sql"])
def test_a_migration_that_would_be_passed_over_is_an_error(tmp_path, second):
    for name in ("001_a.sql", second):
        (tmp_path / name).write_text(f"CREATE TABLE '{name}' (a);")
    with pytest.raises(Unavailable, match=second):
        open_database(str(tmp_path / "trial.db"), Schema(1, str(tmp_path)))


def test_every_commit_is_synced_to_the_disk(tmp_path, monkeypatch):
    monkeypatch.undo()  # The other tests skip the syncs.
    with contextlib.closing(open_database(str(tmp_path / "new.db"), built_in.schema())) as db:
        assert db.execute("PRAGMA synchronous").fetchone() == (2,)  # FULL
