"""Channels' subscriptions to feeds, and what each feed has already shown."""

from collections.abc import Set
from sqlite3 import Connection
from typing import NamedTuple

from mediabot.plugin import Refusal, fold_accents, plain

FEEDS_PER_CHANNEL_MAX = 200  # One more is refused.
# An item has up to four marks. Past this, the oldest marks of items no longer in the feed go.
MARKS_PER_FEED_MAX = 12_000


class Feed(NamedTuple):
    id: int
    channel_id: int
    name: str
    url: str
    interval_minutes: int
    max_items: int
    enabled: int
    title: str
    primed: int
    polled_at: int
    due_at: int
    failures: int
    error: str
    etag: str
    last_modified: str
    encoding: str
    format: str
    word_filter: str

    @property
    def site(self) -> str:
        """The URL's host, which anybody may see. The rest may hold a token."""
        return self.url.partition("//")[2].replace("?", "/").partition("/")[0]


_SELECT = f"SELECT {', '.join(Feed._fields)} FROM feed"


def _key(name: str) -> str:
    return fold_accents(plain(name))


def of_channel(db: Connection, channel_id: int) -> list[Feed]:
    rows = db.execute(f"{_SELECT} WHERE channel_id = ? ORDER BY name_key", (channel_id,))
    return [Feed(*row) for row in rows]


def by_id(db: Connection, feed_id: int) -> Feed | None:
    row = db.execute(f"{_SELECT} WHERE id = ?", (feed_id,)).fetchone()
    return Feed(*row) if row else None


def named(db: Connection, channel_id: int, name: str) -> Feed:
    query = f"{_SELECT} WHERE channel_id = ? AND name_key = ?"
    if row := db.execute(query, (channel_id, _key(name))).fetchone():
        return Feed(*row)
    raise Refusal("This channel has no feed called {name}. See `rss list`.", name=name)


def check_addition(db: Connection, channel_id: int, name: str, url: str) -> None:
    query = "SELECT name FROM feed WHERE channel_id = ? AND (name_key = ? OR url = ?)"
    if row := db.execute(query, (channel_id, _key(name), url)).fetchone():
        raise Refusal("The feed {feed} already has that name or URL.", feed=row[0])
    query = "SELECT count(*) FROM feed WHERE channel_id = ?"
    if db.execute(query, (channel_id,)).fetchone()[0] >= FEEDS_PER_CHANNEL_MAX:
        raise Refusal("A channel can have {most} feeds at most.", most=FEEDS_PER_CHANNEL_MAX)


def add(db: Connection, channel_id: int, name: str, url: str, minutes: int, most: int) -> int:
    check_addition(db, channel_id, name, url)
    query = (
        "INSERT INTO feed (channel_id, name, name_key, url, interval_minutes, max_items)"
        " VALUES (?, ?, ?, ?, ?, ?) RETURNING id"
    )
    return int(db.execute(query, (channel_id, name, _key(name), url, minutes, most)).fetchone()[0])


def remove(db: Connection, channel_id: int, name: str) -> Feed:
    feed = named(db, channel_id, name)
    db.execute("DELETE FROM feed WHERE id = ?", (feed.id,))
    return feed


def update(db: Connection, feed_id: int, **fields: int | str) -> None:
    """Set columns. Their names come from the code, never from a user."""
    columns = ", ".join(f"{name} = ?" for name in fields)
    db.execute(f"UPDATE feed SET {columns} WHERE id = ?", (*fields.values(), feed_id))


def schedule(db: Connection, now: float) -> list[tuple[int, int, int]]:
    """Return when each enabled feed is due, its id and its channel's, soonest first."""
    # A last poll in the future means that the clock has been set back.
    query = "SELECT iif(polled_at > ?, 0, due_at), id, channel_id FROM feed WHERE enabled"
    return db.execute(f"{query} ORDER BY 1", (now,)).fetchall()


def seen_marks(db: Connection, feed_id: int) -> set[int]:
    return {
        mark for (mark,) in db.execute("SELECT mark FROM feed_seen WHERE feed_id = ?", (feed_id,))
    }


def mark_seen(
    db: Connection, feed_id: int, present: Set[int], stored: Set[int], now: float
) -> None:
    """Store the marks of a feed's present items. Past the limit, drop the oldest of the others."""
    query = "INSERT INTO feed_seen VALUES (?, ?, ?)"
    db.executemany(query, [(feed_id, each, int(now)) for each in present - stored])
    if (excess := len(present | stored) - MARKS_PER_FEED_MAX) > 0:
        query = "SELECT mark FROM feed_seen WHERE feed_id = ? ORDER BY seen_at"
        absent = [mark for (mark,) in db.execute(query, (feed_id,)) if mark not in present]
        forget_marks(db, feed_id, set(absent[:excess]))


def forget_marks(db: Connection, feed_id: int, marks: Set[int]) -> None:
    query = "DELETE FROM feed_seen WHERE feed_id = ? AND mark = ?"
    db.executemany(query, [(feed_id, each) for each in marks])
