import contextlib
import sqlite3

import pytest

from mediabot.adapters.clock import SystemClock
from tests.cli.conftest import run  # noqa: F401


class Move:
    """A bot that is not yet started, and imports into its data on its own clock."""

    def __init__(self, harness, run_command):
        self.bot = harness
        self.folder = harness.conf.parent
        self._run = run_command

    def attempt(self, dump, *options, zone="UTC"):
        """Import a path, or a text or bytes. Return the status, and the output on one line."""
        if isinstance(dump, str | bytes):
            content, dump = dump.encode() if isinstance(dump, str) else dump, self.folder / "d.sql"
            dump.write_bytes(content)
        words = ["import", "perl", dump, *options, "--zone", zone, "--conf", self.bot.conf]
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(SystemClock, "time", self.bot.clock.time)
            status, output = self._run(*words)
        return status, " ".join(output.split())

    def __call__(self, dump, *options, zone="UTC"):
        status, output = self.attempt(dump, *options, zone=zone)
        assert status == 0, output
        return output

    def query(self, sql):
        with contextlib.closing(sqlite3.connect(self.folder / "data/mediabot.db")) as db:
            return db.execute(sql).fetchall()

    def everything(self):
        names = self.query("SELECT name FROM pragma_table_list WHERE type = 'table'")
        return {
            name: self.query(f"SELECT * FROM {name}") for (name,) in names if "temp" not in name
        }


@pytest.fixture
def make_move(make_bot, run):  # noqa: F811
    return lambda settings="", **options: Move(make_bot(settings, start=False, **options), run)


@pytest.fixture
def move(make_move):
    return make_move()
