"""Inserts many rows with few statements.

`executemany` would win the interpreter lock back from the loop once for every row.
"""

import itertools
from collections.abc import Sequence
from sqlite3 import Connection

_ROWS_PER_STATEMENT = (256, 32, 4, 1)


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
