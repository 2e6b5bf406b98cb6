import json
import re

import pytest

from mediabot import built_in
from mediabot.store.accounts import Level

PLUGIN = """
from mediabot.plugin import ChannelRows, Feature, Table, Text, migrations_beside

feature = Feature("tea", Text("tea"), migrations=migrations_beside(__file__))
rows = ChannelRows(secret=("pin",), private="kind = 'own'")
feature.stores(Table("tea_cup", "Cups.", "For good.", None, rows))
"""
PLUGIN_TABLE = "CREATE TABLE tea_cup (channel_id INTEGER, kind TEXT, pin TEXT, picture BLOB);"
# Columns that look like a secret, and are none.
HARMLESS = {"key", "nick_key", "name_key", "feed_waiting.token", "person_record.address"}


@pytest.fixture
def export(run, tmp_path):
    def export(bot, channel="#LAB", name="out"):
        bot.query("SELECT 1")
        status, output = run("export", channel, tmp_path / name, "--conf", bot.conf)
        assert status == 0, output
        text = (tmp_path / name / "data.jsonl").read_text()
        return text, [json.loads(line) for line in text.splitlines()]

    return export


def rows_of(records, table):
    return [record["row"] for record in records if record.get("table") == table]


def write(bot, sql):
    bot.finish(bot.bot.db.write(lambda db: db.execute(sql).rowcount))


def test_a_running_bots_channel_is_written_to_private_files(bot, export, tmp_path):
    bot.login("ann", Level.OWNER, 500)
    for text in ("!q add hoot", "!learn owl is a bird", "ben++", "\x02é\x02 \x1b[2J \u2028 end"):
        bot.tell("ann", text)
    _, records = export(bot)
    assert records[0]["export"]["channel"] == "#lab"
    assert rows_of(records, "quote")[0]["text"] == "hoot"
    assert rows_of(records, "factoid")[0]["value"] == "a bird"
    assert rows_of(records, "karma")[0]["score"] == 1
    assert [(row["account"], row["level"]) for row in rows_of(records, "access")] == [("ann", 500)]
    assert rows_of(records, "log")[-1]["text"] == "\x02é\x02 \x1b[2J \u2028 end"
    assert (tmp_path / "out/log.txt").read_text().endswith("Z  <ann> é [2J  end\n")
    made = [tmp_path / "out", *(tmp_path / "out").iterdir()]
    assert [path.stat().st_mode & 0o777 for path in made] == [0o700, 0o600, 0o600]


@pytest.mark.invariant
def test_an_export_holds_no_secret_and_nothing_of_another_channel(bot, export):
    bot.login("ann", Level.OWNER)
    for text in ("chanset #lab key SECRET1", "tell #lab ben SECRET2", "tell ann SECRET3"):
        bot.whisper("ann", text)
    bot.tell("olga", "!q add SECRET4", "#other")
    for text in ("!poll Lunch? | pizza | soup", "!vote 2", "!tell olga later"):
        bot.tell("ann", text)
    bot.hear(":ann!a@h MODE #lab +k SECRET5")
    write(
        bot,
        "INSERT INTO feed (channel_id, name, name_key, url, interval_minutes, max_items) "
        f"VALUES ({bot.room().id}, 'news', 'news', 'http://127.0.0.1/?token=SECRET6', 30, 5)",
    )
    assert bot.query("SELECT 1 FROM ballot, reminder, channel WHERE join_key LIKE 'SECRET%'")
    text, records = export(bot)
    assert "SECRET" not in text
    assert "scrypt" not in text
    assert rows_of(records, "ballot") == rows_of(records, "reminder") == []
    assert rows_of(records, "feed")[0]["name"] == "news"


def test_every_column_that_looks_like_a_secret_is_declared(bot):
    looks_secret = re.compile(r"key$|token|pass|secret|url|proof|address")
    for feature in built_in.features():
        for table in feature.tables:
            if table.channel and table.channel.private != "true":
                for (column,) in bot.query("SELECT name FROM pragma_table_info(?)", table.name):
                    if looks_secret.search(column) and column not in table.channel.secret:
                        assert {column, f"{table.name}.{column}"} & HARMLESS, (table.name, column)


def test_a_plugins_table_goes_out_as_it_was_declared(make_bot, export):
    bot = make_bot("[plugins]\nAUTOLOAD=1\nENABLED=tea\n", start=False)
    bot.write_plugins({"tea/__init__.py": PLUGIN, "tea/migrations/001_tea.sql": PLUGIN_TABLE})
    here = bot.start().room().id
    write(bot, f"INSERT INTO tea_cup VALUES ({here}, 'green', '1', x'ff'), ({here}, 'own', '2', 0)")
    cups = rows_of(export(bot)[1], "tea_cup")
    assert cups == [{"channel_id": here, "kind": "green", "picture": "ff"}]


def test_the_text_log_can_be_imported_again(bot, export, run, tmp_path):
    bot.tell("ann", "hello")
    bot.tell("ann", "\x01ACTION waves\x01")
    for event in ("JOIN #lab", "NOTICE #lab :hm", "TOPIC #lab :Owls", "KICK #lab ben :out"):
        bot.hear(f":cat!c@h {event}")
    bot.hear(":cat!c@h MODE #lab +v ann", ":cat!c@h NICK kit", ":kit!c@h PART #lab :bye")
    bot.hear(":ann!a@h QUIT :gone")
    export(bot)
    query = "SELECT at, kind, nick_key, text FROM log WHERE channel_id = {} ORDER BY id".format
    before = bot.query(query(bot.room().id))
    assert len({kind for _, kind, _, _ in before}) == 10
    bot.stop()
    log = (tmp_path / "out/log.txt").rename(tmp_path / "#lab.log")
    bot.conf.write_text(bot.conf.read_text().replace("[main]", "[main]\nLOG_DAYS=0"))
    words = ["--channel", "#copy", "--zone", "Asia/Tokyo", "--conf", bot.conf]
    assert run("import", "log", log, *words)[0] == 0
    assert bot.start().query(query(bot.room("#copy").id)) == before


def test_nothing_is_overwritten_or_left_half_done(bot, export, run, tmp_path):
    text, _ = export(bot)
    assert "never overwritten" in run("export", "#other", tmp_path / "out", "--conf", bot.conf)[1]
    assert (tmp_path / "out/data.jsonl").read_text() == text
    assert "no registered" in run("export", "#nope", tmp_path / "new", "--conf", bot.conf)[1]
    assert not list(tmp_path.glob("new*"))
