"""The database's files are deleted or replaced under the bot."""

import os
import shutil
from pathlib import Path

import pytest

from mediabot import built_in
from mediabot.cli.doctor import data
from mediabot.cli.doctor.findings import Verdict
from mediabot.runtime.errors import Unavailable
from mediabot.store import backups, restoring
from tests.support.databases import query


@pytest.fixture
def path(bot):
    """The database, with one quote in its journal and none in a backup."""
    path = Path(bot.bot.db.path)
    bot.login("ann")
    shutil.copy(Path(backups.take(str(path.parent), "manual", 0)) / path.name, older(path))
    assert is_saved(bot, "before")
    return path


def older(path):
    return path.parent.parent / "older"


def is_saved(bot, text):
    return "failed" not in bot.tell("ann", f"!q add {text}")[0]


def quotes(path):
    return [text for (text,) in query(path, "SELECT text FROM quote")]


def verdict(bot):
    return max(finding.verdict for finding in data.check(bot.bot.config, bot.bot.now()))


def replace(path):
    path.unlink()
    path.write_bytes(b"")


@pytest.mark.invariant
@pytest.mark.parametrize("endings", [["-wal"], ["-shm"], ["-wal", "-shm"]])
@pytest.mark.parametrize("harm", [Path.unlink, replace])
def test_a_lost_journal_is_saved_and_begun_again(bot, path, harm, endings, caplog):
    for ending in endings:
        harm(Path(f"{path}{ending}"))
    assert is_saved(bot, "between")
    bot.advance(10)
    assert caplog.text.count("its content was saved") == 1
    assert is_saved(bot, "after")
    assert "after" in bot.tell("ann", "!q view 3")[0]
    backup = Path(backups.take(str(path.parent), backups.MANUAL, 1))
    assert quotes(backup / path.name) == ["before", "between", "after"]
    assert not bot.bot.db.fault


def test_doctor_and_backup_see_a_lost_journal_before_the_bot_does(bot, path):
    os.remove(f"{path}-wal")
    assert verdict(bot) == Verdict.UNSAFE
    with pytest.raises(Unavailable, match="db-wal was deleted"):
        backups.take(str(path.parent), backups.MANUAL, 1)


@pytest.mark.invariant
@pytest.mark.parametrize(
    "harm",
    [
        Path.unlink,
        lambda path: path.rename(path.with_name("aside")),
        lambda path: older(path).replace(path),
        lambda path: shutil.rmtree(path.parent),
        lambda path: path.parent.rename(path.parent.with_name("aside")),
    ],
    ids=["deleted", "moved", "replaced", "folder deleted", "folder moved"],
)
def test_a_lost_database_is_rescued_and_nothing_more_is_confirmed(bot, path, harm):
    harm(path)
    assert not is_saved(bot, "refused")
    bot.advance(10)
    assert "deleted or replaced" in bot.bot.db.fault
    assert not is_saved(bot, "refused")
    assert verdict(bot) == Verdict.UNSAFE
    with pytest.raises(Unavailable, match="mediabot restore"):
        backups.take_daily(str(path.parent), bot.bot.now(), 1)
    bot.stop()
    assert not path.exists() or quotes(path) == []
    [rescued] = [each for each in backups.listed(str(path.parent)) if each.kind == "rescued"]
    restoring.restore(rescued.path, built_in.schema(), str(path.parent), 1)
    assert bot.start().query("SELECT text FROM quote") == [("before",)]
    assert verdict(bot) == Verdict.DEGRADED


def test_a_rescue_that_fails_is_tried_again(bot, path, caplog):
    shutil.rmtree(path.parent)
    path.parent.write_text("in the way")
    bot.advance(10)
    assert caplog.text.count("tries again") == 1
    path.parent.unlink()
    bot.stop()
    [rescued] = backups.listed(str(path.parent))
    assert quotes(Path(rescued.path) / path.name) == ["before"]


def test_a_backup_copied_over_the_database_is_noticed_and_left_whole(bot, path):
    shutil.copy(older(path), path)
    assert not is_saved(bot, "refused")
    bot.advance(10)
    assert verdict(bot) == Verdict.UNSAFE
    bot.stop()
    assert path.read_bytes() == older(path).read_bytes()
    assert bot.start().query("SELECT text FROM quote") == []
