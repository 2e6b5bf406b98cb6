"""Every table is declared by one feature, and its declaration fits its columns."""

import contextlib

import pytest

from mediabot import built_in
from mediabot.core.personal import Erased, Unsigned
from mediabot.store import schema
from mediabot.store.people import Person

TABLES = [table for feature in built_in.features() for table in feature.tables]
SOMEBODY = Person(1, frozenset([("net", "ann")]), frozenset([("net", "ann")]))
PERSONAL_COLUMNS = {"account_id", "address", "mask", "nick", "nick_key", "services", "source"}


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    with contextlib.closing(
        schema.open_database(str(tmp_path_factory.mktemp("db") / "db"), built_in.schema())
    ) as db:
        yield db


@pytest.mark.invariant
def test_every_table_is_declared_once(db):
    listed = db.execute("PRAGMA table_list").fetchall()
    real = [row[1] for row in listed if row[2] in {"table", "virtual"} and row[1][:7] != "sqlite_"]
    declared = [each.name for each in TABLES] + [
        each.search_index.name for each in TABLES if each.search_index
    ]
    assert sorted(declared) == sorted(real), "see mediabot/core/personal.py"


@pytest.mark.parametrize("table", TABLES, ids=lambda table: table.name)
def test_a_declaration_fits_its_table(db, table):
    columns = {row[1] for row in db.execute(f"PRAGMA table_info({table.name})")}
    assert table.person is not None or not columns & PERSONAL_COLUMNS
    assert table.channel or "channel_id" not in columns or table.name == "purged"
    if isinstance(table.person, Erased | Unsigned):
        where, values = table.person.whose(SOMEBODY)
        db.execute(f"SELECT 1 FROM {table.name} WHERE {where}", values)
    if isinstance(table.person, Unsigned):
        db.execute(f"UPDATE {table.name} SET {table.person.blank}")
    if rule := table.channel:
        db.execute(f"SELECT {rule.key or 1} FROM {table.name} WHERE {rule.where}", [1])
