import contextlib
import os
import sqlite3
import stat
import subprocess
from functools import partial
from pathlib import Path

import pytest

from mediabot import built_in
from mediabot.runtime.errors import Unavailable
from mediabot.store import backups, restoring
from mediabot.store.migration import Schema
from mediabot.store.schema import open_database, read_only_view
from mediabot.testing.fakes import NEW_YEAR_2027 as NOW
from tests.support.databases import contents, damage, query
from tests.support.outside import program

DAY = 86400


@pytest.fixture
def data(tmp_path):
    folder = tmp_path / "data"
    open_database(str(folder / "mediabot.db"), built_in.schema()).close()
    query(folder / "mediabot.db", "INSERT INTO network VALUES ('first', '')")
    (folder / "web").mkdir()
    query(folder / "web/stats.db", "CREATE TABLE sample AS SELECT 1")
    return folder


def take(data, **options):
    return Path(backups.take(str(data), backups.MANUAL, NOW, **options))


def restore(backup, data):
    return restoring.restore(str(backup), built_in.schema(), str(data), NOW)


def networks(folder):
    return [name for (name,) in query(Path(folder, "mediabot.db"), "SELECT name FROM network")]


def kinds(data):
    return [(each.kind, (each.at - NOW) // DAY) for each in backups.listed(str(data))]


@pytest.mark.invariant
def test_a_backup_is_whole_private_and_checkable_with_sha256sum(data):
    (data / "elsewhere.db").symlink_to(data / "mediabot.db")
    take(data, into=str(data / "odd place"))
    backup = take(data)
    assert restoring.verify(str(backup), built_in.schema()) == ["mediabot.db", "web/stats.db"]
    assert len(contents(backup)) == 3
    assert not [path for path in [backup, *backup.rglob("*")] if path.stat().st_mode & 0o077]
    subprocess.run([program("sha256sum"), "--quiet", "-c", "SHA256SUMS"], cwd=backup, check=True)
    assert take(data) != backup


def test_it_is_one_snapshot_while_another_writes(data, monkeypatch):
    monkeypatch.setattr(backups, "PAGES_AT_ONCE", 1)
    shares = []
    with contextlib.closing(open_database(str(data / "mediabot.db"), built_in.schema())) as db:
        db.execute("INSERT INTO network VALUES ('in the journal', '')")

        def write(path, step, share):
            shares.append(share)
            db.execute("INSERT INTO network VALUES (?, '')", (f"later {len(shares)}",))

        backup = take(data, names=["mediabot.db"], progress=write)
        assert networks(backup) == ["first", "in the journal", "later 1"]  # Before it began.
        db.execute("DELETE FROM network WHERE name LIKE 'later%'")
        shares.clear()
        backup = Path(
            backups.take(str(data), backups.MIGRATION, NOW, names=["mediabot.db"], progress=write)
        )
    assert networks(backup) == ["first", "in the journal"]
    assert shares[:-1] == sorted(set(shares[:-1]))
    assert shares[-2] == 1


def test_damage_or_a_full_disk_leaves_no_backup_and_costs_no_older_one(data, monkeypatch):
    backups.take_daily(str(data), NOW, 1)
    before = contents(data / "backups")
    with monkeypatch.context() as patch:
        patch.setattr(backups, "free_bytes", lambda _: backups.SPARE_BYTES)
        with pytest.raises(Unavailable, match="too full"):
            backups.take_daily(str(data), NOW + DAY, 1)
    damage(data / "mediabot.db")
    with pytest.raises(Unavailable, match=r"mediabot\.db.*damaged"):
        backups.take_daily(str(data), NOW + DAY, 1)
    assert contents(data / "backups") == before


@pytest.mark.invariant
def test_rotation_bounds_how_long_erased_data_lives_on(data):
    take(data)
    backups.take(str(data), backups.MIGRATION, NOW + 1)
    for hours in range(1, 72, 6):
        backups.take_daily(str(data), NOW + hours * 3600, 4)
    assert [kind for kind, _ in kinds(data)] == ["manual", "before-migration", *["daily"] * 3]
    for day in (3, 4):
        backups.take_daily(str(data), NOW + day * DAY, 4)
    assert kinds(data) == [("manual", 0), *[("daily", day) for day in (1, 2, 3, 4)]]


@pytest.mark.parametrize("wrong", [-9000, 9000])
def test_a_wrong_date_costs_one_backup_and_does_not_linger(data, wrong):
    for day in (0, 1, 2, wrong):
        backups.take_daily(str(data), NOW + day * DAY, 3)
    assert sorted(day for _, day in kinds(data)) == sorted([1, 2, wrong])
    backups.take_daily(str(data), NOW + 3 * DAY, 3)
    assert kinds(data) == [("daily", day) for day in (1, 2, 3)]


@pytest.mark.invariant
def test_a_restore_keeps_what_was_there_and_can_be_undone(data):
    backup = take(data)
    query(data / "mediabot.db", "INSERT INTO network VALUES ('second', '')")
    with contextlib.closing(sqlite3.connect(data / "web/stats.db", isolation_level=None)) as web:
        web.executescript("PRAGMA journal_mode = WAL; DELETE FROM sample;")
        kept = restore(backup, data).kept
        assert web.execute("SELECT * FROM sample").fetchall() == [(1,)]
    assert networks(data) == ["first"]
    restore(kept, data)
    assert networks(data) == ["first", "second"]


def garble_a_definition(path):
    path.write_bytes(path.read_bytes().replace(b"CREATE TABLE seen (", b"CREATE TABLE seen \xc2"))


@pytest.mark.parametrize("harm", [damage, garble_a_definition])
def test_a_damaged_database_is_moved_aside_as_it_is(data, harm):
    backup = take(data)
    harm(data / "mediabot.db")
    wreck = (data / "mediabot.db").read_bytes()
    done = restore(backup, data)
    assert (done.damaged, networks(data)) == (["mediabot.db"], ["first"])
    assert Path(done.kept, "mediabot.db.damaged").read_bytes() == wreck


def test_a_restore_onto_a_new_machine(data, tmp_path):
    assert restore(take(data), tmp_path).kept == ""
    assert (networks(tmp_path), query(tmp_path / "web/stats.db", "SELECT * FROM sample")) == (
        ["first"],
        [(1,)],
    )


def change_one_letter(backup):
    path = backup / "mediabot.db"
    path.write_bytes(path.read_bytes().replace(b"first", b"fIrst"))


def name_a_file_outside(backup):
    (backup / "SHA256SUMS").write_text(f"{'0' * 64}  ../mediabot.db\n")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (change_one_letter, "has changed since"),
        (name_a_file_outside, "not a database's checksum"),
        (lambda backup: (backup / "web/stats.db").unlink(), "cannot read"),
        (lambda backup: (backup / "SHA256SUMS").unlink(), "is no backup"),
    ],
)
def test_a_spoiled_backup_changes_nothing(data, spoil, cause):
    backup = take(data)
    spoil(backup)
    before = contents(data)
    with pytest.raises(Unavailable, match=cause):
        restore(backup, data)
    assert contents(data) == before


