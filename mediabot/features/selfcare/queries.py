"""What the bot has noted about each channel."""

from sqlite3 import Connection
from typing import NamedTuple


class Notes(NamedTuple):
    seen_key: str = ""
    stays_out: bool = False  # It neither asks for a way in nor lifts a ban on itself.
    stays_deopped: bool = False


def load(db: Connection) -> dict[int, Notes]:
    rows = db.execute("SELECT channel_id, seen_key, stays_out, stays_deopped FROM selfcare")
    return {row[0]: Notes(row[1], bool(row[2]), bool(row[3])) for row in rows}


def save(db: Connection, channel_id: int, notes: Notes) -> None:
    db.execute("DELETE FROM selfcare WHERE channel_id = ?", (channel_id,))
    if any(notes):
        query = "INSERT INTO selfcare SELECT id, ?2, ?3, ?4 FROM channel WHERE id = ?1"
        db.execute(query, (channel_id, *notes))
