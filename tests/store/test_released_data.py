"""What a released version stored opens whole, whatever has been migrated since."""

import contextlib
import shutil
import sqlite3
import subprocess
from pathlib import Path

import pytest

from mediabot import built_in
from mediabot.services.statistics import samples
from mediabot.store import backups, restoring, schema
from mediabot.testing.harness import PASSWORD
from tests.support.databases import query
from tests.support.feeds import FakeWeb

ARCHIVE = Path(__file__).parent / "released" / "4b0857e.tar.xz"
STOPPED_AT = 1_798_852_200
SCHEMAS = {"mediabot.db": built_in.schema(), "network-stats.db": samples.SCHEMA}
ANSWERS = {
    "whoami": "Owner",
    "last ben 5": "the café opens at nine",
    "seen ben": "I saw ben here",
    "stats ben": "2 lines",
    "q view 1": "Il était une fois un hibou",
    "q search hibou": "une fois",
    "whatis owl": "a night bird",
    "karma ben": "1 karma",
    "tea": "One tea for ann",
    "roll last": "2d6",
    "vote 2": "wren",
    "date": "Asia/Tokyo",
    "remind list": "water the fern",
    "bans": "*!*@bad.example",
    "ignores": "*!*@spam.example",
    "access #lab ben": "100",
    "chaninfo": "Where owls meet",
    "chanset": "+Hailo",
    "hailo_chatter": "5%",
    "aiusage 7": "openai",
    "rss info News": "news.test",
    "rss limit": "10 h between items",
}


def unpack(folder):
    subprocess.run(["tar", "-xf", ARCHIVE, "--no-same-owner", "-C", folder], check=True)
    return folder / "data"


def columns_by_table(path):
    with contextlib.closing(sqlite3.connect(path)) as db:
        tables = [row[1] for row in db.execute("PRAGMA table_list") if row[2] == "table"]
        return {
            table: ", ".join(row[1] for row in db.execute(f"PRAGMA table_info({table})"))
            for table in tables
            if not table.startswith("sqlite_")
        }


def rows(path, columns):
    return {name: set(query(path, f"SELECT {each} FROM {name}")) for name, each in columns.items()}


@pytest.mark.invariant
@pytest.mark.parametrize(("name", "version"), [("mediabot.db", 9), ("network-stats.db", 1)])
def test_every_row_is_there_after_the_migrations(tmp_path, name, version):
    path = unpack(tmp_path) / name
    assert query(path, "PRAGMA user_version") == [(version,)]
    columns = columns_by_table(path)
    before = rows(path, columns)
    assert all(before.values())
    with contextlib.closing(schema.open_database(str(path), SCHEMAS[name])) as db:
        schema.check_integrity(db, name, thorough=True)
        assert not db.execute("PRAGMA foreign_key_check").fetchall()
    assert query(path, "PRAGMA user_version") == [(max(SCHEMAS[name].migrations()),)]
    assert rows(path, columns) == before


def test_format_9_is_backed_up_and_then_ends_as_a_new_file_does(tmp_path):
    old, new = unpack(tmp_path) / "mediabot.db", tmp_path / "new.db"
    for path in (old, new):
        schema.open_database(str(path), built_in.schema()).close()
    for sql in ("SELECT type, name, tbl_name, sql FROM sqlite_schema", "SELECT * FROM migration"):
        assert set(query(old, sql)) == set(query(new, sql))
    [kept] = [each for each in backups.listed(str(old.parent)) if each.kind == backups.MIGRATION]
    assert query(Path(kept.path) / "mediabot.db", "PRAGMA user_version") == [(9,)]


@pytest.fixture(params=["in place", "restored"])
def bot(make_bot, tmp_path, request):
    bot = make_bot("[network_stats]\nENABLED=1", start=False, caps="account-tag")
    old, data = unpack(tmp_path), bot.conf.parent / "data"
    if request.param == "restored":
        data.mkdir()
        [backup] = backups.listed(str(old))
        assert restoring.restore(
            backup.path, built_in.schema(), str(data), STOPPED_AT
        ).names == list(SCHEMAS)
    else:
        shutil.move(old, data)
    bot.clock.epoch = STOPPED_AT
    FakeWeb(bot)
    return bot.start()


def test_the_commands_read_it_back(bot):
    bot.whisper("ann", f"login ann {PASSWORD}")
    missing = {}
    for command, expected in ANSWERS.items():
        bot.advance(6)
        if expected not in (answer := " ".join(bot.tell("ann", f"!{command}"))):
            missing[command] = answer
    assert missing == {}


def test_what_was_promised_still_happens(bot):
    bot.join("cleo")
    bot.type("cleo", "hello")
    bot.advance(10)
    assert "the key is under the mat" in " ".join(bot.said())
    bot.hear("@account=Benny :phone!p@phone.example JOIN #lab")
    bot.hear("@account=Benny :phone!p@phone.example PRIVMSG #lab :!whoami")
    assert "ben (User)" in " ".join(bot.said())
    assert not bot.query("SELECT 1 FROM log WHERE text = 'dust everywhere'")


def test_the_statistics_are_read_back(bot):
    history = samples.SampleFile(str(bot.conf.parent / "data" / samples.HISTORY_NAME))
    found = history.run(samples.changes, bot.network.name, (0, 0), 0)
    assert 42 in [row[3] for row in found.rows]