def test_a_newer_format_can_be_left_but_not_restored(data):
    older = take(data)
    query(data / "mediabot.db", "PRAGMA user_version = 999")
    newer = restore(older, data).kept
    with pytest.raises(Unavailable, match="newer Mediabot"):
        restore(newer, data)


@pytest.mark.invariant
def test_no_migration_without_a_backup(tmp_path, monkeypatch):
    schema, path = Schema(7, str(tmp_path)), tmp_path / "data/things.db"
    (tmp_path / "001_a.sql").write_text("CREATE TABLE thing AS SELECT 1;")
    open_database(str(path), schema).close()
    (tmp_path / "002_b.sql").write_text("DELETE FROM thing; nonsense;")
    with pytest.raises(sqlite3.OperationalError):
        open_database(str(path), schema)
    assert backups.listed(str(path.parent)) == []

    (tmp_path / "002_b.sql").write_text("DELETE FROM thing;")
    with monkeypatch.context() as patch:
        patch.setattr(backups, "free_bytes", lambda _: 0)
        with pytest.raises(Unavailable, match="too full"):
            open_database(str(path), schema)
    assert query(path, "SELECT * FROM thing") == [(1,)]

    for _ in range(2):
        open_database(str(path), schema).close()
    (backup,) = backups.listed(str(path.parent))
    assert query(Path(backup.path, "things.db"), "SELECT * FROM thing") == [(1,)]
    assert query(path, "SELECT * FROM thing") == []


@pytest.mark.invariant
@pytest.mark.parametrize(
    ("folder_mode", "file_mode"), [(0o777, 0o600), (0o2750, 0o640), (0o2777, 0o660)]
)
def test_only_a_setgid_folder_shares_its_database(tmp_path, folder_mode, file_mode):
    tmp_path.chmod(folder_mode)
    with contextlib.closing(open_database(str(tmp_path / "other.db"), built_in.schema())):
        modes = [stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()]
    assert modes == [file_mode] * 3


@pytest.mark.invariant
def test_the_bot_s_database_is_taken_back_from_the_group(tmp_path):
    tmp_path.chmod(0o2750)
    opening = partial(open_database, str(tmp_path / "mediabot.db"), built_in.schema())
    with contextlib.closing(opening()):
        for path in tmp_path.iterdir():
            path.chmod(0o640)
        opening().close()
        assert [stat.S_IMODE(path.stat().st_mode) for path in tmp_path.iterdir()] == [0o600] * 3


def test_a_glance_leaves_no_trace_and_refuses_a_file_that_changed_under_it(data):
    path, before = data / "mediabot.db", contents(data)
    os.utime(path, (NOW - DAY, NOW - DAY))
    with read_only_view(str(path)) as db:
        assert db.execute("SELECT name FROM network").fetchall() == [("first",)]
    assert contents(data) == before
    with pytest.raises(Unavailable, match="changed while it was read"), read_only_view(str(path)):
        query(path, "DELETE FROM network")
