"""The trail of privileged actions and failed logins. It holds no password and no free text.

Nobody can push other people's records out of it. A refusal or failure that is repeated within a
day is counted on one record, and a full trail drops the oldest records of whoever has the most.
"""

from sqlite3 import Connection
from typing import NamedTuple

from mediabot.store import search
from mediabot.text import DAY_SECONDS, ELLIPSIS

OUTCOMES = ("done", "refused", "failed")
RECORDS_MAX = 100_000
DISTINCT_REFUSALS_MAX = 100  # For one actor in a day. Later ones are counted by action alone.


class Record(NamedTuple):
    at: int
    actor: str
    network: str
    channel: str
    action: str
    details: str = ""
    outcome: str = "done"  # Or "refused", or "failed".
    times: int = 1
    last_at: int = 0  # Of the latest repeat, if there is one.


_COLUMNS = ", ".join(Record._fields)
_RECENT_REFUSALS = (
    f"actor = :actor AND at BETWEEN :at - {DAY_SECONDS} AND :at AND outcome != 'done'"
)


def add(db: Connection, record: Record) -> int:
    """Return the number of the record that stands for this one."""
    if record.outcome == "done":
        return _insert(db, record)
    if number := _count_repeat(db, record):
        return number
    distinct = db.execute(f"SELECT count(*) FROM audit WHERE {_RECENT_REFUSALS}", record._asdict())
    if distinct.fetchone()[0] >= DISTINCT_REFUSALS_MAX:
        record = record._replace(channel="", details=ELLIPSIS)
    return _count_repeat(db, record) or _insert(db, record)


def _count_repeat(db: Connection, record: Record) -> int:
    rows = db.execute(
        "UPDATE audit SET times = times + 1, last_at = :at WHERE id = (SELECT max(id) FROM audit"
        f" WHERE {_RECENT_REFUSALS} AND (network, channel, action, details, outcome)"
        " = (:network, :channel, :action, :details, :outcome)) RETURNING id",
        record._asdict(),
    ).fetchall()
    return int(rows[0][0]) if rows else 0


def _insert(db: Connection, record: Record) -> int:
    # Room is made first, so that the new one is never the one to go.
    excess = db.execute("SELECT count(*) FROM audit").fetchone()[0] + 1 - RECORDS_MAX
    if excess > 0:
        db.execute(
            "DELETE FROM audit WHERE id IN (SELECT id FROM audit WHERE actor = (SELECT actor"
            " FROM audit GROUP BY actor ORDER BY count(*) DESC LIMIT 1) ORDER BY at, id LIMIT ?)",
            (excess,),
        )
    query = f"INSERT INTO audit ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id"
    return int(db.execute(query, record).fetchone()[0])


def set_outcome(db: Connection, number: int, outcome: str) -> None:
    """Amend a record that was written before its action turned out badly."""
    query = f"DELETE FROM audit WHERE id = ? RETURNING {_COLUMNS}"
    for row in db.execute(query, (number,)).fetchall():
        add(db, Record(*row)._replace(outcome=outcome))


class Filter(NamedTuple):
    """An empty field lets every record through. Letter case is ignored in ASCII."""

    words: str = ""  # Each must be somewhere in the action, its details, the actor or the channel.
    actor: str = ""
    channel: str = ""
    outcome: str = ""
    seconds: range = range(1 << 62)


def newest(db: Connection, count: int, skip: int = 0, wanted: Filter | None = None) -> list[Record]:
    condition, values = _condition(wanted or Filter())
    query = f"SELECT {_COLUMNS} FROM audit WHERE {condition} ORDER BY id DESC LIMIT ? OFFSET ?"
    return [Record(*row) for row in db.execute(query, (*values, count, skip))]


def totals(db: Connection, wanted: Filter) -> dict[str, int]:
    """Return how often each outcome happened, with the repeats."""
    condition, values = _condition(wanted)
    sums = ", ".join(f"total(times * (outcome = '{outcome}'))" for outcome in OUTCOMES)
    row = db.execute(f"SELECT {sums} FROM audit WHERE {condition}", values).fetchone()
    return dict(zip(OUTCOMES, map(int, row), strict=True))


def _condition(wanted: Filter) -> tuple[str, list[object]]:
    tests = ["at < ? AND max(at, last_at) >= ?"]
    values: list[object] = [wanted.seconds.stop, wanted.seconds.start]
    for column in ("actor", "channel", "outcome"):
        if value := getattr(wanted, column):
            tests.append(f"{column} = ? COLLATE NOCASE")
            values.append(value)
    for word in wanted.words.split():
        tests.append(
            "action || ' ' || details || ' ' || actor || ' ' || channel LIKE ? ESCAPE '\\'"
        )
        values.append(search.containing(word))
    return " AND ".join(tests), values
