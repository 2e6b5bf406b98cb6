"""Each channel's lasting scores: one for each nick."""

from sqlite3 import Connection
from typing import NamedTuple

from mediabot.plugin import ChannelRows, Erased, Noun, Signature, Table

SCORES_MAX = 100_000  # In one channel. The lowest and oldest then makes way for a new one.

SCORES = Table(
    "trivia_score",
    holds="Each nick's trivia points, and the time of its last win.",
    kept="Until erased.",
    person=Erased(),
    channel=ChannelRows(key="nick_key"),
    noun=Noun("trivia score", "trivia scores"),
)


class Standing(NamedTuple):
    nick: str
    score: int
    won_at: int
    rank: int


def add_point(db: Connection, channel_id: int, winner: Signature, now: int) -> int:
    """Return the new score. The row stays tied to the login that won its first point."""
    score: int = db.execute(
        "INSERT INTO trivia_score VALUES (?, 1, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE"
        " SET score = score + 1, won_at = excluded.won_at, nick = excluded.nick RETURNING score",
        (channel_id, now, *winner),
    ).fetchone()[0]
    if score == 1:
        db.execute(
            "DELETE FROM trivia_score WHERE channel_id = ?1 AND nick_key IN ("
            "SELECT nick_key FROM trivia_score WHERE channel_id = ?1"
            " ORDER BY score DESC, won_at DESC LIMIT 1 OFFSET ?2)",
            (channel_id, SCORES_MAX),
        )
    return score


def standing(db: Connection, channel_id: int, nick_key: str) -> Standing | None:
    row = db.execute(
        "SELECT nick, score, won_at, (SELECT 1 + count(*) FROM trivia_score"
        " WHERE channel_id = ?1 AND score > own.score)"
        " FROM trivia_score AS own WHERE channel_id = ?1 AND nick_key = ?2",
        (channel_id, nick_key),
    ).fetchone()
    return Standing(*row) if row else None


def best(db: Connection, channel_id: int, limit: int) -> list[tuple[str, int]]:
    return db.execute(
        "SELECT nick, score FROM trivia_score WHERE channel_id = ?"
        " ORDER BY score DESC, nick_key LIMIT ?",
        (channel_id, limit),
    ).fetchall()


def erase(db: Connection, channel_id: int, nick_key: str | None) -> int:
    """Delete and count one nick's score or, with None, all of a channel's."""
    query = "DELETE FROM trivia_score WHERE channel_id = ? AND nick_key = coalesce(?, nick_key)"
    return db.execute(query, (channel_id, nick_key)).rowcount
