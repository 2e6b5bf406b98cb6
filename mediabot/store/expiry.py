"""Erases what is too old, and is not fooled by a wrong clock.

Age is measured against a "believed time" that is kept in the database. Normally the believed time
equals the wall clock. If the two differ by more than a quarter of the log's retention, the believed
time moves towards the wall clock by only two seconds for each real second. So a clock that jumps a
year ahead does not empty the log.
"""

import itertools
from sqlite3 import Connection

from mediabot.store import activity, hours, log
from mediabot.text import DAY_SECONDS

BELIEVED_GAP = 0.25  # Of the log's retention.
CATCH_UP_SPEED = 2
SIGHTINGS_AT_ONCE = 2000


def advance_time(db: Connection, now: float, elapsed: float, started: float, kept: float) -> float:
    """Return the believed time, after `elapsed` real seconds. It begins at `started`."""
    believed = believed_time(db, started)
    # A first start under a clock that was years behind must not put expiry off for years.
    if oldest := db.execute("SELECT at FROM log ORDER BY id LIMIT 1").fetchone():
        believed = max(believed, min(oldest[0], now))
    step = CATCH_UP_SPEED * elapsed
    if abs(now - believed) > step + BELIEVED_GAP * kept:
        now = believed + (step if now > believed else -step)
    db.execute("INSERT OR REPLACE INTO believed_time VALUES (1, ?)", (int(now),))
    return now


def forget_time(db: Connection) -> None:
    """Drop the believed time while expiry is off, or it would fall ever further behind."""
    db.execute("DELETE FROM believed_time")


def believed_time(db: Connection, default: float) -> float:
    row = db.execute("SELECT at FROM believed_time").fetchone()
    return float(row[0]) if row else default


def erase_some_lines(db: Connection, cutoff: float, latest: float) -> int:
    """Erase some lines from the head of the log, and return how many.

    `latest` is a day from now. A line dated after it was written under a wrong clock, and is erased
    when the lines logged after it expire.
    """
    head = "SELECT id, at FROM log WHERE at <= ? ORDER BY id LIMIT ?"
    rows = db.execute(head, (latest, log.ERASED_AT_ONCE)).fetchall()
    expired = list(itertools.takewhile(lambda row: row[1] < cutoff, rows))
    if not expired:
        return 0
    ids = db.execute(
        "SELECT id FROM log WHERE id <= ? ORDER BY id LIMIT ?", (expired[-1][0], log.ERASED_AT_ONCE)
    )
    # Cleaning the index rewrites all of it, so a day's expired lines share one cleaning.
    mark_index_stale(db, "log", due=latest)
    return log.erase(db, [number for (number,) in ids])


def mark_index_stale(db: Connection, table: str, due: float = 0) -> None:
    """Note that a table's search index holds deleted words. `due` is at most a day away."""
    db.execute("INSERT OR IGNORE INTO stale_index VALUES (?, 0, ?)", (table, int(due)))


def indexes_to_clean(db: Connection, now: float) -> list[str]:
    """Name the tables that are due. One that is over a day away was marked under a wrong clock."""
    query = "SELECT name FROM stale_index WHERE due NOT BETWEEN ? AND ?"
    return [name for (name,) in db.execute(query, (now, now + DAY_SECONDS))]


def expire_some_sightings(db: Connection, after: str, text_cutoff: float, cutoff: float) -> str:
    """Go through some nicks that sort after one. Return the last of them, or "" at the end."""
    (last,) = db.execute(
        "SELECT max(nick_key) FROM"
        " (SELECT nick_key FROM seen WHERE nick_key > ? ORDER BY nick_key LIMIT ?)",
        (after, SIGHTINGS_AT_ONCE),
    ).fetchone()
    old = "nick_key > ? AND nick_key <= ? AND at < ?"
    db.execute(f"DELETE FROM seen WHERE {old}", (after, last, cutoff))
    db.execute(f"UPDATE seen SET text = '' WHERE {old} AND text != ''", (after, last, text_cutoff))
    return last or ""


def erase_some_counts(db: Connection, cutoff: float) -> int:
    old = "channel_id IN (SELECT id FROM channel) AND day < ?"
    day = cutoff // DAY_SECONDS
    return activity.erase_some(db, old, day) or hours.erase_some(db, old, day)
