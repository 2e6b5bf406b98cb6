"""The channel log and `seen`: batched writes, search, and erasing.

Users' words reach FTS5 only as quoted single tokens, never as its syntax.
"""

import bisect
import re
from collections.abc import Iterator, Sequence
from operator import itemgetter
from sqlite3 import Connection
from typing import Final, NamedTuple

from mediabot.store import activity, bulk, hours
from mediabot.store.activity import Ranking
from mediabot.text import day_of

SEARCH_WORDS_MAX = 12
ERASED_AT_ONCE = 250  # Lines in one transaction, so that other writes get their turn.
BOT_ITSELF = -1  # The `account_id` of the lines that the bot said.
_CHANNEL_MARK, _SPEAKER_MARK = "\ue000", "\ue001"  # As in the view `log_document`.


class Kind:
    """What a line records. Plain integers: SQLite binds an enum far more slowly."""

    MESSAGE: Final = 0
    ACTION: Final = 1
    NOTICE: Final = 2  # Kinds up to this one are talk, and searchable.
    JOIN: Final = 3
    PART: Final = 4
    QUIT: Final = 5
    KICKED: Final = 6  # The text is the kicker's nick, then the reason.
    RENAMED_TO: Final = 7
    RENAMED_FROM: Final = 8  # In `seen` only.
    MODE: Final = 9
    TOPIC: Final = 10


Row = tuple[int, int, int, str, str, str, int, str]


class Line(NamedTuple):
    channel_id: int
    at: int
    kind: int
    nick_key: str
    source: str
    services: str
    account_id: int
    text: str
    id: int = 0  # In the log; 0 for a line from `seen`.

    @property
    def nick(self) -> str:
        return self.source.partition("!")[0]


_COLUMNS = ", ".join(Line._fields[:-1])
_REPLACE_SIGHTING = (
    "ON CONFLICT DO UPDATE SET at = excluded.at, kind = excluded.kind, source = excluded.source,"
    " services = excluded.services, account_id = excluded.account_id, text = excluded.text"
)
_TALK = f"kind <= {Kind.ACTION} AND account_id != {BOT_ITSELF}"
_NEWEST = "ORDER BY log_index.rowid DESC"
_LINES_SINCE = (
    "FROM log_index CROSS JOIN log ON id = log_index.rowid WHERE log_index MATCH :tokens"
    " AND log_index.rowid >= :first_id AND channel_id = :channel AND at >= :at"
)
_TALK_DURING = f"{_LINES_SINCE} AND log_index.rowid < :end AND {_TALK}"


def append(db: Connection, lines: Sequence[Row], seen: Sequence[Row]) -> None:
    last_id = _last_id(db)
    bulk.insert(db, f"INSERT INTO log ({_COLUMNS})", lines)
    db.execute(
        "INSERT INTO log_index (rowid, words) SELECT id, words FROM log_document WHERE id > ?",
        (last_id,),
    )
    # In the table's order, each of its pages is read once.
    bulk.insert(db, "INSERT INTO seen", sorted(seen, key=itemgetter(3)), _REPLACE_SIGHTING)
    if lines:
        activity.count_talk(db, f"id > {last_id} AND {_TALK}", day_of(lines[-1][1]))


def search(
    db: Connection,
    channel_id: int,
    limit: int,
    *,
    words: str = "",
    nick_key: str = "",
    first_id: int = 0,
    before_id: int = 1 << 62,
    by_people: bool = False,
) -> list[Line]:
    """Return a channel's lines, newest first: all, or the talk with these words or by this nick."""
    tokens = words_in(words)[:SEARCH_WORDS_MAX]
    if words.strip() and not tokens:
        return []
    if nick_key:
        tokens.append(speaker_term(nick_key))
    rows = db.execute(
        f"SELECT {_COLUMNS}, id FROM log_index JOIN log ON id = log_index.rowid"
        " WHERE log_index MATCH ?1 AND log_index.rowid < ?2 AND log_index.rowid >= ?7"
        # Anybody can type the index's marker characters, so each hit is checked against the
        # columns.
        " AND channel_id = ?3 AND ?4 IN ('', nick_key)"
        f" AND NOT (?5 AND account_id = {BOT_ITSELF}) {_NEWEST} LIMIT ?6",
        (_all_of(channel_id, tokens), before_id, channel_id, nick_key, by_people, limit, first_id),
    )
    return [Line(*row) for row in rows]


