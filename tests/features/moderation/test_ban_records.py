"""Bans outlast a failing database, a wrong clock and an upgrade, and a purge leaves none behind."""

import sqlite3

import pytest

from mediabot import built_in
from mediabot.features.moderation import queries as bans
from mediabot.runtime.tasks import Future
from mediabot.store.accounts import Level
from mediabot.testing.fake_server import source
from mediabot.text import DAY_SECONDS

BEN = "*!*ben@ben.example"
SET, LIFTED = f"MODE #lab +b {BEN}", f"MODE #lab -b {BEN}"
STORED = "SELECT id, mask FROM ban"


def refuse_writes(lab, refused=True):
    lab.bot.db._writing.execute(f"PRAGMA query_only = {refused}")


def test_a_kickban_leaves_at_once_while_writes_fail_and_is_stored_later(lab):
    refuse_writes(lab)
    assert lab.do("!kickban ben 1h") == [SET, "KICK #lab ben :Banned for 1 h"]
    lab.advance(1)
    lab.orders()
    assert lab.told.startswith("Ban 1: ")
    assert "not stored yet" in lab.told
    lab.hear(":ben2!ben@ben.example JOIN #lab")
    assert lab.orders() == ["KICK #lab ben2 :Banned for 1 h"]
    lab.advance(600)
    refuse_writes(lab, False)
    lab.advance(30)
    assert lab.query(STORED) == [(1, BEN)]


def test_a_write_that_hangs_holds_up_no_ban_even_of_somebody_who_has_left(lab, monkeypatch):
    lab.hear(f":{source('ben')} QUIT :bye")
    lab.advance(5)
    lab.type("ann", "a line that waits for the log")
    with monkeypatch.context() as patch:
        held = []
        patch.setattr(lab.bot.db, "write", lambda *_: held.append(Future()) or held[-1])
        sent = lab.do("!ban ben")
        lab.advance(2.1)
        assert sent + lab.orders() == [SET]
        assert "not stored yet" in lab.told
    for write in held:
        write.succeed(0)


def test_an_unban_does_not_wait_for_the_database_and_is_stored_at_the_latest_on_stopping(lab):
    lab.do("!ban ben")
    refuse_writes(lab)
    assert lab.do("!unban ben") == [LIFTED]
    lab.advance(1)
    lab.orders()
    assert lab.told.startswith("Lifted: ban 1")
    assert "not stored yet" in lab.told
    refuse_writes(lab, False)
    assert SET not in lab.restart().startup
    assert lab.query(STORED) == []


def test_changes_that_the_database_refuses_until_a_stop_are_there_after_it(lab):
    lab.do("!ban *!*@old.example")
    refuse_writes(lab)
    lab.do("!ban ben 1h")
    lab.advance(2)
    lab.do("!unban 1")
    lab.advance(2)
    lab.restart()
    assert lab.query(STORED) == [(2, BEN)]
    assert not (lab.conf.parent / "data/unsaved-bans.json").exists()
    lab.advance(3600)
    assert LIFTED in lab.orders()


def test_the_very_first_ban_outlives_a_failing_database_too(lab):
    refuse_writes(lab)
    lab.do("!ban ben")
    assert lab.restart().query(STORED) == [(1, BEN)]


def test_a_damaged_file_of_unsaved_bans_costs_no_stored_ban(lab, caplog):
    lab.do("!ban ben")
    lab.stop()
    (lab.conf.parent / "data/unsaved-bans.json").write_text("[[1, [")
    assert SET in lab.restart().startup
    assert "so the bans in it are left out" in caplog.text


def test_numbers_are_not_reused_after_a_restart(lab):
    lab.do("!ban ben")
    lab.do("!unban ben")
    lab.restart().login("ann")
    lab.do("!ban ben")
    assert lab.query(STORED) == [(2, BEN)]


