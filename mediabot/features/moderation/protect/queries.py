"""Channels' own limits, locks in force, and who has a history in a channel."""

from sqlite3 import Connection
from typing import NamedTuple


class StoredLock(NamedTuple):
    channel_id: int
    ends_at: int
    seconds_left: int  # When the row was written. It caps the lock if the clock goes back.
    modes: str  # What the bot has set, as MODE's parameters.


def limits(db: Connection) -> list[tuple[int, str, int, str]]:
    return db.execute("SELECT channel_id, rule, most, action FROM protect_limit").fetchall()


def set_limit(db: Connection, channel_id: int, rule: str, limit: tuple[int, str] | None) -> None:
    db.execute("DELETE FROM protect_limit WHERE channel_id = ? AND rule = ?", (channel_id, rule))
    if limit:
        db.execute("INSERT INTO protect_limit VALUES (?, ?, ?, ?)", (channel_id, rule, *limit))


def locks(db: Connection) -> list[StoredLock]:
    query = f"SELECT {', '.join(StoredLock._fields)} FROM channel_lock"
    return [StoredLock(*row) for row in db.execute(query)]


def save_lock(db: Connection, lock: StoredLock) -> None:
    """Store a lock, or delete it if it has no modes or its channel has been purged."""
    db.execute("DELETE FROM channel_lock WHERE channel_id = ?", (lock.channel_id,))
    if lock.modes:
        db.execute(
            "INSERT INTO channel_lock SELECT id, ?2, ?3, ?4 FROM channel WHERE id = ?1", tuple(lock)
        )


def regulars(
    db: Connection, channel_id: int, first_day: int, lines: int, days: int, limit: int
) -> list[tuple[str, str]]:
    """Return the last source and services account of those with so many lines, on so many days."""
    counts = "SELECT nick_key, day, lines, services FROM {} WHERE channel_id = ?1 AND day >= ?2"
    return db.execute(
        "SELECT source, talkers.services FROM (SELECT nick_key, max(services) AS services"
        f" FROM ({counts.format('talk_day')} UNION ALL {counts.format('talk_today')})"
        " GROUP BY nick_key HAVING sum(lines) >= ?3 AND count(DISTINCT day) >= ?4"
        " ORDER BY sum(lines) DESC LIMIT ?5) AS talkers"
        " JOIN seen ON seen.nick_key = talkers.nick_key AND seen.channel_id = ?1",
        (channel_id, first_day, lines, days, limit),
    ).fetchall()
