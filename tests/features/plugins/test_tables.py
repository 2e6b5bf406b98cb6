"""A plugin's tables: their migrations, and their life when the plugin is off or gone."""

import shutil

import pytest

from mediabot.cli import main
from mediabot.store.accounts import Level

INIT = """\
from mediabot.plugin import *

feature = Feature("tea", "hot drinks", migrations=migrations_beside(__file__))
feature.stores(Table("tea_cup", "Cups.", "For good.", Erased(), ChannelRows(), Noun("cup", "cups")))

@feature.command("tea", "Serve tea.", where=Where.HERE)
async def tea(call):
    row = (call.room.id, *callers_signature(call))
    columns = "channel_id, nick, nick_key, services, account_id"
    query = f"INSERT INTO tea_cup ({columns}) VALUES (?, ?, ?, ?, ?)"
    await call.db.write(lambda db: db.execute(query, row))
    call.reply("Served.")
"""
CUPS = "CREATE TABLE tea_cup (channel_id, nick, nick_key, services, account_id);"
TEA = {"tea/__init__.py": INIT, "tea/migrations/001_cups.sql": CUPS}
SECOND = "tea/migrations/002_more.sql"
EVERYTHING = "SELECT name, sql FROM sqlite_schema UNION SELECT * FROM migration ORDER BY 1"


def backups_of(bot):
    return sorted(bot.conf.parent.glob("data/backups/*/mediabot.db"))


def reload(bot):
    return " ".join(bot.whisper("ann", "plugins reload tea"))


def remove_the_plugin(bot):
    bot.reload("")
    shutil.rmtree(bot.conf.parent / "plugins")
    bot.restart().login("ann", Level.OWNER)


@pytest.fixture
def tea(start):
    bot = start(TEA)
    bot.login("ben")
    assert bot.tell("ben", "!tea") == bot.tell("ann", "!tea") == ["Served."]
    return bot


def test_each_migration_runs_once_after_a_backup(tea):
    assert reload(tea) == "tea is reloaded."
    assert len(backups_of(tea)) == 1
    tea.write_plugins(
        {SECOND: "\ufeffALTER TABLE {feature}_cup\r\nADD sugar NOT NULL DEFAULT 2;\r\n"}
    )
    assert reload(tea) == "tea is reloaded."
    assert tea.restart().query("SELECT nick, sugar FROM tea_cup") == [("ben", 2), ("ann", 2)]
    assert [b"sugar" in each.read_bytes() for each in backups_of(tea)] == [False, False]


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("\nnonsense;", '002_more.sql:2: near "nonsense"'),
        ("COMMIT; nonsense;", "no BEGIN or COMMIT"),
        ("DELETE FROM account;", "only the plugin's own tables"),
        ("DROP TABLE karma;", "only the plugin's own tables"),
        ("PRAGMA user_version = 99;", "only the plugin's own tables"),
        ("ALTER TABLE karma ADD x;", "make or change karma"),
        ("CREATE INDEX tea_x ON log (at);", "make or change log"),
        ("CREATE TABLE tea_pot (x);", "declare the table tea_pot"),
        ("DROP TABLE tea_cup;", "which its migrations do not make"),
        ("ALTER TABLE tea_cup ADD x REFERENCES account;", "add ON DELETE CASCADE"),
        ("ALTER TABLE tea_cup DROP services;", "forgetme or purge would fail"),
    ],
)
def test_a_failed_migration_harms_nothing(tea, sql, cause):
    before = tea.query(EVERYTHING)
    tea.write_plugins({SECOND: f"DELETE FROM tea_cup; {sql}"})
    assert cause in reload(tea)
    assert tea.query(EVERYTHING) == before
    assert len(backups_of(tea)) == 1
    assert tea.tell("ben", "!tea") == ["Served."]
    assert "tea" not in tea.restart().bot.features
    assert tea.query("SELECT count(*) FROM tea_cup") == [(3,)]


def test_a_plugin_whose_commands_clash_changes_no_table(start, caplog):
    bot = start({**TEA, "tea/__init__.py": INIT.replace('command("tea"', 'command("login"')})
    assert "'login' belongs to login" in caplog.text
    assert not bot.query("SELECT 1 FROM sqlite_schema WHERE name = 'tea_cup'")


def test_an_older_version_is_refused(tea):
    tea.write_plugins({SECOND: "ALTER TABLE tea_cup ADD sugar;"})
    reload(tea)
    (tea.conf.parent / "plugins" / SECOND).unlink()
    assert "have had migration 2; this version knows 1" in reload(tea)


@pytest.mark.parametrize("state", ["running", "disable", "unload", "gone"])
def test_forgetme_and_purge_reach_the_tables(tea, state):
    tea.whisper("ann", "addchan #tea")
    tea.join("ann", "#tea")
    assert tea.tell("ann", "!tea", "#tea") == ["Served."]
    if state == "gone":
        remove_the_plugin(tea)
    elif state != "running":
        tea.whisper("ann", f"plugins {state} tea")
    answer = " ".join(tea.whisper("ann", "forgetme ben confirm"))
    assert answer.startswith("Erased: ")
    assert ("1 cup" if state == "running" else "1 plugin record") in answer
    assert tea.whisper("ann", "purge #tea confirm") == ["#tea is purged."]
    assert tea.query("SELECT nick, channel_id FROM tea_cup") == [("ann", tea.room().id)]


def test_forgetme_names_an_absent_plugin_whose_rule_is_code(start):
    own_rule = "Erased(lambda person: ('account_id = ?', [person.account_id]))"
    bot = start({**TEA, "tea/__init__.py": INIT.replace("Erased()", own_rule)})
    remove_the_plugin(bot)
    assert "while they are off: tea." in " ".join(bot.whisper("ann", "forgetme ben confirm"))


def test_the_database_is_backed_up_and_restored_without_the_plugin(tea):
    settings = tea.conf.read_text()
    remove_the_plugin(tea)
    tea.stop()
    earlier, conf = set(backups_of(tea)), ["--conf", str(tea.conf)]
    assert not main(["backup", *conf])
    (backup,) = set(backups_of(tea)) - earlier
    (tea.conf.parent / "data/mediabot.db").unlink()
    assert not main(["restore", *conf, str(backup.parent)])
    tea.write_plugins(TEA)
    tea.conf.write_text(settings)
    assert tea.start().tell("ben", "!tea") == ["Served."]
    assert tea.query("SELECT count(*) FROM tea_cup") == [(3,)]
