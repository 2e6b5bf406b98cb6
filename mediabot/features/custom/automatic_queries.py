"""What a channel has the bot say unasked: responders, announcements and an entry message."""

from sqlite3 import Connection
from typing import NamedTuple

from mediabot.plugin import DAY_SECONDS, Refusal, search, shorten, span

RESPONDERS_MAX = 1000  # In one channel. More are refused, as are more announcements.
ANNOUNCEMENTS_MAX = 20
PHRASE_MAX_CHARS = 200
SHORTEST_SECONDS = 60
LONGEST_SECONDS = 31 * DAY_SECONDS


class Responder(NamedTuple):
    phrase: str
    template: str
    chance: int = 100  # In percent.
    hits: int = 0


class Announcement(NamedTuple):
    name: str
    template: str
    seconds: int
    started_at: int

    def next_after(self, moment: float) -> float:
        return moment + self.seconds - (moment - self.started_at) % self.seconds


class Automatic(NamedTuple):
    """All that one channel has. The mappings are by folded phrase or name."""

    responders: dict[str, Responder]
    announcements: dict[str, Announcement]
    entry_message: str


def channels(db: Connection) -> list[int]:
    """Return the channels that have anything."""
    rows = db.execute(
        "SELECT channel_id FROM responder UNION SELECT channel_id FROM announcement"
        " UNION SELECT channel_id FROM entry_message"
    )
    return [channel_id for (channel_id,) in rows]


def of_channel(db: Connection, channel_id: int) -> Automatic:
    here = "WHERE channel_id = ?"
    responders = f"SELECT key, phrase, template, chance, hits FROM responder {here}"
    announcements = f"SELECT key, name, template, seconds, started_at FROM announcement {here}"
    entry = db.execute(f"SELECT template FROM entry_message {here}", (channel_id,)).fetchone()
    return Automatic(
        {key: Responder(*row) for key, *row in db.execute(responders, (channel_id,))},
        {key: Announcement(*row) for key, *row in db.execute(announcements, (channel_id,))},
        entry[0] if entry else "",
    )


def _count(db: Connection, table: str, channel_id: int) -> int:
    query = f"SELECT count(*) FROM {table} WHERE channel_id = ?"
    return int(db.execute(query, (channel_id,)).fetchone()[0])


def add_responder(db: Connection, channel_id: int, responder: Responder) -> None:
    key = search.fold(responder.phrase)
    if not 0 < len(key) <= PHRASE_MAX_CHARS:
        raise Refusal("A trigger has 1 to {most} characters.", most=PHRASE_MAX_CHARS)
    if _count(db, "responder", channel_id) >= RESPONDERS_MAX:
        raise Refusal("This channel has its limit of {most} responders.", most=RESPONDERS_MAX)
    query = "INSERT OR IGNORE INTO responder VALUES (?, ?, ?, ?, ?, ?)"
    if not db.execute(query, (channel_id, key, *responder)).rowcount:
        raise Refusal("That trigger already has an answer. Delete it first, with delresponder.")


def remove_responder(db: Connection, channel_id: int, phrase: str) -> None:
    query = "DELETE FROM responder WHERE channel_id = ? AND key = ?"
    if not db.execute(query, (channel_id, search.fold(phrase))).rowcount:
        raise Refusal("No responder has that trigger here.")


def count_hit(db: Connection, channel_id: int, key: str) -> None:
    query = "UPDATE responder SET hits = hits + 1 WHERE channel_id = ? AND key = ?"
    db.execute(query, (channel_id, key))


def add_announcement(db: Connection, channel_id: int, announcement: Announcement) -> None:
    if not SHORTEST_SECONDS <= announcement.seconds <= LONGEST_SECONDS:
        least, most = span(SHORTEST_SECONDS), span(LONGEST_SECONDS)
        raise Refusal("The interval goes from {least} to {most}.", least=least, most=most)
    if _count(db, "announcement", channel_id) >= ANNOUNCEMENTS_MAX:
        raise Refusal("This channel has its limit of {most} timers.", most=ANNOUNCEMENTS_MAX)
    query, name = "INSERT OR IGNORE INTO announcement VALUES (?, ?, ?, ?, ?, ?)", announcement.name
    if not db.execute(query, (channel_id, search.fold(name), *announcement)).rowcount:
        raise Refusal("The timer {name} already exists. Delete it first, with remtimer.", name=name)


def remove_announcement(db: Connection, channel_id: int, name: str) -> None:
    query = "DELETE FROM announcement WHERE channel_id = ? AND key = ?"
    if not db.execute(query, (channel_id, search.fold(name))).rowcount:
        raise Refusal("There is no timer {name} here.", name=shorten(name, 70))


def set_entry_message(db: Connection, channel_id: int, template: str) -> None:
    """An empty template takes the message away."""
    db.execute("DELETE FROM entry_message WHERE channel_id = ?", (channel_id,))
    if template:
        db.execute("INSERT INTO entry_message VALUES (?, ?)", (channel_id, template))
