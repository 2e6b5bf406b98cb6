"""Each channel's karma: one score for each nick."""

from sqlite3 import Connection
from typing import NamedTuple

from mediabot.plugin import Refusal, Signature

from .declaration import TABLE

SCORES_MAX = 100_000  # In one channel. Votes for a new nick are then refused.


class Standing(NamedTuple):
    nick: str
    score: int
    rank: int
    among: int


def vote(db: Connection, channel_id: int, holder: Signature, points: int) -> int:
    """Return the new score. The row keeps the login that the nick had at its first vote."""
    score: int = db.execute(
        f"INSERT INTO {TABLE} VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE"
        " SET score = score + excluded.score, nick = excluded.nick RETURNING score",
        (channel_id, points, *holder),
    ).fetchone()[0]
    if _count(db, channel_id) > SCORES_MAX:
        raise Refusal("This channel's karma table is full.")
    return score


def standing(db: Connection, channel_id: int, nick_key: str) -> Standing | None:
    row = db.execute(
        f"SELECT nick, score, (SELECT 1 + count(*) FROM {TABLE}"
        " WHERE channel_id = ?1 AND score > own.score)"
        f" FROM {TABLE} AS own WHERE channel_id = ?1 AND nick_key = ?2",
        (channel_id, nick_key),
    ).fetchone()
    return Standing(row[0], row[1], row[2], _count(db, channel_id)) if row else None


def ranking(db: Connection, channel_id: int, limit: int, *, lowest: bool) -> list[tuple[str, int]]:
    order = "ASC" if lowest else "DESC"
    query = f"SELECT nick, score FROM {TABLE} WHERE channel_id = ? ORDER BY score {order} LIMIT ?"
    return db.execute(query, (channel_id, limit)).fetchall()


def _count(db: Connection, channel_id: int) -> int:
    query = f"SELECT count(*) FROM {TABLE} WHERE channel_id = ?"
    return int(db.execute(query, (channel_id,)).fetchone()[0])
