"""One import: its backup, its transaction, and the record of what has come over before.

The bot keeps bans, reminders and more in memory, so it must be stopped. A dry run works on a
copy, so it may overlap a running bot. Scratch tables are in the data folder, in files with no
name, which go when the process ends in any way.
"""

import contextlib
import hashlib
import os
import tempfile
from collections.abc import Callable, Iterator
from sqlite3 import Connection
from typing import NamedTuple, ParamSpec

from mediabot import built_in
from mediabot.config.schema import Config
from mediabot.config.sections.main import DATA_DIR
from mediabot.importing.report import Report
from mediabot.irc.isupport import ISupport
from mediabot.runtime.errors import Refusal, Unavailable
from mediabot.store import audit, backups, snapshot
from mediabot.store.files import DATABASE_NAME, lock_folder, touch_database
from mediabot.store.schema import open_database, transaction
from mediabot.text import plain

P = ParamSpec("P")

BACKUP_KIND = "before-import"
CACHE_KIB = 16 << 10  # For the database, and as much for the scratch tables.
# For a network that the bot has never connected to. This mapping treats the fewest nicks as equal,
# so the bot can still merge more of them once the server announces its own.
FIRST_CASEMAPPING = "ascii"

Progress = Callable[[str, float], None]  # What is being done, and how far along it is.


class Left(Exception):
    """The row cannot come over. The argument is the reason, for the report."""


class Request(NamedTuple):
    origin: str  # The program that the data comes from, such as "perl".
    config: Config
    network: str
    now: int
    progress: Progress
    dry_run: bool = False
    skip_old_lines: bool = False  # Leave what LOG_DAYS would expire, instead of stopping.


class Row(NamedTuple):
    """Identifies a row of the other program."""

    table: str  # Its heading in the report.
    label: str  # For the owner to recognise it by.
    key: object = None  # Must be the same at each import, and no secret. By default, the label.
    value: object = None  # If given, a later import reports that this value has changed.


class Import:
    def __init__(self, db: Connection, request: Request) -> None:
        self.db = db
        self.request = request
        self.network, self.now, self.progress = request.network, request.now, request.progress
        self.report = Report()
        self.backup = ""
        self.obstacle = ""  # What would have stopped a dry run, had it been a real one.
        casemapping = snapshot.take(db).casemappings.get(self.network, FIRST_CASEMAPPING)
        snapshot.set_casemapping(db, self.network, casemapping)
        self.isupport = ISupport(casemapping)
        self.fold = self.isupport.fold
        self._changes: list[str] = []

    def bring(
        self, row: Row, store: Callable[P, int | None], *a: P.args, **k: P.kwargs
    ) -> int | None:
        """Store a row, unless an earlier import did, even if the row has been deleted since.

        Return the id that `store` returned, in this import or the earlier one. Before it writes,
        `store` may raise `Left` or a `Refusal`, and the result is then None.
        """
        tally = self.report.tables[row.table]
        key = (row.table, row.label if row.key is None else row.key)
        if (earlier := self.recall(key)) is not None:
            if row.value is None or self.recall((key, row.value)) is not None:
                tally.known += 1
            else:
                tally.leave("it came over earlier, and has changed there since", row.label)
            return earlier
        self._changes, writes = [], self.db.total_changes
        try:
            number = store(*a, **k) or 0
        except (Left, Refusal) as reason:
            if self.db.total_changes != writes:  # Half a row must not stay.
                raise Unavailable("import", plain(f"{row.table}, {row.label}: {reason}")) from None
            tally.leave(str(reason).rstrip("."), row.label)
            return None
        self.remember(key, number)
        if row.value is not None:
            self.remember((key, row.value))
        tally.added += 1
        for how in dict.fromkeys(self._changes):
            tally.change(how, row.label)
        return number

    def changed(self, how: str) -> None:
        """Report that the row being stored does not arrive quite as it was."""
        self._changes.append(how)

    def stop(self, cause: str) -> None:
        """Refuse the import. A dry run goes on, so that its report is whole."""
        if not self.request.dry_run:
            raise Unavailable("import", cause)
        self.obstacle = cause

    def recall(self, key: object) -> int | None:
        query = "SELECT number FROM imported WHERE digest = ?"
        found = self.db.execute(query, (self._digest(key),)).fetchone()
        return int(found[0]) if found else None

    def remember(self, key: object, number: int = 0) -> None:
        self.db.execute("REPLACE INTO imported VALUES (?, ?)", (self._digest(key), number))

    def _digest(self, key: object) -> int:
        text = ascii((self.request.origin, self.network, key))
        return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], signed=True)


