import contextlib
import os

import pytest

from mediabot import built_in
from mediabot.runtime.errors import Unavailable
from mediabot.store import accounts
from mediabot.store.accounts import Level
from mediabot.store.schema import open_database
from mediabot.web import reading


@pytest.fixture
def path(tmp_path):
    path = str(tmp_path / "mediabot.db")
    open_database(path, built_in.schema()).close()
    return path


def test_a_read_that_a_writer_overtook_is_made_again(path, clock):
    seen = []

    def query(db):
        seen.append([account.name for account in accounts.everyone(db)])
        if len(seen) == 1:
            with contextlib.closing(open_database(path, built_in.schema())) as writer:
                accounts.add(writer, "ann", Level.USER, 0)
            os.utime(path, (1, 1))
        return seen[-1]

    assert reading.read(path, built_in.schema(), clock, query) == ["ann"]


def test_a_long_read_is_given_up(path, clock):
    def endless(db):
        clock.elapsed += reading.QUERY_SECONDS + 1
        db.execute("WITH n(x) AS (SELECT 1 UNION ALL SELECT x FROM n) SELECT count(*) FROM n")

    with pytest.raises(Unavailable, match="took over"):
        reading.read(path, built_in.schema(), clock, endless)


def test_an_older_format_is_named_and_not_migrated(path, clock):
    with contextlib.closing(open_database(path, built_in.schema())) as db:
        db.execute("DELETE FROM migration WHERE owner = 'karma'")
    with pytest.raises(Unavailable, match="start the bot once"):
        reading.read(path, built_in.schema(), clock, accounts.everyone)