def words_in(text: str) -> list[str]:
    """Split text as the index does. The two ranges are letters to Python, and not to FTS5."""
    return re.findall(r"[^\W_\u19b0-\u19c9\u1cf2\u1cf3]+", re.sub("[\u0300-\u036f]", "", text))


def speaker_term(nick_key: str) -> str:
    return _SPEAKER_MARK + nick_key.encode().hex()


def arrival(
    db: Connection, channel_id: int, nick_key: str, address: str, services: str, joined_at: int
) -> tuple[int, int]:
    """Return when somebody came to a channel, and the id from which its log is theirs to read.

    That is their first talk under this nick and `user@host`, or this nick and services account,
    if it was before they last joined. A line said under a services account needs that account.
    """
    values = _since(db, channel_id, joined_at) | {"nick": nick_key, "services": services}
    earlier = db.execute(
        f"SELECT at, id {_LINES_SINCE} AND nick_key = :nick AND iif(services = '',"
        " substr(source, instr(source, '!') + 1) = :address, services = :services)"
        " ORDER BY log_index.rowid LIMIT 1",
        values
        | {"tokens": _all_of(channel_id, [speaker_term(nick_key)]), "address": address}
        | {"first_id": 0, "at": 0},
    ).fetchone()
    if earlier and earlier[0] < joined_at:
        return earlier[0], earlier[1]
    # Within the second of their join, only the order of the lines tells what they saw.
    next_second = first_id_since(db, joined_at + 1)
    join = db.execute(
        f"SELECT id {_LINES_SINCE} AND log_index.rowid < :end AND nick_key = :nick"
        f" AND kind = {Kind.JOIN} ORDER BY log_index.rowid LIMIT 1",
        values | {"end": next_second},
    ).fetchone()
    return joined_at, join[0] if join else next_second


def index_terms(channel_id: int, nick_key: str = "") -> str:
    """Return the FTS5 query for a channel's lines, or for one nick's talk there."""
    return _all_of(channel_id, [speaker_term(nick_key)] if nick_key else [])


def _all_of(channel_id: int, tokens: Sequence[str] = ()) -> str:
    return " ".join(f'"{token}"' for token in (f"{_CHANNEL_MARK}{channel_id}", *tokens))


def first_id_since(db: Connection, at: float) -> int:
    """Return where the lines from this time on begin. Ids follow time, so no scan is needed."""
    query = "SELECT at >= ? FROM log WHERE id >= ? ORDER BY id LIMIT 1"
    ids = range(1, _last_id(db) + 1)
    return 1 + bisect.bisect_left(
        ids, 1, key=lambda id_: db.execute(query, (at, id_)).fetchone()[0]
    )


def _last_id(db: Connection) -> int:
    return int(db.execute("SELECT coalesce(max(id), 0) FROM log").fetchone()[0])


def _since(db: Connection, channel_id: int, at: float, first_id: int = 0) -> dict[str, object]:
    """Return the values of `_LINES_SINCE`."""
    first_id = max(first_id, first_id_since(db, at))
    return {"tokens": _all_of(channel_id), "first_id": first_id, "channel": channel_id, "at": at}


def ranking_since(
    db: Connection,
    channel_id: int,
    at: float,
    shown: int,
    left_out: Sequence[str],
    first_id: int = 0,
) -> Ranking:
    query = f"SELECT nick_key, count(*) {_LINES_SINCE} AND {_TALK} GROUP BY nick_key"
    return activity.rank(db, query, _since(db, channel_id, at, first_id), shown, left_out)


def first_time(db: Connection, channel_id: int) -> int | None:
    """Return the time of a channel's oldest line."""
    query = f"SELECT at {_LINES_SINCE} ORDER BY log_index.rowid LIMIT 1"
    row = db.execute(query, _since(db, channel_id, 0)).fetchone()
    return int(row[0]) if row else None


