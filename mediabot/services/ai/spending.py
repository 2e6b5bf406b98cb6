"""What the AI providers were asked, and what it cost.

A limit is checked and used in one transaction, so it holds across restarts and processes.
"""

from collections.abc import Collection
from sqlite3 import Connection
from typing import NamedTuple

KEPT_DAYS = 400


class Spent(NamedTuple):
    day: int  # UTC, counted from 1970.
    provider: str  # A model's vendor, or a search engine.
    model: str
    calls: int
    failures: int
    input_tokens: int
    output_tokens: int


def add(db: Connection, spent: Spent) -> None:
    db.execute(
        "INSERT INTO ai_spending VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
        " calls = calls + excluded.calls, failures = failures + excluded.failures,"
        " input_tokens = input_tokens + excluded.input_tokens,"
        " output_tokens = output_tokens + excluded.output_tokens",
        spent,
    )
    db.execute("DELETE FROM ai_spending WHERE day < ?", (spent.day - KEPT_DAYS,))


def since(db: Connection, first_day: int) -> list[Spent]:
    """Return a row for each day, provider and model, the newest day first."""
    query = "SELECT * FROM ai_spending WHERE day >= ? ORDER BY day DESC, provider, model"
    return [Spent(*row) for row in db.execute(query, (first_day,))]


def totals(db: Connection, first_day: int) -> list[tuple[str, int, int, int, int]]:
    """Return each provider's calls, failures, input tokens and output tokens."""
    return db.execute(
        "SELECT provider, sum(calls), sum(failures), sum(input_tokens), sum(output_tokens)"
        " FROM ai_spending WHERE day >= ? GROUP BY provider ORDER BY provider",
        (first_day,),
    ).fetchall()


def requests_on(db: Connection, day: int) -> dict[str, int]:
    """Return how much of a day's budget each purpose has used."""
    return dict(db.execute("SELECT purpose, count FROM ai_request WHERE day = ?", (day,)))


def take_request(
    db: Connection, day: int, purpose: str, limit: int, quartered: Collection[str] = ()
) -> bool:
    """Use one request, if one is left. The `quartered` purposes share a quarter of the limit."""
    used = requests_on(db, day)
    shared = sum(used.get(each, 0) for each in quartered)
    if limit and (sum(used.values()) >= limit or (purpose in quartered and shared >= limit // 4)):
        return False
    db.execute(
        "INSERT INTO ai_request VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET count = count + 1",
        (day, purpose),
    )
    db.execute("DELETE FROM ai_request WHERE day < ?", (day - KEPT_DAYS,))
    return True
