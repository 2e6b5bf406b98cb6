import contextlib
import re
import sqlite3
from pathlib import Path

import pytest

from mediabot.core.feature import Feature
from mediabot.core.personal import Purging
from mediabot.features.privacy import indexes
from mediabot.i18n import Text
from mediabot.runtime.errors import Refusal
from mediabot.runtime.tasks import sleep
from mediabot.store import backups, channels, log
from mediabot.store.accounts import Level

# An index stores a word as what it adds to the one before, so only ends are looked for.
WORD, QUOTED = "qwyjibo", "ѣѳѵ"
TRACES = [WORD[1:].encode(), QUOTED[1:].encode()]


def traces(folder):
    everything = b"".join(path.read_bytes() for path in Path(folder).glob("mediabot.db*"))
    return [trace for trace in TRACES if trace in everything]


@pytest.fixture
def attic(bot):
    bot.login("ann", Level.OWNER)
    bot.tell("ann", "!addchan #attic")
    bot.join("ann", "#attic")
    for text in (f"hello {WORD}", f"!q add {QUOTED}", f"!learn owl = {WORD}"):
        bot.type("ann", text, "#attic")
        bot.advance(2)
    return bot


def listening(bot, listener):
    feature = Feature("extra", Text("extra", "extra"))
    feature.on(Purging)(listener)
    bot.bot.install(feature)


def test_without_confirm_it_counts_and_erases_nothing(attic):
    [answer] = attic.tell("ann", "!purge #attic")
    assert re.match(r"I would leave #attic, .*\d log lines, .*1 factoid, 1 quote\.", answer)
    assert 'say "!purge #attic confirm"' in answer
    assert attic.room("#attic").channel
    assert attic.query("SELECT text FROM quote") == [(QUOTED,)]


@pytest.mark.invariant
@pytest.mark.parametrize("rebuilt_rows", [0, 5000], ids=["merged", "rebuilt"])
@pytest.mark.parametrize("cut_short", [False, True])
def test_no_word_is_left_in_the_files_or_a_new_backup(attic, monkeypatch, rebuilt_rows, cut_short):
    monkeypatch.setattr(indexes, "REBUILT_ROWS_MAX", rebuilt_rows)
    for number in range(20):
        attic.type("ann", f"!q add stays {number}")
        attic.advance(10)
    folder = str(Path(attic.bot.db.path).parent)
    assert traces(backups.take(folder, backups.MANUAL, 0)) == TRACES
    if cut_short:
        attic.finish(attic.bot.directory.change(channels.unregister, attic.room("#attic").id))
        attic.restart().advance(1)
    else:
        assert attic.tell("ann", "!purge #attic confirm") == ["#attic is purged."]
    assert traces(backups.take(folder, backups.MANUAL, 1)) == traces(folder) == []
    assert attic.query("SELECT * FROM purged") == []
    assert attic.finish(attic.bot.db.read(log.search, attic.room().id, 5, words="stays"))
    found = attic.query("SELECT count(*) FROM quote_trigrams WHERE quote_trigrams MATCH 'tay'")
    assert found == attic.query("SELECT count(*) FROM quote") != [(0,)]


def test_a_feature_reports_before_a_purge_and_acts_while_the_bot_is_still_there(attic):
    async def listener(bot, event):
        if event.confirmed:
            await sleep(bot.loop, 1)
            assert event.room.channel
            assert await bot.db.has_rows("quote")
        event.notes.append(Text(f"Confirmed: {event.confirmed}.", "-"))

    listening(attic, listener)
    assert attic.tell("ann", "!purge #attic")[-1].endswith("Confirmed: False.")
    assert attic.tell("ann", "!purge #attic confirm") == []
    attic.advance(2)
    assert attic.said() == ["#attic is purged. Confirmed: True."]


def test_a_feature_can_refuse_a_purge(attic):
    def listener(bot, event):
        raise Refusal("Not now.", "Pas maintenant.")

    listening(attic, listener)
    assert attic.tell("ann", "!purge #attic confirm") == ["Not now."]
    assert attic.query("SELECT text FROM quote") == [(QUOTED,)]


def test_a_feature_that_fails_is_named_and_the_purge_goes_on(attic, bugs):
    listening(attic, lambda bot, event: 1 / 0)
    [answer] = attic.tell("ann", "!purge #attic confirm")
    assert answer.startswith("#attic is purged. Not erased, because of a fault: extra.")
    assert attic.query("SELECT text FROM quote") == []
    bugs.clear()


def test_a_backup_holds_no_scrap_from_the_unused_part_of_a_page(attic):
    """In a database too large to rewrite, SQLite leaves such scraps when it moves rows."""
    path = Path(attic.bot.db.path)
    attic.tell("ann", "!purge #attic confirm")
    attic.stop()
    with contextlib.closing(sqlite3.connect(path)) as db:
        db.executescript(
            f"PRAGMA secure_delete = OFF; INSERT INTO sts VALUES ('a long {WORD}', 0, 0);"
            "DELETE FROM sts;"
        )
    assert traces(path.parent)
    assert traces(backups.take(str(path.parent), backups.MANUAL, 0)) == []
