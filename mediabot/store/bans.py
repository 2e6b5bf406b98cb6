"""Stored bans and quiets.

To lift one is to end it now. Its row goes only when the server's list is rid of it, so that
a lifting survives a restart, or a spell without ops.
"""

from collections.abc import Iterable
from sqlite3 import Connection
from typing import Literal, NamedTuple

from mediabot.runtime.errors import Refusal

BANS_MAX = 500  # For one channel, counting those that wait to be lifted. More are refused.

Kind = Literal["ban", "quiet"]


class Ban(NamedTuple):
    channel_id: int
    kind: Kind
    target: str
    letter: str
    entry: str
    nick: str
    level: int
    reason: str
    set_by: str
    set_at: int
    ends_at: int | None
    id: int = 0

    def in_force(self, now: float) -> bool:
        return self.ends_at is None or now < self.ends_at


_COLUMNS = ", ".join(Ban._fields[:-1])
_IN_FORCE = "channel_id = ? AND (ends_at IS NULL OR ends_at > ?)"


def find(db: Connection, like: Ban) -> Ban | None:
    """Return the ban in force that this one would replace."""
    row = db.execute(
        f"SELECT {_COLUMNS}, id FROM ban WHERE {_IN_FORCE} AND kind = ? AND target = ?",
        (like.channel_id, like.set_at, like.kind, like.target),
    ).fetchone()
    return Ban(*row) if row else None


def put(db: Connection, ban: Ban) -> Ban:
    same = find(db, ban)
    held = db.execute("SELECT count(*) FROM ban WHERE channel_id = ?", (ban.channel_id,))
    if not same and held.fetchone()[0] >= BANS_MAX:
        raise Refusal(
            f"That channel has its limit of {BANS_MAX} bans. Lift some first.",
            f"Ce salon a atteint sa limite de {BANS_MAX} bans. Levez-en d'abord.",
        )
    row = db.execute(
        f"REPLACE INTO ban ({_COLUMNS}, id) VALUES (?,?,?,?,?,?,?,?,?,?,?,?) RETURNING id",
        (*ban[:-1], same.id if same else None),
    ).fetchone()
    return ban._replace(id=row[0])


def end(db: Connection, chosen: Iterable[Ban], now: float) -> None:
    """End these bans, but for any whose level was raised meanwhile."""
    rows = [(int(now), ban.id, ban.level) for ban in chosen]
    db.executemany("UPDATE ban SET ends_at = ? WHERE id = ? AND level <= ?", rows)


def drop_ended(db: Connection, ids: Iterable[int], now: float) -> None:
    db.executemany("DELETE FROM ban WHERE id = ? AND ends_at <= ?", [(each, now) for each in ids])


def of_channel(db: Connection, channel_id: int) -> list[Ban]:
    """Return them all, those that wait to be lifted included."""
    query = f"SELECT {_COLUMNS}, id FROM ban WHERE channel_id = ? ORDER BY id"
    return [Ban(*row) for row in db.execute(query, (channel_id,))]


def by_channel(db: Connection) -> dict[int, list[Ban]]:
    channels = db.execute("SELECT DISTINCT channel_id FROM ban").fetchall()
    return {channel_id: of_channel(db, channel_id) for (channel_id,) in channels}


def page(db: Connection, channel_id: int, now: float, limit: int, skip: int = 0) -> list[Ban]:
    """Return the bans in force, newest first."""
    query = f"SELECT {_COLUMNS}, id FROM ban WHERE {_IN_FORCE} ORDER BY id DESC LIMIT ? OFFSET ?"
    return [Ban(*row) for row in db.execute(query, (channel_id, now, limit, skip))]
