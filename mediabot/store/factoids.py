"""Each channel's factoids. A keyword is found whatever its case and accents."""

from sqlite3 import Connection
from typing import Any, NamedTuple

from mediabot.runtime.errors import Refusal
from mediabot.store import search, signatures
from mediabot.store.signatures import Signature

FACTOIDS_MAX = 10_000  # In one channel. More are refused.

_SELECT = f"SELECT keyword, value, learnt_at, hits, {signatures.COLUMNS} FROM factoid"


class Factoid(NamedTuple):
    keyword: str
    value: str
    learnt_at: int
    hits: int
    by: Signature


def _select(db: Connection, condition: str, *values: Any) -> list[Factoid]:
    rows = db.execute(f"{_SELECT} WHERE channel_id = ? {condition}", values)
    return [Factoid(row[0], row[1], row[2], row[3], Signature(*row[4:])) for row in rows]


def get(db: Connection, channel_id: int, keyword: str) -> Factoid | None:
    return next(iter(_select(db, "AND key = ?", channel_id, search.fold(keyword))), None)


def put(db: Connection, channel_id: int, factoid: Factoid) -> None:
    keyword, value = factoid.keyword, factoid.value
    db.execute(
        "REPLACE INTO factoid VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
        (
            *(channel_id, search.fold(keyword), keyword, value, search.fold(f"{keyword} {value}")),
            *(factoid.learnt_at, factoid.hits, *factoid.by),
        ),
    )
    held = db.execute("SELECT count(*) FROM factoid WHERE channel_id = ?", (channel_id,))
    if held.fetchone()[0] > FACTOIDS_MAX:
        raise Refusal(
            f"This channel has its limit of {FACTOIDS_MAX} factoids.",
            f"Ce salon a atteint sa limite de {FACTOIDS_MAX} définitions.",
        )


def remove(db: Connection, channel_id: int, keyword: str) -> None:
    query = "DELETE FROM factoid WHERE channel_id = ? AND key = ?"
    db.execute(query, (channel_id, search.fold(keyword)))


def count_hit(db: Connection, channel_id: int, keyword: str) -> None:
    query = "UPDATE factoid SET hits = hits + 1 WHERE channel_id = ? AND key = ?"
    db.execute(query, (channel_id, search.fold(keyword)))


def keywords(db: Connection, channel_id: int, mask: str, limit: int) -> list[str]:
    """Return in order the keywords that match a mask with `*` and `?`."""
    rows = db.execute(
        "SELECT keyword FROM factoid WHERE channel_id = ? AND key GLOB ? ORDER BY key LIMIT ?",
        (channel_id, search.fold(mask).replace("[", "[[]"), limit),
    )
    return [keyword for (keyword,) in rows]


def most_asked(db: Connection, channel_id: int, limit: int) -> list[Factoid]:
    return _select(db, "AND hits > 0 ORDER BY hits DESC, key LIMIT ?", channel_id, limit)


def page(
    db: Connection, channel_id: int, limit: int, skip: int = 0, words: str = ""
) -> list[Factoid]:
    """Return in order the factoids that hold all these words."""
    condition, values = search.has_all(words)
    chosen = f"AND {condition} ORDER BY key LIMIT ? OFFSET ?"
    return _select(db, chosen, channel_id, *values, limit, skip)
