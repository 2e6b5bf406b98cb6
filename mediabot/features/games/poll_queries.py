"""Each channel's one open poll. A person has one ballot, under whatever nick they cast it."""

from collections.abc import Sequence
from sqlite3 import Connection
from typing import NamedTuple

from mediabot.plugin import Refusal, Signature

BALLOTS_MAX = 10_000  # In one poll. More are refused.


class Option(NamedTuple):
    label: str
    weight: int = 1
    votes: int = 0


class Poll(NamedTuple):
    question: str
    closes_at: int
    options: Sequence[Option]


def start(db: Connection, channel_id: int, poll: Poll) -> None:
    if get(db, channel_id):
        raise Refusal("A poll is already open here.")
    db.execute("INSERT INTO poll VALUES (?, ?, ?)", (channel_id, poll.question, poll.closes_at))
    rows = [
        (channel_id, number, option.label, option.weight)
        for number, option in enumerate(poll.options, 1)
    ]
    db.executemany("INSERT INTO poll_option VALUES (?, ?, ?, ?)", rows)


def get(db: Connection, channel_id: int) -> Poll | None:
    query = "SELECT question, closes_at FROM poll WHERE channel_id = ?"
    row = db.execute(query, (channel_id,)).fetchone()
    if row is None:
        return None
    query = "SELECT number, count(*) FROM ballot WHERE channel_id = ? GROUP BY number"
    votes = dict(db.execute(query, (channel_id,)))
    query = "SELECT number, label, weight FROM poll_option WHERE channel_id = ? ORDER BY number"
    options = [
        Option(label, weight, votes.get(number, 0))
        for number, label, weight in db.execute(query, (channel_id,))
    ]
    return Poll(row[0], row[1], options)


def deadlines(db: Connection) -> list[tuple[int, int]]:
    """Return each channel that has a poll, and when it closes."""
    return db.execute("SELECT channel_id, closes_at FROM poll").fetchall()


def cast(db: Connection, channel_id: int, address: str, voter: Signature, number: int) -> None:
    db.execute(
        "DELETE FROM ballot WHERE channel_id = ? AND (address = ?"
        " OR (services != '' AND services = ?) OR (account_id != 0 AND account_id = ?))",
        (channel_id, address, voter.services, voter.account_id),
    )
    cast_so_far = db.execute("SELECT count(*) FROM ballot WHERE channel_id = ?", (channel_id,))
    if cast_so_far.fetchone()[0] >= BALLOTS_MAX:
        raise Refusal("That ballot box is full.")
    db.execute("INSERT INTO ballot VALUES (?,?,?,?,?,?,?)", (channel_id, address, number, *voter))


def close(db: Connection, channel_id: int) -> Poll | None:
    poll = get(db, channel_id)
    db.execute("DELETE FROM poll WHERE channel_id = ?", (channel_id,))
    return poll
