"""Hailo's brains, and what users have set for it.

A brain is whole lines and an index of their words, so erasing a line leaves nothing of it.
A `Brain` is made for one channel, and has no query that reaches another's rows.
"""

import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from random import Random
from sqlite3 import Connection
from typing import NamedTuple

from mediabot.plugin import Person
from mediabot.services.core_storage import bulk

ERASED_AT_ONCE = 100  # Lines in one transaction, so that other writes get their turn.
WIPED_WORDS_AT_ONCE = 5000  # When a whole brain goes.
WIPED_LINES_AT_ONCE = 1000
SCANNED_AT_ONCE = 5000
SAMPLE_LINES = 6  # A random seek favours the line after a gap; choosing among a few evens it out.
COMMON_WORD_LINES = 200  # Counting stops here.
FOLLOWERS = 1 << 15

_PUNCTUATION = ".,;:!?…\"'()[]«»“”*"
# Without the casts, SQLite 3.40 scans the whole brain to delete one line's words.
_ENTRIES = (
    "CAST(value ->> 0 AS TEXT), CAST(value ->> 1 AS INTEGER), CAST(value ->> 2 AS INTEGER)"
    " FROM json_each(?2)"
)

Place = tuple[int, int]  # A channel's id, and a line's number there.


class Lesson(NamedTuple):
    nick_key: str
    services: str
    account_id: int
    text: str


class Preferences(NamedTuple):
    percents: dict[int, int]  # Of chatter, by channel id.
    ignored: set[tuple[str, str]]  # Network, and folded nick.


def fold_words(text: str) -> list[str]:
    """Return one comparable word for each of `text.split()`."""
    return [word.strip(_PUNCTUATION) or word for word in text.lower().split()]


def _fingerprint(words: Sequence[str]) -> int:
    return zlib.crc32(" ".join(words).encode())


def _follower(word: str) -> int:
    return zlib.crc32(word.encode()) % FOLLOWERS


def _entries(lines: Iterable[tuple[int, str]]) -> str:
    # Insert the words as one JSON value. `executemany` would retake the GIL for every row.
    entries = []
    for number, text in lines:
        words = fold_words(text)
        pairs = zip(words, [*words[1:], ""], strict=True)
        entries += [(word, _follower(after), number) for word, after in pairs]
    return json.dumps(entries, ensure_ascii=False)


class Brain:
    """One channel's brain, for the length of one transaction."""

    def __init__(self, db: Connection, channel_id: int) -> None:
        self._db = db
        self._id = channel_id
        self._oldest, self._newest = db.execute(
            "SELECT coalesce((SELECT min(number) FROM hailo_line WHERE channel_id = ?1), 0),"
            " coalesce((SELECT max(number) FROM hailo_line WHERE channel_id = ?1), 0)",
            (channel_id,),
        ).fetchone()

    def knows(self, words: Sequence[str]) -> bool:
        """Tell whether these folded words are a line that it has learned."""
        query = "SELECT 1 FROM hailo_line WHERE channel_id = ? AND fingerprint = ?"
        return self._db.execute(query, (self._id, _fingerprint(words))).fetchone() is not None

    def frequency(self, word: str) -> int:
        query = "SELECT count(*) FROM (SELECT 1 FROM hailo_word WHERE channel_id = ? AND word = ?"
        found = self._db.execute(f"{query} LIMIT {COMMON_WORD_LINES})", (self._id, word))
        return int(found.fetchone()[0])

    def any_line(self, random: Random) -> str:
        return self._line_from(random.randint(self._oldest, self._newest))

    def line_with(self, words: Sequence[str], random: Random) -> str:
        """Return a random line that probably holds this word or pair, or ""."""
        if len(words) == 1:
            least, most = 0, FOLLOWERS
        else:
            least = most = _follower(words[1])
        seek = random.randint(least, most), random.randint(self._oldest, self._newest)
        numbers: set[int] = set()
        for start in (seek, (least, 0)):  # The second wraps around.
            if len(numbers) < SAMPLE_LINES:
                rows = self._db.execute(
                    "SELECT number FROM hailo_word WHERE channel_id = ? AND word = ?"
                    " AND (follower, number) >= (?, ?) AND follower <= ? LIMIT ?",
                    (self._id, words[0], *start, most, SAMPLE_LINES - len(numbers)),
                )
                numbers.update(number for (number,) in rows)
        return self._line_from(random.choice(sorted(numbers))) if numbers else ""

    def learn(self, lessons: Sequence[Lesson], most_lines: int, now: float) -> None:
        added = []
        for lesson in lessons:
            row = (self._id, self._newest + 1, _fingerprint(fold_words(lesson.text)), *lesson)
            query = "INSERT OR IGNORE INTO hailo_line VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
            if self._db.execute(query, (*row, int(now))).rowcount:
                self._newest += 1
                added.append((self._newest, lesson.text))
        self._db.execute(
            f"INSERT OR IGNORE INTO hailo_word SELECT ?1, {_ENTRIES}", (self._id, _entries(added))
        )
        # Delete more lines than were added, so that a brain shrinks to a lowered limit.
        excess = self._db.execute(
            "SELECT number FROM hailo_line WHERE channel_id = ? AND number <= ? LIMIT ?",
            (self._id, self._newest - most_lines, len(added) + ERASED_AT_ONCE),
        )
        self.unlearn([number for (number,) in excess])

    def unlearn(self, numbers: Sequence[int]) -> None:
        if not numbers:
            return
        lines = self._db.execute(
            "DELETE FROM hailo_line WHERE channel_id = ?"
            " AND number IN (SELECT value FROM json_each(?)) RETURNING number, text",
            (self._id, json.dumps(numbers)),
        ).fetchall()
        self._db.execute(
            "DELETE FROM hailo_word WHERE channel_id = ?1"
            f" AND (word, follower, number) IN (SELECT {_ENTRIES})",
            (self._id, _entries(lines)),
        )

    def _line_from(self, number: int) -> str:
        row = self._db.execute(
            "SELECT text FROM hailo_line WHERE channel_id = ? AND number >= ?"
            " ORDER BY number LIMIT 1",
            (self._id, number),
        ).fetchone()
        return str(row[0]) if row else ""


