"""Drops erased words from a search index, which keeps them until it is merged whole.

Every step is short, and can be repeated after a crash. An index is an FTS5 table of one column.
"""

from sqlite3 import Connection

MERGED_AT_ONCE = 32  # Pages of the index.
REBUILT_ROWS_MAX = 5000
# A full merge deepens the index by two levels, and SQLite 3.40 cannot read one of over 2000.
_TOO_DEEP = b"\x88"  # How the varint of 1024 levels begins.


def note_merge_begun(db: Connection, table: str) -> None:
    db.execute("DELETE FROM stale_index WHERE name = ?", (table,))
    db.execute("INSERT INTO stale_index VALUES (?, 1, 0)", (table,))


def note_merge_ended(db: Connection, table: str) -> None:
    db.execute("DELETE FROM stale_index WHERE name = ? AND is_merging", (table,))


def begin_merge(db: Connection, index: str, column: str, documents: str) -> None:
    """A small index is filled again at once, from the query `documents`."""
    rows = db.execute(f"SELECT count(*) FROM ({documents} LIMIT {REBUILT_ROWS_MAX})").fetchone()[0]
    depth = db.execute(f"SELECT substr(block, 5, 1) FROM {index}_data WHERE id = 10").fetchone()[0]
    if rows < REBUILT_ROWS_MAX or depth >= _TOO_DEEP:
        db.execute(f"INSERT INTO {index} ({index}) VALUES ('delete-all')")
        db.execute(f"INSERT INTO {index} (rowid, {column}) {documents}")
        return
    db.execute(f"INSERT INTO {index} ({index}, rank) VALUES ('usermerge', 2)")
    # FTS5 keeps the erased words if all its segments are on one level. So the first pass merges
    # some segments to a higher level. The second writes a new segment on the lowest level, then
    # asks for a full merge with a negative page count.
    for pages in (MERGED_AT_ONCE, -MERGED_AT_ONCE):
        db.execute(f"INSERT INTO {index} (rowid, {column}) VALUES (0, 'xxx')")
        db.execute(f"INSERT INTO {index} ({index}, rowid, {column}) VALUES ('delete', 0, 'xxx')")
        db.execute("SAVEPOINT write_the_segment")
        merge_some(db, index, pages)


def merge_some(db: Connection, index: str, pages: int = MERGED_AT_ONCE) -> bool:
    """Tell whether there was anything left to merge."""
    before = db.total_changes
    db.execute(f"INSERT INTO {index} ({index}, rank) VALUES ('merge', ?)", (pages,))
    return db.total_changes - before > 1
