import contextlib
from pathlib import Path

from mediabot import built_in
from mediabot.store import channels, expiry, hours, log, schema

DAY = 86400


def said(at, kind=0, account_id=0):
    return 1, at, kind, "ben", "ben!u@h", "", account_id, "hi"


def test_the_migration_counts_the_log_and_keeps_the_days_that_have_left_it(tmp_path):
    lines = [said(DAY), said(2 * DAY), said(2 * DAY + 7200), said(3 * DAY + 7200)]
    lines += [said(3 * DAY, kind=3), said(3 * DAY, account_id=log.BOT_ITSELF)]
    with contextlib.closing(schema.open_database(str(tmp_path / "db"), built_in.schema())) as db:
        with schema.transaction(db):
            channels.register(db, "default", ["#lab"], str.lower, 0)
            log.append(db, lines, [])
            log.erase(db, [1, 2])
        assert hours.by_hour_of_day(db, 1, 0) == {0: 2, 2: 2}
        db.executescript("DROP TABLE talk_hour; DROP INDEX log_kicks_and_topics")
        db.executescript(Path(built_in.schema().migrations()[17]).read_text())
        assert hours.by_day(db, 1) == {1: 1, 2: 2, 3: 1}
        assert hours.by_hour_of_day(db, 1, 0) == {2: 2}
        while expiry.erase_some_counts(db, 3 * DAY):
            pass
        assert hours.by_day(db, 1) == {3: 1}
