"""Which migrations a database has had, and how it gets the rest.

A migration is a file `NNN_name.sql`. The core's are counted by the file's format number. Every
other owner of tables, such as a feature, numbers its own from 1 and has a row in `migration`.
In the SQL, `{feature}` stands for the name of the feature or plugin.
"""

import os
from collections.abc import Iterator, Mapping
from sqlite3 import Connection, Error, complete_statement
from typing import NamedTuple

from mediabot.runtime.errors import Unavailable

CORE = ""  # The owner of the core tables.


class Schema(NamedTuple):
    application_id: int  # Marks the file as this kind of database.
    folder: str  # Of the core's migrations.
    owners: Mapping[str, str] = {}  # The folders of the others', by the owner's name.
    # A file that makes at once what all these migrations would. It is for new databases.
    shortcut: str = ""

    def migrations(self, owner: str = CORE) -> dict[int, str]:
        """Return an owner's files by number, in order. None is ever passed over in silence."""
        folder = self.folder if owner == CORE else self.owners[owner]
        found: dict[int, str] = {}
        for name in sorted(name for name in os.listdir(folder) if name.endswith(".sql")):
            path, digits = os.path.join(folder, name), name.partition("_")[0]
            if not digits.isdecimal() or not (number := int(digits)):
                raise Unavailable("migrations", f"{path} must be named like 001_name.sql")
            if number in found:
                raise Unavailable("migrations", f"{found[number]} and {path} have the same number")
            found[number] = path
        if not found:
            raise Unavailable("migrations", f"{folder} has no file named like 001_name.sql")
        return dict(sorted(found.items()))


def migrations_beside(file: str) -> str:
    """Given a module's `__file__`, return the `migrations` folder next to it."""
    return os.path.join(os.path.dirname(file), "migrations")


def versions(db: Connection) -> dict[str, int]:
    """Return the number of each owner's last migration."""
    found = {CORE: db.execute("PRAGMA user_version").fetchone()[0]}
    if db.execute("SELECT 1 FROM sqlite_schema WHERE name = 'migration'").fetchone():
        found.update(db.execute("SELECT owner, version FROM migration"))
    return found


def check_version(db: Connection, path: str, schema: Schema) -> int:
    """Return the file's format, if this program can read it. It is 0 for an empty file.

    The tables of an owner that the schema lacks, such as a plugin that is off, are left alone.
    """
    mark = db.execute("PRAGMA application_id").fetchone()[0]
    if mark != schema.application_id and db.execute("SELECT 1 FROM sqlite_schema").fetchone():
        raise Unavailable("foreign", f"{path} is another program's database")
    found = versions(db)
    for owner in (CORE, *schema.owners):
        if found.get(owner, 0) > (newest := max(schema.migrations(owner))):
            what = f"format {found[owner]}" + (f" for {owner}" if owner else "")
            raise Unavailable(
                "too_new",
                f"{path} has {what}, from a newer Mediabot; this one reads up to {newest}",
            )
    if 0 < found[CORE] < min(schema.migrations()):
        raise Unavailable("foreign", f"{path} has format {found[CORE]}, which no release wrote")
    return found[CORE]


def is_current(db: Connection, schema: Schema) -> bool:
    found = versions(db)
    return all(
        found.get(owner, 0) >= max(schema.migrations(owner)) for owner in (CORE, *schema.owners)
    )


def migrate(db: Connection, schema: Schema) -> None:
    """Apply all that is missing in one transaction: the core's first, as others refer to it."""
    with db:
        db.execute("BEGIN IMMEDIATE")
        if schema.shortcut and not versions(db)[CORE]:
            _run(db, schema.shortcut, CORE)
        db.execute(f"PRAGMA user_version = {_catch_up(db, schema, CORE)}")
        db.execute(f"PRAGMA application_id = {schema.application_id}")
        found = versions(db)
        for owner in schema.owners:
            if found.get(owner, 0) < max(schema.migrations(owner)):
                migrate_owner(db, schema, owner)


def migrate_owner(db: Connection, schema: Schema, owner: str) -> None:
    """Apply what one owner lacks, within the caller's transaction."""
    version = _catch_up(db, schema, owner)
    db.execute("INSERT OR REPLACE INTO migration VALUES (?, ?)", (owner, version))


def _catch_up(db: Connection, schema: Schema, owner: str) -> int:
    version = versions(db).get(owner, 0)
    for number, path in schema.migrations(owner).items():
        if number > version:
            _run(db, path, owner.rpartition(".")[2])
            version = number
    return version


def _run(db: Connection, path: str, feature_name: str) -> None:
    """Run one file. An error gets a note of the line where its statement ends."""
    line = 1
    for statement in _statements(path):
        line += statement.count("\n")
        try:
            db.execute(statement.replace("{feature}", feature_name))
        except Error as error:
            error.add_note(f"{os.path.basename(path)}:{line}")
            raise


def _statements(path: str) -> Iterator[str]:
    """Split a file, since `executescript` would first commit the open transaction."""
    with open(path, encoding="utf-8-sig") as file:
        pieces = file.read().split(";")
    statement = ""
    for piece in pieces:
        statement += f"{piece};"
        if complete_statement(statement):
            yield statement
            statement = ""
    yield statement
