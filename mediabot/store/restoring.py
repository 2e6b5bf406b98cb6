"""Puts a backup back. The caller holds the data folder's lock.

Nothing changes until the whole backup has passed its checks, and nothing is replaced until what
was there has been kept. Each database is replaced in one transaction.
"""

import os
import re
from functools import partial
from typing import NamedTuple

from mediabot.runtime.errors import Unavailable
from mediabot.store import backups
from mediabot.store.backups import SUMS, Progress
from mediabot.store.files import DATABASE_NAME, touch_database
from mediabot.store.migration import Schema, check_version
from mediabot.store.schema import check_integrity, read_only_view

SUMS_MAX_CHARS = 1 << 16


class Restored(NamedTuple):
    names: list[str]
    kept: str  # The backup of what was there, if anything was.
    damaged: list[str]  # Databases that were moved into it as they were.


def verify(backup: str, schema: Schema, progress: Progress = backups.unseen) -> list[str]:
    """Name the databases of a backup, if each is as it was written and this program can read it."""
    sums = _read_sums(backup)
    for name, expected in sums.items():
        path = os.path.join(backup, name)
        progress(path, "checking", 0)
        with backups.file_faults(f"cannot read {path}"):
            if backups.checksum(path) != expected:
                raise Unavailable("backup", f"{path} has changed since it was made; use another")
        if name == DATABASE_NAME:
            with read_only_view(path) as db:
                check_version(db, path, schema)
    return list(sums)


def restore(
    backup: str, schema: Schema, data_folder: str, now: float, progress: Progress = backups.unseen
) -> Restored:
    names = verify(backup, schema, progress)
    with backups.file_faults(f"cannot restore to {data_folder}"):
        live = {name: os.path.join(data_folder, name) for name in names}
        present = [name for name in names if os.path.exists(live[name])]
        needed = sum(backups.size_of(live[name]) for name in present)
        needed += sum(backups.size_of(os.path.join(backup, name)) for name in names)
        backups.require_room(data_folder, needed)
        kept, damaged = _keep(data_folder, present, now, progress) if present else ("", [])
        for name, path in live.items():
            touch_database(path)
            backups.copy(os.path.join(backup, name), path, partial(progress, path, "restoring"))
    return Restored(names, kept, damaged)


def _read_sums(backup: str) -> dict[str, str]:
    path = os.path.join(backup, SUMS)
    if os.path.isfile(backup):
        raise Unavailable("backup", f"{backup} is a file; name the backup's folder")
    with (
        backups.file_faults(f"{backup} is no backup, as its {SUMS} cannot be read"),
        open(path, encoding="utf-8-sig", errors="replace") as file,
    ):
        lines = [line.strip() for line in file.read(SUMS_MAX_CHARS).split("\n")]
    sums = {}
    for line in filter(None, lines):
        form = re.fullmatch(r"([0-9a-fA-F]{64}) [ *](?:\./)?([^/\0][^\0]*\.db)", line)
        if not form or ".." in form[2].split("/"):
            raise Unavailable("backup", f"{path} has a line that is not a database's checksum")
        sums[form[2]] = form[1].lower()
    if not sums:
        raise Unavailable("backup", f"{path} names no database")
    return sums


def _keep(
    data_folder: str, names: list[str], now: float, progress: Progress
) -> tuple[str, list[str]]:
    damaged = [name for name in names if _is_damaged(os.path.join(data_folder, name), progress)]
    sound = [name for name in names if name not in damaged]
    kept = backups.take(data_folder, backups.RESTORE, now, names=sound, progress=progress)
    for name in damaged:
        for ending in ("-wal", "-shm", "-journal", ""):
            if os.path.exists(path := os.path.join(data_folder, name + ending)):
                os.rename(path, os.path.join(kept, f"{name.replace('/', '-')}.damaged{ending}"))
    backups.sync(kept)
    return kept, damaged


def _is_damaged(path: str, progress: Progress) -> bool:
    progress(path, "checking", 0)
    try:
        with read_only_view(path) as db:
            check_integrity(db, path, thorough=True)
    except Unavailable as error:
        if error.reason != "damaged":
            raise
        return True
    return False
