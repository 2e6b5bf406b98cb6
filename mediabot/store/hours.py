"""How much was said in each channel in each UTC hour. These counts name nobody.

A channel has at most 25 rows a day, so years of them can be added up for one page.
"""

from sqlite3 import Connection

from mediabot.store import bulk
from mediabot.text import DAY_SECONDS

HOUR_SECONDS = 3600
ERASED_AT_ONCE = 2000

ADD_UP = "ON CONFLICT DO UPDATE SET lines = lines + excluded.lines"


def count_talk(db: Connection, condition: str) -> None:
    """Count the log's lines that meet a condition."""
    db.execute(
        f"INSERT INTO talk_hour SELECT channel_id, at / {DAY_SECONDS}, at / {HOUR_SECONDS} % 24, 1"
        f" FROM log WHERE {condition} {ADD_UP}"
    )


def by_day(db: Connection, channel_id: int) -> dict[int, int]:
    query = "SELECT day, sum(lines) FROM talk_hour WHERE channel_id = ? GROUP BY day"
    return dict(db.execute(query, (channel_id,)))


def by_hour_of_day(db: Connection, channel_id: int, first_day: int) -> dict[int, int]:
    rows = db.execute(
        "SELECT hour, sum(lines) FROM talk_hour WHERE channel_id = ? AND day >= ? AND hour >= 0"
        " GROUP BY hour",
        (channel_id, first_day),
    )
    return dict(rows)


def erase_some(db: Connection, condition: str, *values: object) -> int:
    key = "channel_id, day, hour"
    return bulk.delete_some(db, "talk_hour", key, ERASED_AT_ONCE, condition, *values)
