"""Nobody can flush the audit trail by repeating themselves."""

import contextlib

import pytest

from mediabot import built_in
from mediabot.store import audit, schema
from mediabot.store.audit import Record
from mediabot.text import DAY_SECONDS

TRAIL = "SELECT actor, action, details, outcome, times FROM audit ORDER BY id"


@pytest.fixture
def db(tmp_path):
    with contextlib.closing(
        schema.open_database(str(tmp_path / "audit.db"), built_in.schema())
    ) as db:
        db.execute("BEGIN")
        yield db


def failed_login(at, address):
    return Record(at, "boss", "net", "", "login", address, "refused")


def test_refusals_for_want_of_rights_are_counted_even_when_they_alternate(bot):
    bot.login("ben")
    for _ in range(5):
        bot.tell("ben", "!chanlist")
        bot.tell("ben", "!ignores")
    assert bot.query(TRAIL) == [
        ("ben", "chanlist", "", "refused", 5),
        ("ben", "ignores", "", "refused", 5),
    ]


def test_refusals_by_the_handler_are_counted_too(bot):
    bot.login("ann", channel_level=400)
    bot.login("ben")
    for _ in range(3):
        bot.tell("ann", "!add ben 450")
        bot.tell("ann", "!add ben 10")
    done = ("ann", "add", "ben 10", "done", 1)
    assert bot.query(TRAIL) == [("ann", "add", "ben 450", "refused", 3), done, done, done]


def test_a_record_counts_one_address_for_one_day(db):
    for at, address in [(10, "a"), (20, "b"), (30, "a"), (DAY_SECONDS + 11, "a")]:
        audit.add(db, failed_login(at, address))
    assert [(each.at, each.details, each.times, each.last_at) for each in audit.newest(db, 9)] == [
        (DAY_SECONDS + 11, "a", 1, 0),
        (20, "b", 1, 0),
        (10, "a", 2, 30),
    ]


def test_refusals_that_all_differ_end_up_on_one_record(db):
    for number in range(audit.DISTINCT_REFUSALS_MAX + 50):
        audit.add(db, failed_login(number, f"host{number}"))
    records = audit.newest(db, 1000)
    assert len(records) == audit.DISTINCT_REFUSALS_MAX + 1
    assert (records[0].details, records[0].times) == ("…", 50)


def test_a_full_trail_loses_the_records_of_whoever_filled_it(db, monkeypatch):
    monkeypatch.setattr(audit, "RECORDS_MAX", 4)
    for at, actor in enumerate(["ann", *["ben"] * 9]):
        audit.add(db, Record(at, actor, "net", "", "login"))
    assert [each.at for each in audit.newest(db, 9)] == [9, 8, 7, 0]
