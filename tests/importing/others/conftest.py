import contextlib
import shutil
import sqlite3
from pathlib import Path

import pytest

from mediabot.adapters.clock import SystemClock
from tests.importing.conftest import Move

MIDNIGHT = 1_782_943_200  # The samples' talk runs into 2 July 2026, in Paris.


class Guest(Move):
    """Imports with the given words, which begin with the program's name."""

    def attempt(self, *words, zone="Europe/Paris"):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(SystemClock, "time", self.bot.clock.time)
            zoned = ["--zone", zone] if zone else []
            status, output = self._run("import", *words, *zoned, "--conf", self.bot.conf)
        return status, " ".join(output.split())

    def __call__(self, *words, zone="Europe/Paris"):
        return super().__call__(*words, zone=zone)

    def refusal(self, *words, **options):
        status, output = self.attempt(*words, **options)
        assert status == 1, output
        return output

    def claim(self, name):
        """Have somebody send their line of the file of codes, and return the answer."""
        (codes,) = self.folder.glob("data/claim-codes-*")
        assert codes.stat().st_mode & 0o777 == 0o600
        (line,) = (line for line in codes.read_text().splitlines() if line.split()[1] == name)
        return " ".join(self.bot.whisper(name, line.replace("<password>", "correct-horse-9")))


@pytest.fixture
def guest(make_bot, run):
    return Guest(make_bot("[main]\nLOG_DAYS=0\n", start=False), run)


@pytest.fixture
def samples(tmp_path):
    return copy_samples(tmp_path / "samples")


def copy_samples(folder):
    """Git keeps a `.db` as `.db.txt`, or as `.db.sql` if it is SQLite's."""
    shutil.copytree(Path(__file__).with_name("samples"), folder)
    for dump in list(folder.rglob("*.db.sql")):
        with contextlib.closing(sqlite3.connect(dump.with_suffix(""))) as db:
            db.executescript(f"PRAGMA synchronous = OFF; {dump.read_text()}")
        dump.unlink()
    for text in list(folder.rglob("*.db.txt")):
        text.rename(text.with_suffix(""))
    return folder
