"""Looks into databases, and harms them."""

import contextlib
import sqlite3


def damage(path):
    """Overwrite the second half of a database that nobody has open."""
    content = path.read_bytes()
    path.write_bytes(content[: len(content) // 2].ljust(len(content), b"\xff"))


def query(path, sql):
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as db:
        return db.execute(sql).fetchall()


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
