"""What chance has given in each channel: the last few results, and a count of coins."""

from sqlite3 import Connection
from typing import Literal

from mediabot.plugin import Signature

DRAWS_KEPT = 5  # Of one game in one channel. The oldest goes.

Game = Literal["roll", "choose"]


def add(db: Connection, channel_id: int, game: Game, result: str, by: Signature) -> None:
    db.execute("INSERT INTO draw VALUES (NULL,?,?,?,?,?,?,?)", (channel_id, game, result, *by))
    db.execute(
        "DELETE FROM draw WHERE id IN (SELECT id FROM draw"
        " WHERE channel_id = ? AND game = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
        (channel_id, game, DRAWS_KEPT),
    )


def latest(db: Connection, channel_id: int, game: Game) -> list[tuple[str, str]]:
    """Return each nick and result, newest first."""
    query = "SELECT nick, result FROM draw WHERE channel_id = ? AND game = ? ORDER BY id DESC"
    return db.execute(query, (channel_id, game)).fetchall()


def count_coins(db: Connection, channel_id: int, heads: int, tails: int) -> None:
    db.execute(
        "INSERT INTO coin_count VALUES (?1, ?2, ?3)"
        " ON CONFLICT DO UPDATE SET heads = heads + ?2, tails = tails + ?3",
        (channel_id, heads, tails),
    )


def coins(db: Connection, channel_id: int) -> tuple[int, int]:
    query = "SELECT heads, tails FROM coin_count WHERE channel_id = ?"
    heads, tails = db.execute(query, (channel_id,)).fetchone() or (0, 0)
    return heads, tails