def ranking_during(
    db: Connection, channel_id: int, seconds: range, shown: int, left_out: Sequence[str]
) -> Ranking:
    """Rank who spoke in a span of time. The leaders' nicks are as they write them, not folded."""
    query = f"SELECT nick_key, count(*) {_TALK_DURING} GROUP BY nick_key"
    ranking = activity.rank(db, query, _during(db, channel_id, seconds), shown, left_out)
    spelt = activity.spellings(db, channel_id, dict(ranking.leaders))
    return ranking._replace(leaders=[(spelt[key], lines) for key, lines in ranking.leaders])


def talk_during(db: Connection, channel_id: int, seconds: range) -> Iterator[Line]:
    """Yield what people said in a span of time, oldest first."""
    query = f"SELECT {_COLUMNS}, id {_TALK_DURING} ORDER BY log_index.rowid"
    return (Line(*row) for row in db.execute(query, _during(db, channel_id, seconds)))


def _during(db: Connection, channel_id: int, seconds: range) -> dict[str, object]:
    return _since(db, channel_id, seconds.start) | {"end": first_id_since(db, seconds.stop)}


def talk_since(
    db: Connection, channel_id: int, at: float, limit: int, first_id: int = 0
) -> list[Line]:
    """Return what people have said since a time, newest first."""
    query = f"SELECT {_COLUMNS}, id {_LINES_SINCE} AND {_TALK} {_NEWEST} LIMIT {limit:d}"
    return [Line(*row) for row in db.execute(query, _since(db, channel_id, at, first_id))]


def last_departure(db: Connection, channel_id: int, nick_key: str, at: float, until: float) -> int:
    """Return when a nick last left a channel between two times, or 0."""
    row = db.execute(
        f"SELECT at {_LINES_SINCE} AND at <= :until AND nick_key = :nick"
        f" AND kind BETWEEN {Kind.PART} AND {Kind.KICKED} {_NEWEST} LIMIT 1",
        {**_since(db, channel_id, at), "until": until, "nick": nick_key},
    ).fetchone()
    return int(row[0]) if row else 0


def sightings(db: Connection, network: str, nick_key: str) -> list[Line]:
    """Return what a nick last did in each of a network's channels, newest first."""
    rows = db.execute(
        "SELECT seen.* FROM seen JOIN channel ON id = channel_id"
        " WHERE nick_key = ? AND network = ? ORDER BY at DESC",
        (nick_key, network),
    )
    return [Line(*row) for row in rows]


def sighting_like(db: Connection, channel_id: int, mask: str, asker: str) -> Line | None:
    """Return the newest sighting in one channel of another nick that matches `*` and `?`."""
    row = db.execute(
        "SELECT * FROM seen WHERE channel_id = ? AND nick_key GLOB ? AND nick_key != ?"
        " ORDER BY at DESC LIMIT 1",
        (channel_id, mask.replace("[", "[[]"), asker),
    ).fetchone()
    return Line(*row) if row else None


def erase(db: Connection, ids: Sequence[int]) -> int:
    """Remove lines from the log and its index, and return how many were named."""
    chosen = (str(list(ids)),)
    db.execute(
        "INSERT INTO log_index (log_index, rowid, words) SELECT 'delete', id, words"
        " FROM log_document WHERE id IN (SELECT value FROM json_each(?))",
        chosen,
    )
    db.execute("DELETE FROM log WHERE id IN (SELECT value FROM json_each(?))", chosen)
    return len(ids)


def erase_some_of_channel(db: Connection, channel_id: int) -> int:
    erased = erase(db, [line.id for line in search(db, channel_id, ERASED_AT_ONCE)])
    erased = erased or activity.erase_some(db, "channel_id = ?", channel_id)
    erased = erased or hours.erase_some(db, "channel_id = ?", channel_id)
    if not erased:  # Last and once, since it reads the whole table.
        db.execute("DELETE FROM seen WHERE channel_id = ?", (channel_id,))
    return erased
