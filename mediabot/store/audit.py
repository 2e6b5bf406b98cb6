"""The trail of privileged actions. It holds no password and no free text."""

from sqlite3 import Connection
from typing import NamedTuple

RECORDS_MAX = 100_000  # The oldest go first.


class Record(NamedTuple):
    at: int
    actor: str
    network: str
    channel: str
    action: str
    details: str = ""
    outcome: str = "done"  # Or "refused", or "failed".


def add(db: Connection, record: Record) -> int:
    query = "INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?, ?, ?) RETURNING id"
    number = int(db.execute(query, record).fetchone()[0])
    db.execute("DELETE FROM audit WHERE id <= ?", (number - RECORDS_MAX,))
    return number


def set_outcome(db: Connection, number: int, outcome: str) -> None:
    db.execute("UPDATE audit SET outcome = ? WHERE id = ?", (outcome, number))


def newest(db: Connection, count: int, skip: int = 0) -> list[Record]:
    rows = db.execute("SELECT * FROM audit ORDER BY id DESC LIMIT ? OFFSET ?", (count, skip))
    return [Record(*row[1:]) for row in rows]