@pytest.mark.parametrize("restarts", [0, 1, 2])
@pytest.mark.parametrize(("term", "days_ahead"), [("30d", 400), ("3h", 0.25)])
def test_a_ban_is_in_force_again_when_the_clock_comes_back(lab, term, days_ahead, restarts):
    lab.do(f"!kb ben {term}")
    lab.clock.epoch += days_ahead * DAY_SECONDS
    if restarts:
        lab.restart()
    lab.advance(3600)
    assert not lab.room().channel.lists.get("b")
    lab.join("ben")
    lab.take()
    lab.clock.epoch -= days_ahead * DAY_SECONDS
    sent = lab.restart().startup if restarts == 2 else []
    lab.advance(60)
    sent += lab.take()
    assert SET in sent
    assert [line for line in sent if line.startswith("KICK #lab ben ")]


def test_a_ban_given_under_a_clock_that_was_ahead_lasts_only_its_term(lab):
    lab.clock.epoch += 400 * DAY_SECONDS
    lab.do("!ban ben 10m")
    lab.clock.epoch -= 400 * DAY_SECONDS
    lab.do("!bans")
    assert "for 10 min" in lab.told
    lab.advance(601)
    assert lab.orders() == [LIFTED]


def test_a_clock_that_goes_back_does_not_undo_an_unban(lab):
    lab.do("!ban ben 30d")
    lab.lose_ops()
    lab.do("!unban ben")
    lab.clock.epoch -= DAY_SECONDS
    lab.gain_ops()
    assert lab.orders() == [LIFTED]


def test_a_record_kept_for_a_wrong_clock_gives_way_to_a_new_ban(lab, monkeypatch):
    monkeypatch.setattr(bans, "BANS_MAX", 1)
    lab.do("!ban ben 30d")
    lab.clock.epoch += 400 * DAY_SECONDS
    lab.advance(60)
    assert lab.do("!ban *!*@spam.example") == ["MODE #lab +b *!*@spam.example"]


def test_a_ban_from_format_9_keeps_its_term_and_gets_its_tilde_back(tmp_path):
    path = tmp_path / "mediabot.db"
    db = sqlite3.connect(path)
    for number, file in built_in.schema().migrations("moderation").items():
        if number == 2:
            db.execute(
                "INSERT INTO ban VALUES"
                " (7, 1, 'ban', '*!^ben@*', 'b', '*!^ben@*', '', 75, '', 'ann', 100, 700)"
            )
        with open(file) as script:
            db.executescript(script.read())
    (ban,), highest = bans.load(db)
    db.close()
    assert (ban.mask, ban.entry, ban.seconds_left, highest) == ("*!~ben@*", "*!~ben@*", 600, 7)


@pytest.fixture
def attic(lab):
    lab.login("root", Level.OWNER)
    lab.type("root", "!addchan #attic")
    for ban in ("*!*@one.test 1h", "*!*@two.test 2d", "*!*@always.test"):
        lab.type("root", f"ban #attic {ban}", "mediabot")
    return lab


def test_a_purge_lifts_the_timed_bans_before_it_leaves(attic):
    assert attic.do("!purge #attic", "root") == []
    assert "would first lift its timed bans (2)" in attic.told
    attic.type("root", "!purge #attic confirm")
    attic.advance(5)
    sent = [line for line in attic.take() if line.startswith(("MODE", "PART"))]
    assert sent == ["MODE #attic -bb *!*@one.test *!*@two.test", "PART #attic"]
    attic.advance(120)
    assert attic.query(STORED) == []


@pytest.mark.parametrize("obstacle", ["no ops", "silence"])
def test_a_purge_lists_the_timed_bans_that_stay(attic, obstacle):
    if obstacle == "no ops":
        attic.hear(":op!o@o MODE #attic -o mediabot")
    attic.server.unanswered = {"MODE"}
    attic.type("root", "!purge #attic confirm")
    attic.advance(40)
    attic.orders()
    assert "is purged" in attic.told
    assert "by hand: +b *!*@one.test, +b *!*@two.test" in attic.told