def learn(
    db: Connection, lessons: Mapping[int, Sequence[Lesson]], most_lines: int, now: float
) -> None:
    for channel_id, taught in lessons.items():
        if db.execute("SELECT 1 FROM channel WHERE id = ?", (channel_id,)).fetchone():
            Brain(db, channel_id).learn(taught, most_lines, now)


def expire_some(db: Connection, cutoff: float, latest: float) -> int:
    """Erase some of the lines learned before `cutoff`, and return how many.

    A line dated after `latest` was learned under a wrong clock, and its age counts from `latest`.
    """
    db.execute("UPDATE hailo_line SET at = ?1 WHERE at > ?1", (int(latest),))
    query = "SELECT channel_id, number FROM hailo_line WHERE at < ? LIMIT ?"
    expired = db.execute(query, (cutoff, ERASED_AT_ONCE)).fetchall()
    _unlearn(db, expired)
    return len(expired)


def _unlearn(db: Connection, places: Sequence[Place]) -> None:
    for channel_id in {place[0] for place in places}:
        Brain(db, channel_id).unlearn([place[1] for place in places if place[0] == channel_id])


def count_undated(db: Connection, channel_id: int) -> int:
    query = "SELECT count(*) FROM hailo_line WHERE channel_id = ? AND at IS NULL"
    return int(db.execute(query, (channel_id,)).fetchone()[0])


def size(db: Connection, channel_id: int) -> tuple[int, int]:
    """Return how many lines and how many different words a brain holds."""
    lines, words = db.execute(
        "SELECT (SELECT count(*) FROM hailo_line WHERE channel_id = ?1),"
        " (SELECT count(DISTINCT word) FROM hailo_word WHERE channel_id = ?1)",
        (channel_id,),
    ).fetchone()
    return lines, words


def extent(db: Connection, channel_id: int) -> tuple[int, int]:
    """Return how many lines a brain holds, and the number of its newest."""
    query = "SELECT count(*), coalesce(max(number), 0) FROM hailo_line WHERE channel_id = ?"
    lines, newest = db.execute(query, (channel_id,)).fetchone()
    return lines, newest


def erase_some(db: Connection, channel_id: int, newest: int) -> int:
    """Erase some rows of the lines up to this number, and return how many.

    Words go first, since a word whose line was gone could never be unlearned.
    """
    old = ("channel_id = ? AND number <= ?", channel_id, newest)
    words = bulk.delete_some(db, "hailo_word", "word, follower, number", WIPED_WORDS_AT_ONCE, *old)
    return words or bulk.delete_some(db, "hailo_line", "number", WIPED_LINES_AT_ONCE, *old)


def unlearn_some_of(db: Connection, person: Person, after: Place) -> Place | None:
    """Erase some of a person's lines. Return where to go on from, or None at the end."""
    networks = dict(db.execute("SELECT id, network FROM channel"))
    rows = db.execute(
        "SELECT channel_id, number, nick_key, services, account_id FROM hailo_line"
        " WHERE (channel_id, number) > (?, ?) ORDER BY channel_id, number LIMIT ?",
        (*after, SCANNED_AT_ONCE),
    ).fetchall()
    theirs = [row for row in rows if person.owns(networks[row[0]], *row[2:])][:ERASED_AT_ONCE]
    _unlearn(db, [row[:2] for row in theirs])
    scanned = theirs if len(theirs) == ERASED_AT_ONCE else rows
    return scanned[-1][:2] if scanned else None


def preferences(db: Connection) -> Preferences:
    percents = dict(db.execute("SELECT * FROM hailo_chatter"))
    return Preferences(percents, set(db.execute("SELECT * FROM hailo_ignored")))


def set_chatter(db: Connection, channel_id: int, percent: int) -> None:
    query = "INSERT OR REPLACE INTO hailo_chatter SELECT id, ? FROM channel WHERE id = ?"
    db.execute(query, (percent, channel_id))


def ignore(db: Connection, network: str, nick_key: str) -> None:
    db.execute("INSERT OR IGNORE INTO hailo_ignored VALUES (?, ?)", (network, nick_key))


def unignore(db: Connection, network: str, nick_key: str) -> None:
    query = "DELETE FROM hailo_ignored WHERE network = ? AND nick_key = ?"
    db.execute(query, (network, nick_key))