def perform(request: Request, importer: Callable[[Import], None]) -> Import:
    """Run an importer in one transaction. If it raises, the data stays as it was."""
    opened = _trial_copy(request) if request.dry_run else _backed_up(request)
    with opened as (db, backup), _scratch_space(db), transaction(db):
        run = Import(db, request)
        run.backup = backup
        importer(run)
        if added := run.report.added:
            action = f"import {request.origin}"
            record = (request.now, "(command line)", request.network, "", action, f"{added} rows")
            audit.add(db, audit.Record(*record))
            snapshot.mark_changed(db)
        if request.dry_run:
            db.rollback()
        else:
            request.progress("saving", 0)
    return run


@contextlib.contextmanager
def _backed_up(request: Request) -> Iterator[tuple[Connection, str]]:
    folder = request.config[DATA_DIR]
    try:
        lock = lock_folder(folder)
    except Unavailable as error:
        if error.reason != "in_use":
            raise
        advice = "stop it first. --dry-run works while it runs"
        raise Unavailable("in_use", f"the bot is running on {folder}: {advice}") from error
    with lock, contextlib.closing(_open(folder)) as db:
        backup = backups.take(
            folder,
            BACKUP_KIND,
            request.now,
            progress=lambda _, step, share: request.progress(f"backup: {step}", share),
        )
        try:
            yield db, backup
        except Unavailable:
            backups.remove(backup)  # Nothing has changed, and each new attempt would add a copy.
            raise


@contextlib.contextmanager
def _trial_copy(request: Request) -> Iterator[tuple[Connection, str]]:
    folder = request.config[DATA_DIR]
    nearest = folder
    while not os.path.isdir(nearest):
        nearest = os.path.dirname(nearest)
    with backups.file_faults(f"cannot make a trial copy in {nearest}"):
        scratch = tempfile.TemporaryDirectory(prefix=".dry-run-", dir=nearest)
    with scratch as place:
        if os.path.exists(live := os.path.join(folder, DATABASE_NAME)):
            touch_database(copy := os.path.join(place, DATABASE_NAME))
            backups.copy(live, copy, lambda share: request.progress("copying", share))
        with contextlib.closing(_open(place)) as db:
            yield db, ""


def _open(folder: str) -> Connection:
    return open_database(os.path.join(folder, DATABASE_NAME), built_in.schema())


@contextlib.contextmanager
def _scratch_space(db: Connection) -> Iterator[None]:
    """SQLite's own choice would be /tmp, which may be small, or in memory."""
    (path,) = db.execute("SELECT file FROM pragma_database_list").fetchall()[0]
    quoted = os.path.dirname(path).replace("'", "''")
    db.executescript(
        f"PRAGMA temp_store = FILE; PRAGMA temp_store_directory = '{quoted}';"
        f"PRAGMA main.cache_size = -{CACHE_KIB}; PRAGMA temp.cache_size = -{CACHE_KIB};"
        "PRAGMA temp.secure_delete = OFF;"
    )
    try:
        yield
    finally:
        # The setting is process-wide, so reset it.
        with contextlib.closing(Connection(":memory:")) as other:
            other.execute("PRAGMA temp_store_directory = ''")
