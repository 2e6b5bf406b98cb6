"""The tables of one folder's index. A document is stored as parts of a few paragraphs."""

from collections.abc import Iterator, Sequence
from sqlite3 import Connection
from typing import NamedTuple

from mediabot.services.documents.folder import File
from mediabot.services.markup.runner import Document

FORMAT = 1  # It is part of the file's name, so that another format gets a new index.
PART_MIN_CHARS = 500
CANDIDATES_MAX = 4000  # The most parts that one search scores. Scoring is most of its cost.
TITLE_WEIGHT = 1.0
HEADING_WEIGHT = 2.0

TABLES = """
CREATE TABLE IF NOT EXISTS file (
    name TEXT PRIMARY KEY, size INTEGER NOT NULL, changed_ns INTEGER NOT NULL, fault TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS part (
    id INTEGER PRIMARY KEY, file TEXT NOT NULL, anchor TEXT NOT NULL,
    title TEXT NOT NULL, heading TEXT NOT NULL, text TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS part_by_file ON part (file);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(
    title, heading, text, content=part, content_rowid=id,
    tokenize='porter unicode61 remove_diacritics 2'
);
"""


class Part(NamedTuple):
    id: int  # Increases through a document.
    file: str
    anchor: str
    title: str
    heading: str
    text: str
    score: float


def files(db: Connection) -> set[File]:
    return {File(*row) for row in db.execute("SELECT name, size, changed_ns FROM file")}


def faults(db: Connection) -> dict[str, str]:
    return dict(db.execute("SELECT name, fault FROM file WHERE fault != '' ORDER BY name"))


def remove(db: Connection, names: Sequence[str]) -> None:
    for name in names:
        db.execute(
            "INSERT INTO words (words, rowid, title, heading, text)"
            " SELECT 'delete', id, title, heading, text FROM part WHERE file = ?",
            (name,),
        )
        db.execute("DELETE FROM part WHERE file = ?", (name,))
        db.execute("DELETE FROM file WHERE name = ?", (name,))


def put(db: Connection, documents: Sequence[tuple[File, Document]]) -> None:
    remove(db, [file.name for file, _ in documents])
    [last] = db.execute("SELECT coalesce(max(id), 0) FROM part").fetchone()
    for file, document in documents:
        db.execute("INSERT INTO file VALUES (?, ?, ?, ?)", (*file, document.fault))
        title = document.title or file.name.rpartition("/")[2].rpartition(".")[0].replace("_", " ")
        rows = [
            (file.name, section.anchor, title, section.heading, text)
            for section in document.sections
            for text in _parts(section.text)
        ]
        db.executemany("INSERT INTO part VALUES (NULL, ?, ?, ?, ?, ?)", rows)
    db.execute(
        "INSERT INTO words (rowid, title, heading, text)"
        " SELECT id, title, heading, text FROM part WHERE id > ?",
        (last,),
    )


def _parts(text: str) -> Iterator[str]:
    start = 0
    while (end := text.find("\n", start + PART_MIN_CHARS)) > 0:
        yield text[start:end]
        start = end + 1
    yield text[start:]


def search(db: Connection, words: Sequence[str], most: int) -> list[Part]:
    """Return the parts that match best, by BM25, among those that hold the rarer words."""
    phrases = ['"{}"'.format(word.replace('"', " ")) for word in words]
    counts = {phrase: count for phrase in phrases if (count := _count(db, phrase))}
    if not counts:
        return []
    rare, candidates = [], 0
    for phrase in sorted(counts, key=counts.__getitem__):
        if (candidates := candidates + counts[phrase]) <= CANDIDATES_MAX:
            rare.append(phrase)
    match = " OR ".join(counts)
    if len(rare) < len(counts):
        match = f"({' OR '.join(rare)}) AND ({match})" if rare else _enough_of(db, [*counts])
    rows = db.execute(
        "SELECT part.*, -score FROM (SELECT * FROM ("
        " SELECT rowid AS id, bm25(words, ?, ?) AS score FROM words WHERE words MATCH ? LIMIT ?"
        ") ORDER BY score LIMIT ?) JOIN part USING (id) ORDER BY score",
        (TITLE_WEIGHT, HEADING_WEIGHT, match, CANDIDATES_MAX, most),
    )
    return [Part(*row) for row in rows]


def _enough_of(db: Connection, common: list[str]) -> str:
    """Join common words with AND, dropping the last word until some part holds them all."""
    while not _count(db, " AND ".join(common)):
        common.pop()
    return " AND ".join(common)


def _count(db: Connection, match: str) -> int:
    query = "SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT ?)"
    return int(db.execute(query, (match, CANDIDATES_MAX + 1)).fetchone()[0])
