"""The one JSON document that a script with a manifest may store: its limits and its queries."""

import json
import os
from sqlite3 import Connection

from mediabot.plugin import Unavailable

DOCUMENT_MAX_CHARS = 16384
KEYS_MAX = 256  # In the whole document.
KEY_MAX_CHARS = 64
ITEMS_MAX = 256  # In one array.
DEPTH_MAX = 3  # The document is at depth 1, and each value is one deeper than its container.
DOCUMENTS_MAX = 256  # A further script's `store` fails.
FILE_MAX_BYTES = 4 * DOCUMENT_MAX_CHARS


def encode(data: object) -> str:
    """Return a document as it is stored, or raise a `ValueError` that names the limit."""
    if not isinstance(data, dict):
        raise ValueError("data must be an object")
    if (keys := _count_keys(data, 1)) > KEYS_MAX:
        raise ValueError(f"data has {keys} keys, and the limit is {KEYS_MAX}")
    try:
        text = json.dumps(
            data, ensure_ascii=False, allow_nan=False, separators=(",", ":"), sort_keys=True
        )
        text.encode()
    except ValueError:
        raise ValueError("data holds a number out of range, or half a surrogate pair") from None
    if len(text) > DOCUMENT_MAX_CHARS:
        raise ValueError(f"data has {len(text)} characters, and the limit is {DOCUMENT_MAX_CHARS}")
    return text


def _count_keys(value: object, depth: int) -> int:
    if depth > DEPTH_MAX:
        raise ValueError(f"data is nested more than {DEPTH_MAX} deep")
    if isinstance(value, list):
        if len(value) > ITEMS_MAX:
            raise ValueError(f"data has an array of over {ITEMS_MAX} items")
        return sum(_count_keys(item, depth + 1) for item in value)
    if isinstance(value, dict):
        if any(len(key) > KEY_MAX_CHARS for key in value):
            raise ValueError(f"data has a key of over {KEY_MAX_CHARS} characters")
        return sum(1 + _count_keys(item, depth + 1) for item in value.values())
    return 0


def perl_file(folder: str, name: str) -> str:
    return os.path.join(folder, f"{name}.json")


def read_perl_file(folder: str, name: str) -> str | None:
    """Return the document that the Perl bot kept, if any.

    A damaged one raises `Unavailable`: to start afresh would hide the data that it still holds.
    """
    path = perl_file(folder, name)
    try:
        if not os.path.isfile(path):
            os.lstat(path)  # It tells a folder that cannot be entered from a file that is absent.
            raise ValueError("it is not a regular file")
        with open(path, "rb") as file:
            content = file.read(FILE_MAX_BYTES + 1)
        if len(content) > FILE_MAX_BYTES:
            raise ValueError(f"it has over {FILE_MAX_BYTES} bytes")
        try:
            text = content.decode("utf-8-sig")
        except UnicodeDecodeError:  # That bot writes Latin-1 whenever every character fits.
            text = content.decode("latin-1")
        return encode(json.loads(text))
    except FileNotFoundError:
        return None
    except (OSError, ValueError, RecursionError) as fault:
        advice = f"mend it, or run: plugins cleardata {name}"
        raise Unavailable("bad_data", f"{path} cannot be adopted ({fault}); {advice}") from None


def _row(db: Connection, name: str) -> tuple[str | None] | None:
    query = "SELECT document FROM script_document WHERE name = ?"
    row: tuple[str | None] | None = db.execute(query, (name,)).fetchone()
    return row


def peek(db: Connection, name: str, perl_folder: str) -> str | None:
    """Return what the next run would get."""
    row = _row(db, name)
    return row[0] if row else read_perl_file(perl_folder, name)


def load(db: Connection, name: str, perl_folder: str) -> str | None:
    """Return a script's document. The first time, import the Perl bot's file, unchanged on disk."""
    document = peek(db, name, perl_folder)
    if document is not None and _row(db, name) is None:
        save(db, name, document)
    return document


def save(db: Connection, name: str, document: str | None) -> None:
    others = db.execute("SELECT count(*) FROM script_document WHERE name != ?", (name,))
    if others.fetchone()[0] >= DOCUMENTS_MAX:
        raise Unavailable("too_many", f"{DOCUMENTS_MAX} scripts have stored data already")
    db.execute("INSERT OR REPLACE INTO script_document VALUES (?, ?)", (name, document))


def clear(db: Connection, name: str, perl_folder: str) -> bool:
    """Tell whether there was anything to clear."""
    row, has_file = _row(db, name), os.path.lexists(perl_file(perl_folder, name))
    if has_file:
        save(db, name, None)
    else:
        db.execute("DELETE FROM script_document WHERE name = ?", (name,))
    return row[0] is not None if row else has_file
