"""Daily counts of who talked where. They hold no text, and outlive the log.

A day is a number of UTC days since 1970. Each line is counted in `talk_today`, or else in
both `talk_day` and `talk_total`.
"""

from collections.abc import Collection, Sequence
from sqlite3 import Connection
from typing import NamedTuple

from mediabot.store import hours
from mediabot.store.hours import ADD_UP
from mediabot.text import DAY_SECONDS

EVER = range(1 << 31)  # Every day.
TABLES = ("talk_today", "talk_day", "talk_total")
ERASED_AT_ONCE = 200  # Rows in one transaction. Each may be on a page of its own.

_KEY = "channel_id, nick_key, day, services, account_id"
# Each nick's lines in channel :channel, from day :first to day :last; from day 0, by the totals.
_LINES_BY_NICK = """
    SELECT nick_key, sum(lines) AS lines FROM (
        SELECT nick_key, iif(:first = 0, sum(lines), (
            SELECT sum(lines) FROM talk_day WHERE channel_id = :channel
            AND nick_key = total.nick_key AND day BETWEEN :first AND :last
        )) AS lines
        FROM talk_total AS total WHERE channel_id = :channel AND day >= :first GROUP BY nick_key
        UNION ALL
        SELECT nick_key, lines FROM talk_today
        WHERE channel_id = :channel AND day BETWEEN :first AND :last
    ) GROUP BY nick_key HAVING sum(lines)
"""


class Ranking(NamedTuple):
    leaders: list[tuple[str, int]]  # Folded nicks and their lines, most first.
    lines: int  # Of everybody.
    nicks: int


def count_talk(db: Connection, condition: str, today: int) -> None:
    """Count the log's lines that meet a condition, and move past days out of `talk_today`."""
    hours.count_talk(db, condition)
    db.execute(
        f"INSERT INTO talk_today SELECT channel_id, nick_key, at / {DAY_SECONDS}, services,"
        f" account_id, 1 FROM log WHERE {condition} {ADD_UP}"
    )
    if db.execute("SELECT 1 FROM talk_today WHERE day < ?1 OR day > ?1", (today,)).fetchone():
        over = "FROM talk_today WHERE day != ?"
        db.execute(f"INSERT INTO talk_day SELECT * {over} {ADD_UP}", (today,))
        latest = "day = max(day, excluded.day)"
        db.execute(f"INSERT INTO talk_total SELECT * {over} {ADD_UP}, {latest}", (today,))
        db.execute(f"DELETE {over}", (today,))


def ranking(
    db: Connection, channel_id: int, days: range, shown: int, left_out: Sequence[str] = ()
) -> Ranking:
    return rank(db, _LINES_BY_NICK, _period(channel_id, days), shown, left_out)


def rank(
    db: Connection, query: str, values: dict[str, object], shown: int, left_out: Sequence[str]
) -> Ranking:
    """Rank what a query gives: each folded nick once, with its lines."""
    counts, values = _counts(query, values, left_out)
    rows = db.execute(
        f"{counts} SELECT *, (SELECT sum(lines) FROM counts), (SELECT count(*) FROM counts)"
        " FROM counts ORDER BY lines DESC, nick_key LIMIT :shown",
        {**values, "shown": shown},
    ).fetchall()
    return Ranking([row[:2] for row in rows], *(rows[0][2:] if rows else (0, 0)))


def standing(
    db: Connection, channel_id: int, lines: int, left_out: Sequence[str]
) -> tuple[int, int, int]:
    """Return the rank that so many lines give, out of how many nicks, with how many lines."""
    counts, values = _counts(_LINES_BY_NICK, _period(channel_id, EVER), left_out)
    query = f"{counts} SELECT total(lines > :own), count(*), total(lines) FROM counts"
    ahead, nicks, total = db.execute(query, {**values, "own": lines}).fetchone()
    return int(ahead) + 1, nicks, int(total)


def _period(channel_id: int, days: range) -> dict[str, object]:
    return {"channel": channel_id, "first": days[0], "last": days[-1]}


def _counts(
    query: str, values: dict[str, object], left_out: Sequence[str]
) -> tuple[str, dict[str, object]]:
    names = {f"out{place}": nick_key for place, nick_key in enumerate(left_out)}
    kept = f"nick_key NOT IN ({', '.join(f':{name}' for name in names)})"
    counts = f"WITH counts (nick_key, lines) AS MATERIALIZED (SELECT * FROM ({query}) WHERE {kept})"
    return counts, values | names


def days_of(db: Connection, channel_id: int, nick_key: str) -> dict[int, int]:
    """Return one nick's lines by day."""
    own = "WHERE channel_id = ?1 AND nick_key = ?2"
    rows = db.execute(
        f"SELECT day, sum(lines) FROM (SELECT day, lines FROM talk_day {own}"
        f" UNION ALL SELECT day, lines FROM talk_today {own}) GROUP BY day",
        (channel_id, nick_key),
    )
    return dict(rows)


def spellings(db: Connection, channel_id: int, nick_keys: Collection[str]) -> dict[str, str]:
    """Return folded nicks as their owners last wrote them."""
    query = "SELECT source FROM seen WHERE nick_key = ? AND channel_id = ?"
    found = ((key, db.execute(query, (key, channel_id)).fetchone()) for key in nick_keys)
    return {key: row[0].partition("!")[0] if row else key for key, row in found}


def erase_some(db: Connection, condition: str, *values: object) -> int:
    """Erase some of the counts that meet a condition, and return how many."""
    for table in TABLES:
        chosen = f"SELECT {_KEY} FROM {table} WHERE {condition} LIMIT {ERASED_AT_ONCE}"
        if erased := db.execute(
            f"DELETE FROM {table} WHERE ({_KEY}) IN ({chosen})", values
        ).rowcount:
            return erased
    return 0
