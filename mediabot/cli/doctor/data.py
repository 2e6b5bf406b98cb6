"""Checks the databases, the disk and the backups."""

import os
import pwd
from collections.abc import Iterator
from shlex import quote
from sqlite3 import Connection

from mediabot import built_in
from mediabot.cli.doctor.findings import Finding, degraded, fine, unsafe
from mediabot.config.schema import Config
from mediabot.config.sections.main import DATA_DIR
from mediabot.features.upkeep.settings import KEEP_DAILY
from mediabot.i18n import span
from mediabot.runtime.errors import Unavailable
from mediabot.store import backups, losses
from mediabot.store.accounts import Level
from mediabot.store.backups import mebibytes
from mediabot.store.files import DATABASE_NAME, LOCK_NAME
from mediabot.store.migration import check_version, is_current
from mediabot.store.schema import check_integrity, read_only_view
from mediabot.text import DAY_SECONDS, utc_minute

BACKUP_LATE_SECONDS = 2 * DAY_SECONDS
CLOCK_SLACK_SECONDS = 3600
LOW_DISK_BYTES = 100 << 20

_FIXES = {
    "damaged": "stop the bot, then: mediabot backup --list, and mediabot restore NAME",
    "too_new": "install the newer Mediabot, or restore a before-migration backup",
    "foreign": "give the bot a DATA_DIR of its own",
    "database_locked": "run this again once the other program has finished",
}


def check(config: Config, now: float) -> Iterator[Finding]:
    folder = nearest = config[DATA_DIR]
    while not os.path.exists(nearest):
        nearest = os.path.dirname(nearest)
    paths = [os.path.join(folder, name) for name in backups.databases(folder)]
    if not os.path.isdir(nearest):
        yield unsafe("database", f"{nearest} is not a folder", "correct DATA_DIR")
        return
    if loss := losses.reported(folder):
        yield unsafe("database", loss, "see the bot's log; a lost journal is replaced in seconds")
        return
    for path in (nearest, *paths):
        if not os.access(path, os.R_OK | os.W_OK):
            yield _unwritable(path)
    if not paths:
        yield fine("database", f"none yet in {folder}; the first start makes it")
    for path in paths:
        yield from _database(path, path == os.path.join(folder, DATABASE_NAME))
    yield _disk(nearest, sum(map(backups.size_of, paths)))
    if os.path.isdir(os.path.join(folder, backups.FOLDER)) or paths:
        yield _backups(folder, config[KEEP_DAILY], now)


def _unwritable(path: str) -> Finding:
    if os.statvfs(path).f_flag & os.ST_RDONLY:
        return unsafe("database", f"{path} is on a read-only disk", "mount it read-write")
    users = (user.pw_name for user in pwd.getpwall() if user.pw_uid == os.geteuid())
    name = next(users, str(os.geteuid()))
    fix = f"run this as the bot's user, or: chown {name} {quote(path)}; chmod u+rw {quote(path)}"
    return unsafe("database", f"{name} cannot write {path}", fix)


def _database(path: str, is_main: bool) -> Iterator[Finding]:
    try:
        with read_only_view(path) as db:
            check_integrity(db, path, thorough=True)
            found = (
                list(_contents(db, check_version(db, path, built_in.schema()))) if is_main else []
            )
    except Unavailable as error:
        judge = degraded if error.reason == "database_locked" else unsafe
        yield judge("database", str(error), _FIXES.get(error.reason, "check its owner and disk"))
    else:
        yield fine("database", f"{path} is sound, {mebibytes(backups.size_of(path))}")
        yield from found


def _contents(db: Connection, version: int) -> Iterator[Finding]:
    owners = "SELECT 1 FROM account WHERE level = ? AND password != ''"
    if not version or not is_current(db, built_in.schema()):
        yield fine("database", "its format is older; the next start backs it up and migrates it")
    elif not db.execute(owners, (int(Level.OWNER),)).fetchone():
        fix = "mediabot user add NAME --level Owner"
        yield degraded("accounts", "the bot has no Owner", fix)


def _disk(folder: str, used: int) -> Finding:
    free = backups.free_bytes(folder)
    message, fix = f"{mebibytes(free)} free", "free some space, or lower KEEP_DAILY or LOG_DAYS"
    if free < backups.SPARE_BYTES:
        return unsafe("disk", f"only {message}: writes are about to fail", fix)
    if free < 2 * used + LOW_DISK_BYTES:
        return degraded(
            "disk", f"only {message}, and a daily backup needs {mebibytes(2 * used)}", fix
        )
    return fine("disk", message)


def _backups(folder: str, keep: int, now: float) -> Finding:
    fix = "mediabot backup; if the bot runs, its log says why the daily one fails"
    try:
        found = backups.listed(folder)
    except OSError as error:
        return degraded("backups", f"{error.filename}: {error.strerror}", "check its owner")
    if rescued := [each.path for each in found if each.kind == backups.RESCUED]:
        message = f"{rescued[-1]} holds the data of a database that was deleted or replaced"
        return degraded("backups", message, "restore it if you have not, then move or remove it")
    if found and found[-1].at > now + CLOCK_SLACK_SECONDS:
        message = f"{found[-1].path} is dated later than now, {utc_minute(now)}"
        return degraded("backups", message, "set the clock, or remove that backup")
    if not keep:
        return fine("backups", "the daily backup is off")
    if not found:
        lock = os.path.join(folder, LOCK_NAME)  # Its age is the time since the first start.
        if os.path.exists(lock) and now - os.path.getmtime(lock) > BACKUP_LATE_SECONDS:
            return degraded("backups", "there is none", fix)
        return fine("backups", "none yet; the bot takes one after a quarter of an hour")
    ages = [str(span(now - each.at)) for each in (found[-1], found[0])]
    message = f"{len(found)} kept; the newest is {ages[0]} old, and the oldest {ages[1]}"
    is_late = now - found[-1].at > BACKUP_LATE_SECONDS
    return degraded("backups", message, fix) if is_late else fine("backups", message)
