"""Stored bans and quiets.

An ended ban's row stays until the entry is off the server's list, so that the ban is still lifted
after a restart or a spell without ops. The row also stays until the ban's term has surely passed,
in case the clock was wrong.
"""

from collections.abc import Iterable
from sqlite3 import Connection
from typing import Literal, NamedTuple

BANS_MAX = 500  # For one channel, counting those that wait to be lifted. See `BanList.make_room`.
ENDED = 0  # The `ends_at` of a ban that no change of the clock can bring back.

Kind = Literal["ban", "quiet"]


class Ban(NamedTuple):
    channel_id: int
    kind: Kind
    target: str  # Folded, for comparing.
    letter: str
    entry: str  # As the server lists it, once it has shown it.
    nick: str
    level: int
    reason: str
    set_by: str
    set_at: int
    ends_at: int | None
    mask: str = ""  # The target as it was typed.
    seconds_left: int | None = None  # An upper bound, as of when the row was written.
    displaced: str = ""  # Entries to put back when it ends, with spaces between.
    id: int = 0

    def in_force(self, now: float) -> bool:
        return self.ends_at is None or now < self.ends_at

    @property
    def is_automatic(self) -> bool:
        """Tell whether the author is a flag, such as +Protect. No person's name starts with `+`."""
        return self.set_by.startswith("+")


_COLUMNS = ", ".join(Ban._fields)


def put(db: Connection, ban: Ban) -> None:
    """Add or replace a ban, unless its channel has been purged meanwhile."""
    db.execute(
        f"REPLACE INTO ban ({_COLUMNS}) SELECT {', '.join('?' * len(ban))} FROM channel"
        " WHERE id = ?",
        (*ban[:-1], ban.id or None, ban.channel_id),
    )


def save(db: Connection, changed: Iterable[Ban], deleted_ids: Iterable[int]) -> None:
    db.executemany("DELETE FROM ban WHERE id = ?", [(each,) for each in deleted_ids])
    for ban in changed:
        put(db, ban)


def load(db: Connection) -> tuple[list[Ban], int]:
    """Return every row, and the highest number that a ban has ever had."""
    rows = [Ban(*row) for row in db.execute(f"SELECT {_COLUMNS} FROM ban ORDER BY id")]
    highest = db.execute("SELECT seq FROM sqlite_sequence WHERE name = 'ban'").fetchone()
    return rows, highest[0] if highest else 0


def page(db: Connection, channel_id: int, now: float, limit: int, skip: int = 0) -> list[Ban]:
    """Return the bans in force, newest first."""
    query = (
        f"SELECT {_COLUMNS} FROM ban WHERE channel_id = ? AND (ends_at IS NULL OR ends_at > ?)"
        " ORDER BY id DESC LIMIT ? OFFSET ?"
    )
    return [Ban(*row) for row in db.execute(query, (channel_id, now, limit, skip))]
