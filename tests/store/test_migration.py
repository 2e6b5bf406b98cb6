"""Each owner of tables has its own migrations, and all of them run in one transaction."""

import contextlib
import sqlite3

import pytest

from mediabot import built_in
from mediabot.runtime.errors import Unavailable
from mediabot.store import backups, migration
from mediabot.store.schema import open_database, read_only_view


@pytest.fixture
def path(tmp_path):
    (tmp_path / "data").mkdir()
    return str(tmp_path / "data/mediabot.db")


@pytest.fixture
def with_owners(tmp_path):
    """`with_owners(tea=[sql, ...])` gives the bot's schema, and those migrations as well."""

    def make(**scripts):
        owners = dict(built_in.schema().owners)
        for owner, texts in scripts.items():
            owners[owner] = folder = tmp_path / f"{owner}-{len(texts)}"
            folder.mkdir(exist_ok=True)
            for number, text in enumerate(texts, 1):
                (folder / f"{number:03}_step.sql").write_text(text)
        return built_in.schema()._replace(owners=owners)

    return make


def rows(path, query):
    with read_only_view(path) as db:
        return db.execute(query).fetchall()


def backups_beside(path):
    return backups.listed(path.removesuffix("/mediabot.db"))


def test_a_new_file_records_every_owner_and_needs_no_backup(path):
    schema = built_in.schema()
    open_database(path, schema).close()
    with contextlib.closing(open_database(path, schema)) as db:
        found = migration.versions(db)
    assert found == {each: max(schema.migrations(each)) for each in ("", *schema.owners)}
    assert not backups_beside(path)


def test_an_owner_can_arrive_later_and_then_change_its_tables(path, with_owners):
    steps = ["CREATE TABLE tea (cups); INSERT INTO tea VALUES (1);", "UPDATE tea SET cups = 2;"]
    open_database(path, built_in.schema()).close()
    open_database(path, with_owners(tea=steps[:1])).close()
    assert (rows(path, "SELECT * FROM tea"), len(backups_beside(path))) == ([(1,)], 1)
    open_database(path, with_owners(tea=steps)).close()
    assert rows(path, "SELECT * FROM tea, migration WHERE owner = 'tea'") == [(2, "tea", 2)]


def test_one_failure_undoes_every_owners_migration(path, with_owners):
    open_database(path, built_in.schema()).close()
    schema = with_owners(tea=["CREATE TABLE tea (cups);"], toast=["DROP TABLE absent;"])
    with pytest.raises(Exception, match="no such table: absent"):
        open_database(path, schema)
    assert not rows(path, "SELECT 1 FROM sqlite_schema WHERE name = 'tea'")
    assert not rows(path, "SELECT 1 FROM migration WHERE owner = 'tea'")


def test_one_owners_newer_tables_are_refused_unless_it_is_absent(path, with_owners):
    steps = ["CREATE TABLE tea (cups);", "INSERT INTO tea VALUES (1);"]
    open_database(path, with_owners(tea=steps)).close()
    with pytest.raises(Unavailable, match="format 2 for tea, from a newer") as refused:
        open_database(path, with_owners(tea=steps[:1]))
    assert refused.value.reason == "too_new"
    open_database(path, built_in.schema()).close()
    assert rows(path, "SELECT * FROM tea, migration WHERE owner = 'tea'") == [(1, "tea", 2)]


def test_a_format_older_than_any_release_is_refused(path):
    with contextlib.closing(open_database(path, built_in.schema())) as db:
        db.execute("PRAGMA user_version = 8")
    with pytest.raises(Unavailable, match="format 8, which no release wrote"):
        open_database(path, built_in.schema())


def test_only_the_semicolon_that_ends_a_statement_divides_a_file(path, with_owners):
    script = """\ufeff-- One; two.
        CREATE TABLE tea (note); CREATE TABLE pot (note);
        CREATE TRIGGER poured AFTER INSERT ON tea BEGIN INSERT INTO pot VALUES (new.note); END;
        INSERT INTO tea VALUES ('hot; strong')  -- The last needs none."""
    open_database(path, with_owners(tea=[script])).close()
    assert rows(path, "SELECT * FROM pot") == [("hot; strong",)]


def test_a_new_database_is_what_the_migrations_would_make():
    def made(schema):
        with contextlib.closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
            migration.migrate(db, schema)
            objects = sorted(db.execute("SELECT name, type, sql FROM sqlite_schema"))
            tables = [
                name for name, kind, sql in objects if kind == "table" and "VIRTUAL" not in sql
            ]
            rows = {name: db.execute(f"SELECT * FROM {name}").fetchall() for name in tables}
            return objects, rows, migration.versions(db)

    assert made(built_in.schema()) == made(built_in.schema()._replace(shortcut=""))
