"""How soon a running bot notices what another program wrote to its database."""

import contextlib
import sqlite3

import pytest

from mediabot.store import snapshot


@pytest.mark.parametrize(("hears_of_changes", "seconds"), [(True, 0.2), (False, 2)])
def test_a_removed_account_is_gone_within_the_stated_delay(make_bot, hears_of_changes, seconds):
    bot = make_bot(start=False)
    bot.hears_of_changes = hears_of_changes
    bot.start().login("ann")
    path = bot.conf.parent / "data" / "mediabot.db"
    with contextlib.closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA foreign_keys = ON")
        db.execute("DELETE FROM account")
        snapshot.mark_changed(db)
    assert bot.bot.directory.account_named("ann")
    bot.advance(seconds)
    assert bot.bot.directory.account_named("ann") is None
