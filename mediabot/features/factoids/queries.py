"""Each channel's factoids, and their earlier values. A keyword is found in any case and accents.

When there are too many earlier values, those that stood for the shortest time go first. So a burst
of overwriting cannot push out the value that a channel had relied on.
"""

from collections.abc import Sequence
from sqlite3 import Connection
from typing import Any, NamedTuple

from mediabot.plugin import Refusal, Signature, search, signatures

FACTOIDS_MAX = 10_000  # In one channel. More are refused.
VERSIONS_MAX = 10  # Earlier values of one keyword.
CHANNEL_VERSIONS_MAX = 20_000

_SELECT = f"SELECT keyword, value, learnt_at, hits, {signatures.COLUMNS}, locked FROM factoid"
_ONE_KEYWORD = "channel_id = :channel AND key = :key"


class Factoid(NamedTuple):
    keyword: str
    value: str
    learnt_at: int
    hits: int
    by: Signature
    locked: bool = False


def _factoid(row: tuple[Any, ...]) -> Factoid:
    return Factoid(row[0], row[1], row[2], row[3], Signature(*row[4:8]), bool(row[8]))


def _select(db: Connection, condition: str, *values: Any) -> list[Factoid]:
    rows = db.execute(f"{_SELECT} WHERE channel_id = ? {condition}", values)
    return [_factoid(row) for row in rows]


def get(db: Connection, channel_id: int, keyword: str) -> Factoid | None:
    return next(iter(_select(db, "AND key = ?", channel_id, search.fold(keyword))), None)


def put(db: Connection, channel_id: int, factoid: Factoid) -> None:
    keyword, value = factoid.keyword, factoid.value
    remove(db, channel_id, keyword, factoid.learnt_at)
    db.execute(
        "INSERT INTO factoid VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            *(channel_id, search.fold(keyword), keyword, value, search.fold(f"{keyword} {value}")),
            *(factoid.learnt_at, factoid.hits, *factoid.by, factoid.locked),
        ),
    )
    held = db.execute("SELECT count(*) FROM factoid WHERE channel_id = ?", (channel_id,))
    if held.fetchone()[0] > FACTOIDS_MAX:
        raise Refusal("This channel has its limit of {most} factoids.", most=FACTOIDS_MAX)


def remove(db: Connection, channel_id: int, keyword: str, now: int) -> None:
    """Take a factoid away, and keep what it said as an earlier value."""
    values = {"channel": channel_id, "key": search.fold(keyword), "now": now}
    kept = db.execute(
        "INSERT INTO factoid_version SELECT NULL, channel_id, key, keyword, value, learnt_at, :now,"
        f" {signatures.COLUMNS} FROM factoid WHERE {_ONE_KEYWORD}",
        values,
    )
    if not kept.rowcount:
        return
    db.execute(f"DELETE FROM factoid WHERE {_ONE_KEYWORD}", values)
    limits = {_ONE_KEYWORD: VERSIONS_MAX, "channel_id = :channel": CHANNEL_VERSIONS_MAX}
    for among, most in limits.items():
        held = db.execute(f"SELECT count(*) FROM factoid_version WHERE {among}", values)
        if held.fetchone()[0] > most:
            db.execute(
                "DELETE FROM factoid_version WHERE id = (SELECT id FROM factoid_version WHERE"
                f" {among} AND id != :newest ORDER BY ended_at - learnt_at, id DESC LIMIT 1)",
                values | {"newest": kept.lastrowid},
            )


def versions(db: Connection, channel_id: int, keyword: str) -> list[Factoid]:
    """Return a keyword's earlier values, the latest first."""
    rows = db.execute(
        f"SELECT keyword, value, learnt_at, 0, {signatures.COLUMNS}, 0 FROM factoid_version"
        " WHERE channel_id = ? AND key = ? ORDER BY id DESC",
        (channel_id, search.fold(keyword)),
    )
    return [_factoid(row) for row in rows]


def erase(db: Connection, channel_id: int, keyword: str) -> int:
    """Delete a factoid and its earlier values for good, and return how many values went."""
    values = {"channel": channel_id, "key": search.fold(keyword)}
    return sum(
        db.execute(f"DELETE FROM {table} WHERE {_ONE_KEYWORD}", values).rowcount
        for table in ("factoid", "factoid_version")
    )


def set_locked(db: Connection, channel_id: int, keyword: str, locked: bool) -> bool:
    """Tell whether there is such a factoid."""
    query = "UPDATE factoid SET locked = ? WHERE channel_id = ? AND key = ?"
    return db.execute(query, (locked, channel_id, search.fold(keyword))).rowcount > 0


def count_hit(db: Connection, channel_id: int, keyword: str) -> None:
    query = "UPDATE factoid SET hits = hits + 1 WHERE channel_id = ? AND key = ?"
    db.execute(query, (channel_id, search.fold(keyword)))


def keywords(db: Connection, channel_id: int, mask: str, limit: int, after: int = 0) -> list[str]:
    """Return in order the keywords that match a mask with `*` and `?`."""
    rows = db.execute(
        "SELECT keyword FROM factoid WHERE channel_id = ? AND key GLOB ? AND learnt_at > ?"
        " ORDER BY key LIMIT ?",
        (channel_id, search.fold(mask).replace("[", "[[]"), after, limit),
    )
    return [keyword for (keyword,) in rows]


def most_asked(db: Connection, channel_id: int, limit: int, after: int = 0) -> list[Factoid]:
    chosen = "AND hits > 0 AND learnt_at > ? ORDER BY hits DESC, key LIMIT ?"
    return _select(db, chosen, channel_id, after, limit)


def page(
    db: Connection, channel_id: int, limit: int, skip: int = 0, words: str = "", after: int = 0
) -> list[Factoid]:
    """Return in order the factoids that hold all these words."""
    condition, values = search.has_all(words)
    chosen = f"AND learnt_at > ? AND {condition} ORDER BY key LIMIT ? OFFSET ?"
    return _select(db, chosen, channel_id, after or -1, *values, limit, skip)


def matching(
    db: Connection, channel_id: int, stems: Sequence[str], after: int, limit: int
) -> list[Factoid]:
    """Return the factoids that hold the most of these stems. One in the keyword counts double."""
    score = " + ".join(["(instr(folded, ?) > 0) + (instr(key, ?) > 0)"] * len(stems))
    twice = [stem for stem in stems for _ in range(2)]
    chosen = f"AND learnt_at > ? AND {score} ORDER BY {score} DESC, key LIMIT ?"
    return _select(db, chosen, channel_id, after, *twice, *twice, limit)
