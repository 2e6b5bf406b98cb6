"""Network statistics, in a file of their own: the history, and a publisher's outbox.

A stream has at most one sample a second, so storing one again changes nothing.
A sample holds counts and the network's name, and nothing about anybody.
"""

import contextlib
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from sqlite3 import Connection
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from mediabot.store.migration import Schema, migrations_beside
from mediabot.store.schema import connect, open_database, transaction
from mediabot.text import DAY_SECONDS

T = TypeVar("T")
P = ParamSpec("P")

SCHEMA = Schema(0x4D425354, migrations_beside(__file__))
HISTORY_NAME = "network-stats.db"
COUNTERS = (
    "users",
    "visible_users",
    "invisible_users",
    "channels",
    "servers",
    "operators",
    "unknown_connections",
    "local_users",
    "local_servers",
    "local_users_max",
    "global_users",
    "users_max",
)
UNKNOWN = -1  # Stands for NULL in `changes`.
COUNT_MAX = 2**31 - 1
RETENTION_DAYS = 90
SAMPLES_MAX = 50_000  # In one stream. The oldest go first.
# Old samples deleted per new one: few, so a clock jump cannot wipe them all.
EXPIRED_PER_SAMPLE = 20
OUTBOX_DAYS = 30  # Older samples are not sent.
OUTBOX_MAX = 10_000  # Only this many of the newest samples are sent.
BATCH_MAX = 256
NETWORK_MAX_CHARS = 80

_COLUMNS = ", ".join(("at", "network", "interval", *COUNTERS))


class Sample(NamedTuple):
    sampled_at: int
    network: str
    interval: int
    counts: Mapping[str, int]

    def snapshot(self) -> dict[str, object]:
        """Return the documented form, for JSON."""
        return {"schema": 1, **self._asdict()}

    @classmethod
    def from_snapshot(cls, given: object) -> "Sample":
        """Raise `ValueError`, naming the field, for anything but the documented form."""
        if not isinstance(given, dict) or given.keys() != {"schema", *cls._fields}:
            raise ValueError(f"a snapshot has exactly schema, {', '.join(cls._fields)}")
        network, counts = given["network"], given["counts"]
        if not isinstance(network, str) or not 0 < len(network) <= NETWORK_MAX_CHARS:
            raise ValueError(f"network must be 1 to {NETWORK_MAX_CHARS} characters")
        if any(letter < " " or "\ud800" <= letter <= "\udfff" for letter in network):
            raise ValueError("network must be plain text")
        if not isinstance(counts, dict) or "users" not in counts or counts.keys() - COUNTERS:
            raise ValueError("counts must hold users, and no unknown counter")
        _whole(given, "schema", 1, 1)
        return cls(
            _whole(given, "sampled_at", 0, 1 << 40),
            network,
            _whole(given, "interval", 60, 3600),
            {name: _whole(counts, name, 0, COUNT_MAX) for name in counts},
        )


def _whole(fields: Mapping[str, object], name: str, least: int, most: int) -> int:
    value = fields[name]
    if type(value) is not int or not least <= value <= most:
        raise ValueError(f"{name} must be a whole number from {least} to {most}")
    return value


class SampleFile:
    """Opens the file for each transaction, since these are rare.

    Calls block, and only one thread may make them at a time.
    """

    def __init__(self, path: str) -> None:
        self.path = path
        self._checked = False

    def run(self, query: Callable[Concatenate[Connection, P], T], *a: P.args, **k: P.kwargs) -> T:
        known = self._checked and os.path.exists(self.path)
        db = connect(self.path) if known else open_database(self.path, SCHEMA)
        self._checked = True
        with contextlib.closing(db), transaction(db):
            return query(db, *a, **k)


def add(
    db: Connection, stream: str, batch: Sequence[Sample], now: float, *, queued: bool = False
) -> None:
    marks = ", ".join("?" * (5 + len(COUNTERS)))
    db.executemany(
        f"INSERT OR REPLACE INTO sample (stream, queued, {_COLUMNS}) VALUES ({marks})",
        [(stream, queued, *each[:3], *map(each.counts.get, COUNTERS)) for each in batch],
    )
    db.execute(
        "DELETE FROM sample WHERE id IN (SELECT id FROM sample WHERE at < ? ORDER BY at LIMIT ?)",
        (now - RETENTION_DAYS * DAY_SECONDS, EXPIRED_PER_SAMPLE * len(batch)),
    )
    db.execute(
        "DELETE FROM sample WHERE stream = ?1 AND at <="
        " (SELECT at FROM sample WHERE stream = ?1 ORDER BY at DESC LIMIT 1 OFFSET ?2)",
        (stream, SAMPLES_MAX),
    )
    db.execute(
        "UPDATE sample SET queued = 0 WHERE queued AND stream = ?1 AND at <="
        " (SELECT at FROM sample WHERE queued AND stream = ?1 ORDER BY at DESC LIMIT 1 OFFSET ?2)",
        (stream, OUTBOX_MAX),
    )


def waiting(db: Connection, stream: str, now: float, most: int) -> dict[int, Sample]:
    """Return the oldest samples of the outbox, by id."""
    rows = db.execute(
        f"SELECT id, {_COLUMNS} FROM sample WHERE queued AND stream = ? AND at BETWEEN ? AND ?"
        " ORDER BY at LIMIT ?",
        (stream, now - OUTBOX_DAYS * DAY_SECONDS, now, most),
    )
    found = {}
    for number, at, network, interval, *values in rows:
        counts = zip(COUNTERS, values, strict=True)
        known = {name: value for name, value in counts if value is not None}
        found[number] = Sample(at, network, interval, known)
    return found


def mark_delivered(db: Connection, ids: Iterable[int]) -> None:
    db.executemany("UPDATE sample SET queued = 0 WHERE id = ?", [(number,) for number in ids])


Cursor = tuple[int, int]  # The id and time of the last row that a reader has seen.


class Changes(NamedTuple):
    cursor: Cursor
    whole: bool  # If true, `rows` replaces everything that the reader holds.
    rows: list[tuple[Any, ...]]  # Time, network, interval, then the counters; oldest first.


def changes(db: Connection, stream: str, cursor: Cursor, newest_held: int) -> Changes:
    """Return the samples that are new to a reader, or all samples if its copy is out of date."""
    last = db.execute("SELECT id, at FROM sample ORDER BY id DESC LIMIT 1").fetchone() or (0, 0)
    values = ", ".join(f"ifnull({name}, {UNKNOWN})" for name in COUNTERS)
    select = f"SELECT at, network, interval, {values} FROM sample"
    if db.execute("SELECT 1 FROM sample WHERE id = ? AND at = ?", cursor).fetchone():
        query = f"{select} NOT INDEXED WHERE id > ? AND stream = ? ORDER BY at"
        rows = db.execute(query, (cursor[0], stream)).fetchall()
        if not rows or rows[0][0] > newest_held:
            return Changes(last, False, rows)
    rows = db.execute(f"{select} WHERE stream = ? ORDER BY at", (stream,)).fetchall()
    return Changes(last, True, rows)
