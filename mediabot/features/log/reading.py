"""The log as the console reads it: the lines around a place, and a search in bounded steps.

A search looks for each word anywhere in a line, or as the speaker's nick. That is slow, so only the
newest lines are all read. Older lines are found through the index, which matches only the
beginnings of words.
"""

import heapq
import itertools
from collections.abc import Sequence
from functools import cache
from sqlite3 import Connection
from typing import NamedTuple

from mediabot.plugin import LineKind, LogLine, fold_accents, log_queries
from mediabot.plugin import search as literal

END = 1 << 62  # After every id.
READ_MAX = 15_000  # Lines in one step. The search then says how far it came.
THOROUGH_READ_MAX = 75_000
PREFIX_MIN_CHARS = 4  # A shorter prefix matches too many words, so it must be a whole word.
BEGINNINGS_MAX = 2  # Words looked up in the index, which is slow. The others filter the results.

_COLUMNS = ", ".join(LogLine._fields)
_UNSPACED = "\u0e00"  # From Thai on, most scripts put no space between words.
_ALPHABETS = (range(0x41, 0x530), range(0x1E00, 0x2000))  # Latin, Greek and Cyrillic.


class Word(NamedTuple):
    text: str
    nick_key: str  # The nick that it may stand for.


class Wanted(NamedTuple):
    channel_id: int
    words: Sequence[Word]
    nick_key: str
    ids: range


class Found(NamedTuple):
    lines: list[LogLine]  # Newest first.
    read_to: int  # Every line from this id on was read.
    searched_to: int  # From this id to `read_to`, only the lines that the index proposed were read.


def before(db: Connection, channel_id: int, line_id: int, count: int) -> list[LogLine]:
    """Return the last lines before an id, oldest first."""
    return log_queries.search(db, channel_id, count, before_id=line_id)[::-1]


def starting_at(db: Connection, channel_id: int, line_id: int, count: int) -> list[LogLine]:
    rows = db.execute(
        f"SELECT {_COLUMNS} FROM log_index CROSS JOIN log ON id = log_index.rowid"
        " WHERE log_index MATCH ? AND log_index.rowid >= ? AND channel_id = ?"
        " ORDER BY log_index.rowid LIMIT ?",
        (log_queries.index_terms(channel_id), line_id, channel_id, count),
    )
    return [LogLine(*row) for row in rows]


def search(db: Connection, wanted: Wanted, count: int, *, thorough: bool = False) -> Found:
    everything = log_queries.index_terms(wanted.channel_id, wanted.nick_key)
    most = THOROUGH_READ_MAX if thorough else READ_MAX
    lines, read_to = _step(db, wanted, everything, wanted.ids, count, most)
    searched_to, older = read_to, range(wanted.ids.start, read_to)
    longest_first = sorted(wanted.words, key=lambda word: -len(word.text))
    beginnings = list(filter(None, map(_index_terms, longest_first)))[:BEGINNINGS_MAX]
    if len(lines) < count and older and beginnings and not thorough:
        terms = " AND ".join([everything, *beginnings])
        more, searched_to = _step(db, wanted, terms, older, count - len(lines), READ_MAX)
        lines += more
    condition, values = _condition(wanted)
    rows = db.execute(
        f"SELECT {_COLUMNS} FROM log INDEXED BY log_kicks_and_topics WHERE id >= ? AND id < ? AND"
        f" (kind = {LineKind.KICKED} OR kind = {LineKind.TOPIC}) AND {condition}"
        " ORDER BY id DESC LIMIT ?",
        (searched_to, wanted.ids.stop, *values, count),
    )
    lines += (LogLine(*row) for row in rows)
    return Found(heapq.nlargest(count, lines, key=lambda line: line.id), read_to, searched_to)


def _step(
    db: Connection, wanted: Wanted, terms: str, ids: range, count: int, most: int
) -> tuple[list[LogLine], int]:
    """Read the newest `most` lines that the index proposes.

    Return the matches, and the id that the search has reached.
    """
    proposed, total, oldest = db.execute(
        "SELECT json_group_array(id), count(*), min(id) FROM (SELECT rowid AS id FROM log_index"
        " WHERE log_index MATCH ? AND rowid >= ? AND rowid < ? ORDER BY rowid DESC LIMIT ?)",
        (terms, ids.start, ids.stop, most),
    ).fetchone()
    condition, values = _condition(wanted)
    rows = db.execute(
        f"SELECT {_COLUMNS} FROM log WHERE id IN (SELECT value FROM json_each(?))"
        f" AND kind <= {LineKind.NOTICE} AND {condition} ORDER BY id DESC LIMIT ?",
        (proposed, *values, count),
    )
    lines = [LogLine(*row) for row in rows]
    if len(lines) == count:
        return lines, lines[-1].id
    return lines, oldest if total == most else ids.start


def _index_terms(word: Word) -> str:
    if not (part := max(log_queries.words_in(word.text), key=len, default="")):
        return ""
    is_beginning = len(part) >= PREFIX_MIN_CHARS or part[-1] >= _UNSPACED
    return f'("{part}"{"*" * is_beginning} OR "{log_queries.speaker_term(word.nick_key)}")'


def _condition(wanted: Wanted) -> tuple[str, list[object]]:
    """LIKE is quick, and ignores case in ASCII alone. GLOB does the same for the other lines."""
    holds = (
        " AND (text LIKE ? ESCAPE '\\' OR nick_key = ?"
        " OR length(text) < length(CAST(text AS BLOB)) AND text GLOB ?)"
    )
    values: list[object] = [wanted.channel_id, wanted.nick_key]
    for word in wanted.words:
        like, glob = literal.containing(fold_accents(word.text)), map(_any_spelling, word.text)
        values += [like, word.nick_key, f"*{''.join(glob)}*"]
    return "channel_id = ? AND ? IN ('', nick_key)" + holds * len(wanted.words), values


def _any_spelling(letter: str) -> str:
    """Return the GLOB for a letter in either case, with any accent."""
    if spellings := _spellings().get(fold_accents(letter)):
        return f"[{spellings}]"
    return f"[{letter}]" if letter in "*?[" else letter


@cache
def _spellings() -> dict[str, str]:
    found: dict[str, str] = {}
    for letter in filter(str.isalpha, map(chr, itertools.chain(*_ALPHABETS))):
        plain = fold_accents(letter)
        found[plain] = found.get(plain, "") + letter
    return found
