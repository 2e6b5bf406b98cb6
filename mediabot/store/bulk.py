"""Inserts many rows with few statements, and deletes many in short steps.

`executemany` would win the interpreter lock back from the loop once for every row.
"""

import itertools
from collections.abc import Sequence
from sqlite3 import Connection

_ROWS_PER_STATEMENT = (64, 8, 1)  # SQLite keeps each statement, at about 2 KiB a row.


def insert(db: Connection, head: str, rows: Sequence[Sequence[object]], tail: str = "") -> None:
    """Run `head VALUES (...), ... tail` over rows of equal length."""
    done = 0
    for size in _ROWS_PER_STATEMENT:
        if len(rows) - done >= size:
            row = f"({','.join('?' * len(rows[0]))})"
            query = f"{head} VALUES {','.join([row] * size)} {tail}"
            while len(rows) - done >= size:
                db.execute(query, tuple(itertools.chain.from_iterable(rows[done : done + size])))
                done += size


def delete_some(
    db: Connection, table: str, key: str, most: int, condition: str, *values: object
) -> int:
    """Delete the first so many rows that meet a condition, in a key's order, and count them."""
    rows = f"FROM {table} WHERE {condition}"
    last = db.execute(f"SELECT {key} {rows} ORDER BY {key} LIMIT 1 OFFSET {most - 1}", values)
    # As a range: with `IN`, SQLite 3.40 seeks on the first column of a key only.
    bound = last.fetchone() or ()
    within = f"AND ({key}) <= ({','.join('?' * len(bound))})" if bound else ""
    return db.execute(f"DELETE {rows} {within}", (*values, *bound)).rowcount
