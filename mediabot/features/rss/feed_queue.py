"""Feed items that wait to be announced, and each channel's limit on them.

An item is removed from the queue, and counts against the limit, once the server has accepted it. A
slot is the time of one such announcement.
"""

from collections.abc import Iterable
from sqlite3 import Connection
from typing import NamedTuple

from mediabot.plugin import DAY_SECONDS

DAILY_MAX = 24  # So no more slots than this need to be remembered.

_OF_CHANNEL = "FROM feed_waiting JOIN feed ON feed.id = feed_id WHERE channel_id = ?"


class Pace(NamedTuple):
    gap_minutes: int
    daily: int
    slots: list[float]  # When the latest were spent, newest first.
    last_feed_id: int
    waiting: int

    @property
    def limited(self) -> bool:
        return bool(self.gap_minutes or self.daily)

    def wait(self, now: float) -> float:
        """Return the seconds until the limit allows a line."""
        waits = [0.0]
        slots = [at for at in self.slots if at < now + DAY_SECONDS]  # Else the clock was wrong.
        if self.gap_minutes and slots:
            waits.append(slots[0] + self.gap_minutes * 60 - now)
        if 0 < self.daily <= len(slots):
            waits.append(slots[self.daily - 1] + DAY_SECONDS - now)
        return max(waits)


class News(NamedTuple):
    id: int
    token: int
    channel_id: int
    feed_id: int
    feed_name: str
    title: str
    link: str
    format: str
    more: int  # Items that were skipped. A feed's last waiting item mentions them.


def pace(db: Connection, channel_id: int) -> Pace:
    query = "SELECT gap_minutes, daily FROM feed_limit WHERE channel_id = ?"
    gap, daily = db.execute(query, (channel_id,)).fetchone() or (0, 0)
    query = "SELECT at, feed_id FROM feed_slot WHERE channel_id = ? ORDER BY id DESC"
    slots = db.execute(query, (channel_id,)).fetchall()
    waiting = db.execute(f"SELECT count(*) {_OF_CHANNEL}", (channel_id,)).fetchone()[0]
    return Pace(gap, daily, [at for at, _ in slots], slots[0][1] if slots else 0, waiting)


def set_limit(db: Connection, channel_id: int, gap: int | None, daily: int | None) -> Pace:
    """Change the parts that are given."""
    old = pace(db, channel_id)
    values = (old.gap_minutes if gap is None else gap, old.daily if daily is None else daily)
    db.execute("INSERT OR REPLACE INTO feed_limit VALUES (?, ?, ?)", (channel_id, *values))
    trim(db, channel_id)
    return pace(db, channel_id)


def add(db: Connection, channel_id: int, feed_id: int, items: Iterable[tuple[str, str]]) -> None:
    """Queue titles and links, oldest first."""
    query = "INSERT INTO feed_waiting (feed_id, title, link, token) VALUES (?, ?, ?, random())"
    db.executemany(query, [(feed_id, *item) for item in items])
    trim(db, channel_id)


def trim(db: Connection, channel_id: int) -> None:
    """Keep only each feed's newest items, and count the others as skipped.

    A feed keeps its `max`, or one item if the channel has a limit, or none while the feed is off.
    """
    ranked = (
        "SELECT feed_waiting.id, feed_id, enabled * iif(?, 1, max_items) AS kept,"
        " row_number() OVER (PARTITION BY feed_id ORDER BY feed_waiting.id DESC) AS place"
        f" {_OF_CHANNEL}"
    )
    query = f"SELECT id, feed_id FROM ({ranked}) WHERE place > kept"
    for item_id, feed_id in db.execute(
        query, (pace(db, channel_id).limited, channel_id)
    ).fetchall():
        db.execute("DELETE FROM feed_waiting WHERE id = ?", (item_id,))
        db.execute("UPDATE feed SET skipped = skipped + enabled WHERE id = ?", (feed_id,))


def upcoming(db: Connection, channel_id: int) -> tuple[Pace, News | None]:
    """Return the channel's limit, and the item whose turn it is."""
    limit = pace(db, channel_id)
    turn = f"feed_id <= {limit.last_feed_id}, feed_id" if limit.limited else "feed_waiting.id"
    columns = "feed_waiting.id, token, channel_id, feed_id, name, feed_waiting.title, link, format"
    last = "SELECT max(id) FROM feed_waiting WHERE feed_id = feed.id"
    columns += f", iif(feed_waiting.id = ({last}), skipped, 0)"
    query = f"SELECT {columns} {_OF_CHANNEL} ORDER BY {turn} LIMIT 1"
    row = db.execute(query, (channel_id,)).fetchone()
    return limit, News(*row) if row else None


def strike_off(news: News, db: Connection, at: float) -> None:
    """Remove an announced item. It counts against the limit even if it was since replaced."""
    db.execute("DELETE FROM feed_waiting WHERE id = ? AND token = ?", (news.id, news.token))
    query = "UPDATE feed SET skipped = max(0, skipped - ?) WHERE id = ?"
    db.execute(query, (news.more, news.feed_id))
    if pace(db, news.channel_id).limited:
        older = "SELECT id FROM feed_slot WHERE channel_id = ? ORDER BY id DESC LIMIT -1 OFFSET ?"
        db.execute(f"DELETE FROM feed_slot WHERE id IN ({older})", (news.channel_id, DAILY_MAX))
        query = "INSERT INTO feed_slot (channel_id, feed_id, at) VALUES (?, ?, ?)"
        db.execute(query, (news.channel_id, news.feed_id, at))
