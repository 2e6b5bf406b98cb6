"""Each channel's quotes. No query crosses from one channel to another."""

from sqlite3 import Connection
from typing import Any, NamedTuple

from mediabot.plugin import Refusal, Signature, search, signatures
from mediabot.services.core_storage import expiry

QUOTES_MAX = 100_000  # In one channel. More are refused.
TRIGRAMS_MAX = 24  # Of one search, looked up in the index.
CANDIDATES_MAX = 2000  # With more, the words are so common that a plain scan is quick.

_SELECT = f"SELECT number, text, added_at, hits, {signatures.COLUMNS} FROM quote"


class Quote(NamedTuple):
    number: int
    text: str
    added_at: int
    hits: int
    by: Signature


class Summary(NamedTuple):
    total: int
    first_at: int
    last_at: int
    submitters: list[tuple[str, int]]  # The most active, each with a number of quotes.


def _select(db: Connection, condition: str, *values: Any) -> list[Quote]:
    rows = db.execute(f"{_SELECT} WHERE channel_id = ? {condition}", values)
    return [Quote(row[0], row[1], row[2], row[3], Signature(*row[4:])) for row in rows]


def _holding(db: Connection, channel_id: int, words: str) -> tuple[str, list[Any]]:
    """Return the SQL, from `FROM` on, and the values that select the quotes with these words."""
    condition, wanted = search.has_all(words)
    runs = dict.fromkeys(word[at : at + 3] for word in wanted for at in range(len(word) - 2))
    if runs:
        match = " ".join('"' + run.replace('"', '""') + '"' for run in list(runs)[:TRIGRAMS_MAX])
        rows = db.execute(
            "SELECT rowid - ?2 FROM quote_trigrams WHERE quote_trigrams MATCH ?1"
            " AND rowid > ?2 AND rowid < ?2 + (1 << 32) LIMIT ?3",
            (match, channel_id << 32, CANDIDATES_MAX),
        )
        numbers = [number for (number,) in rows]
        if len(numbers) < CANDIDATES_MAX:
            condition += f" AND number IN ({', '.join(map(str, numbers))})"
    source = "quote INDEXED BY quote_search" if wanted else "quote"
    return f"FROM {source} WHERE channel_id = ? AND {condition}", [channel_id, *wanted]


def add(db: Connection, channel_id: int, text: str, by: Signature, now: float) -> int:
    folded = search.fold(text)
    query = "SELECT number FROM quote WHERE channel_id = ? AND folded = ?"
    if twin := db.execute(query, (channel_id, folded)).fetchone():
        raise Refusal("That is already quote {number}.", number=twin[0])
    if count(db, channel_id) >= QUOTES_MAX:
        raise Refusal("This channel has its limit of {most} quotes.", most=QUOTES_MAX)
    number: int = db.execute(
        "INSERT INTO quote_book VALUES (?, 1)"
        " ON CONFLICT DO UPDATE SET last_number = last_number + 1 RETURNING last_number",
        (channel_id,),
    ).fetchone()[0]
    row = (channel_id, number, text, folded, int(now), *by)
    db.execute("INSERT INTO quote VALUES (?, ?, ?, ?, ?, 0, ?, ?, ?, ?)", row)
    return number


def remove(db: Connection, channel_id: int, number: int) -> None:
    db.execute("DELETE FROM quote WHERE channel_id = ? AND number = ?", (channel_id, number))
    expiry.mark_index_stale(db, "quote")


def count_hit(db: Connection, channel_id: int, number: int) -> None:
    query = "UPDATE quote SET hits = hits + 1 WHERE channel_id = ? AND number = ?"
    db.execute(query, (channel_id, number))


def get(db: Connection, channel_id: int, number: int) -> Quote | None:
    return next(iter(_select(db, "AND number = ?", channel_id, number)), None)


def pick(
    db: Connection, channel_id: int, place: float, nick_key: str = "", after: int = 0
) -> Quote | None:
    """Return the quote at a place from 0 to 1, among all or among one submitter's."""
    among = "FROM quote WHERE channel_id = ?1 AND " + ("nick_key = ?2" if nick_key else "?2 = ''")
    # Left out if possible, so that only the index is read.
    among += f" AND added_at > {after:d}" if after else ""
    total = db.execute(f"SELECT count(*) {among}", (channel_id, nick_key)).fetchone()[0]
    query = f"SELECT number {among} LIMIT 1 OFFSET ?3"
    row = db.execute(query, (channel_id, nick_key, int(place * total))).fetchone()
    return get(db, channel_id, row[0]) if row else None


def count(db: Connection, channel_id: int, words: str = "") -> int:
    matching, values = _holding(db, channel_id, words)
    return int(db.execute(f"SELECT count(*) {matching}", values).fetchone()[0])


def page(
    db: Connection, channel_id: int, limit: int, skip: int = 0, words: str = ""
) -> list[Quote]:
    """Return the quotes that hold all these words, newest first."""
    matching, values = _holding(db, channel_id, words)
    matches = f"SELECT number {matching} ORDER BY number DESC LIMIT ? OFFSET ?"
    chosen = f"AND number IN ({matches}) ORDER BY number DESC"
    return _select(db, chosen, channel_id, *values, limit, skip)


def look_up(
    db: Connection, channel_id: int, words: str, nick_key: str, number: int, limit: int, skip: int
) -> list[Quote]:
    """Return the quote of this number, then those that hold the words or came from this nick."""
    if not words:
        return page(db, channel_id, limit, skip)
    matching, values = _holding(db, channel_id, words)
    own = "SELECT number FROM quote WHERE channel_id = ?"
    matches = (
        f"SELECT number {matching} UNION {own} AND nick_key = nullif(?, '')"
        " ORDER BY number DESC LIMIT ?"
    )
    chosen = (
        f"AND number IN (SELECT * FROM ({matches}) UNION SELECT ?)"
        " ORDER BY number != ?, number DESC LIMIT ? OFFSET ?"
    )
    values += [channel_id, nick_key, min(skip, QUOTES_MAX) + limit, number, number, limit, skip]
    return _select(db, chosen, channel_id, *values)


def most_seen(db: Connection, channel_id: int, limit: int, after: int = 0) -> list[Quote]:
    chosen = "AND hits > 0 AND added_at > ? ORDER BY hits DESC, number LIMIT ?"
    return _select(db, chosen, channel_id, after, limit)


def summarise(db: Connection, channel_id: int, submitters: int) -> Summary | None:
    first = _select(db, "ORDER BY number LIMIT 1", channel_id)
    if not first:
        return None
    last = _select(db, "ORDER BY number DESC LIMIT 1", channel_id)
    keenest = db.execute(
        "SELECT nick, given FROM quote JOIN (SELECT max(number) AS newest, count(*) AS given"
        " FROM quote WHERE channel_id = ?1 AND nick_key != '' GROUP BY nick_key"
        " ORDER BY given DESC LIMIT ?2) ON number = newest"
        " WHERE channel_id = ?1 ORDER BY given DESC, nick_key",
        (channel_id, submitters),
    ).fetchall()
    return Summary(count(db, channel_id), first[0].added_at, last[0].added_at, keenest)
