"""Staff channels, alerts, and the records kept on people."""

from collections.abc import Iterable, Sequence
from sqlite3 import Connection
from typing import Literal, NamedTuple

from mediabot.plugin import DAY_SECONDS, Refusal, log_queries
from mediabot.services.alerts import Alert

# Limits for one channel. Past them the oldest row is dropped, except that a new note is refused.
# The bot's actions are counted apart from people's, so a wave cannot push out reports or warnings.
ALERTS_MAX = 500
RECORDS_MAX = 2000
ALERT_DAYS, SANCTION_DAYS, NOTE_DAYS = 30, 365, 730
LINES_READ = 500  # Of a nick's latest, for the hosts that it has had.
SIGHTINGS_MAX = 50
SHOWN_MAX = 100  # Records of one person.

_IS_REGISTERED = "WHERE EXISTS (SELECT 1 FROM channel WHERE id = ?1)"


class Identity(NamedTuple):
    """What is known of somebody. A record is theirs if its nick, address or account matches."""

    nick: str
    nick_key: str = ""
    address: str = ""
    services: str = ""


class Record(NamedTuple):
    channel_id: int
    at: int
    origin: Literal["note", "staff", "bot"]
    action: str
    nick: str
    nick_key: str
    address: str
    services: str
    author: str
    text: str
    id: int = 0


def staff_channels(db: Connection) -> dict[int, int]:
    return dict(db.execute("SELECT channel_id, staff_id FROM staff_channel"))


def set_staff_channel(db: Connection, channel_id: int, staff_id: int) -> None:
    db.execute("REPLACE INTO staff_channel VALUES (?, ?)", (channel_id, staff_id))


def end_staff_channel(db: Connection, channel_id: int) -> None:
    """Delete a channel's links, whether it is the staff channel or the watched one."""
    db.execute("DELETE FROM staff_channel WHERE ? IN (channel_id, staff_id)", (channel_id,))


def save(db: Connection, alerts: Sequence[Alert], records: Sequence[Record]) -> None:
    """Add these, but for any whose channel has been purged meanwhile."""
    db.executemany(f"INSERT INTO alert SELECT NULL, ?, ?, ?, ?, ?, ?, ? {_IS_REGISTERED}", alerts)
    for channel_id, is_report in {(each.channel_id, each.action == "report") for each in alerts}:
        _trim(db, "alert", "(action = 'report')", (channel_id, is_report, ALERTS_MAX))
    for record in records:
        _insert(db, record)
    for channel_id, origin in {(each.channel_id, each.origin) for each in records}:
        _trim(db, "person_record", "origin", (channel_id, origin, RECORDS_MAX))


def _trim(db: Connection, table: str, kind: str, values: tuple[int, object, int]) -> None:
    db.execute(
        f"DELETE FROM {table} WHERE id IN (SELECT id FROM {table} WHERE channel_id = ?"
        f" AND {kind} = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
        values,
    )


def _insert(db: Connection, record: Record) -> int:
    query = f"INSERT INTO person_record SELECT NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ? {_IS_REGISTERED}"
    return db.execute(query, record[:-1]).lastrowid or 0


def add_note(db: Connection, note: Record) -> int:
    query = "SELECT count(*) FROM person_record WHERE channel_id = ? AND origin = 'note'"
    if db.execute(query, (note.channel_id,)).fetchone()[0] >= RECORDS_MAX:
        raise Refusal(
            "That channel has its limit of {most} notes. Erase some first.", most=RECORDS_MAX
        )
    return _insert(db, note)


def delete_note(db: Connection, channel_id: int, number: int, only_by: str | None) -> None:
    query = "SELECT author FROM person_record WHERE id = ? AND channel_id = ? AND origin = 'note'"
    row = db.execute(query, (number, channel_id)).fetchone()
    if row is None:
        raise Refusal("There is no note {number} here.", number=number)
    if only_by not in (None, row[0]):
        raise Refusal("That note is by {author}. Erasing it needs level 400.", author=row[0])
    db.execute("DELETE FROM person_record WHERE id = ?", (number,))


def records_of(db: Connection, channel_id: int, who: Identity) -> list[Record]:
    """Return somebody's notes, then their sanctions, each newest first."""
    rows = db.execute(
        f"SELECT {', '.join(Record._fields)} FROM person_record WHERE channel_id = ? AND (nick_key"
        " = nullif(?, '') OR address = nullif(?, '') OR services = nullif(?, ''))"
        " ORDER BY origin = 'note' DESC, id DESC LIMIT ?",
        (channel_id, *who[1:], SHOWN_MAX),
    )
    return [Record(*row) for row in rows]


def sightings(db: Connection, channel_id: int, who: Identity, host: str) -> list[tuple[str, str]]:
    """Return each `nick!user@host` and services account that shares a nick, host or account.

    They come from `seen` and the log, so nothing more is kept, and `forgetme` erases them.
    """
    found = db.execute(
        "SELECT source, services FROM seen WHERE channel_id = ? AND (nick_key = ? OR services ="
        " nullif(?, '') OR lower(substr(source, instr(source, '@') + 1)) = nullif(lower(?), ''))"
        " ORDER BY at DESC LIMIT ?",
        (channel_id, who.nick_key, who.services, host, SIGHTINGS_MAX),
    ).fetchall()
    lines: Iterable[log_queries.Line] = ()
    if who.nick_key:
        lines = log_queries.search(db, channel_id, LINES_READ, nick_key=who.nick_key)
    return list(dict.fromkeys([*found, *((line.source, line.services) for line in lines)]))


def expire(db: Connection, now: float) -> None:
    db.execute("DELETE FROM alert WHERE at < ?", (now - ALERT_DAYS * DAY_SECONDS,))
    db.execute(
        "DELETE FROM person_record WHERE at < ? - iif(origin = 'note', ?, ?) * ?",
        (now, NOTE_DAYS, SANCTION_DAYS, DAY_SECONDS),
    )
