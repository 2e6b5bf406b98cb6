"""A plugin's tables in the bot's database.

They bear the plugin's name, so they cannot clash with a later release's. They never hinder the bot
when the plugin is gone. A migration that breaks these rules is rolled back like one that fails.
"""

import contextlib
import logging
import os
import sqlite3
from collections.abc import Iterator
from sqlite3 import Connection

from mediabot.core import events
from mediabot.core.bot import Bot
from mediabot.core.feature import Feature
from mediabot.core.personal import ChannelRows, Dormant, Erased, Purging, Table, Unsigned
from mediabot.runtime.errors import Unavailable
from mediabot.services.plugins.faults import PluginFault
from mediabot.services.plugins.store import RECORD
from mediabot.store import backups
from mediabot.store.migration import migrate_owner, versions
from mediabot.store.people import Person
from mediabot.store.schema import CORE_SCHEMA

log = logging.getLogger("mediabot.plugins")

_SOMEBODY = Person(1, frozenset([("network", "services")]), frozenset([("network", "nick")]))
_WRITES = {sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE}
_CORE_PRAGMAS = {"user_version", "application_id", "writable_schema"}


async def bring_up_to_date(bot: Bot, feature: Feature) -> None:
    """Migrate and check the plugin's tables. After a `PluginFault`, nothing has changed."""
    folder, name = os.path.split(bot.db.path)
    now, backup = bot.now(), ""
    try:
        if await bot.db.read(is_behind, feature):
            log.info("backing up %s before the tables of %s change", bot.db.path, feature.name)
            backup = await bot.db.scan(
                lambda _: backups.take(folder, backups.MIGRATION, now, names=[name])
            )
        try:
            await bot.db.write(migrate, feature)
        except (PluginFault, Unavailable):
            if backup:  # Nothing has changed, and each failed attempt would leave another backup.
                await bot.db.scan(lambda _: backups.remove(backup))
            raise
        bot.dormant = await bot.db.read(dormant)
    except Unavailable as error:
        raise PluginFault(str(error)) from None


def is_behind(db: Connection, feature: Feature) -> bool:
    """Tell whether migrations are due. Tables from a later version of the plugin are refused."""
    if not feature.migrations:
        return False
    owner = _owner(feature)
    with _as_plugin_faults():
        newest = max(CORE_SCHEMA._replace(owners={owner: feature.migrations}).migrations(owner))
    if (found := versions(db).get(owner, 0)) > newest:
        raise PluginFault(f"its tables have had migration {found}; this version knows {newest}")
    return found < newest


def migrate(db: Connection, feature: Feature) -> None:
    """Within one transaction, apply what is due and record how to erase from each table."""
    query = "SELECT name FROM plugin_table JOIN sqlite_schema USING (name) WHERE plugin = ?"
    own = {name for (name,) in db.execute(query, (feature.name,))}
    with _as_plugin_faults():
        if is_behind(db, feature):
            own |= _apply(db, feature)
        _check_tables(db, feature, own)
    db.execute("DELETE FROM plugin_table WHERE plugin = ?", (feature.name,))
    rows = [(table.name, feature.name, *_rules(table)) for table in feature.tables]
    db.executemany("INSERT OR REPLACE INTO plugin_table VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)


def dormant(db: Connection) -> dict[str, Dormant]:
    """Return what can be erased from each plugin's tables without its code."""
    found: dict[str, Dormant] = {}
    query = "SELECT own.* FROM plugin_table own JOIN sqlite_schema USING (name) ORDER BY own.rowid"
    for name, plugin, person, blank, channel, where, *_ in db.execute(query):
        tables, missed = found.setdefault(plugin, Dormant([], set()))
        rules: dict[str, Erased | Unsigned] = {"erase": Erased(), "unsign": Unsigned(blank=blank)}
        rows = ChannelRows(where) if channel == "erase" else None
        tables.append(Table(name, "", "", rules.get(person), rows, RECORD))
        if person == "code":
            missed.add(events.Forgetting)
        if channel == "code":
            missed.add(Purging)
    return found


def channel_rules(db: Connection) -> list[tuple[str, ChannelRows]]:
    """Return which rows of each plugin's tables are a channel's, for an export."""
    query = (
        "SELECT name, channel_where, secret, private FROM plugin_table"
        " JOIN sqlite_schema USING (name) WHERE channel != 'none' ORDER BY name"
    )
    return [
        (name, ChannelRows(where, secret=tuple(secret.split()), private=private))
        for name, where, secret, private in db.execute(query)
    ]


def _owner(feature: Feature) -> str:
    return f"plugin.{feature.name}"


def _is_named_after(feature: Feature, name: str) -> bool:
    return f"{name.lower()}_".startswith(f"{feature.name}_")


@contextlib.contextmanager
def _as_plugin_faults() -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError, UnicodeError, Unavailable) as error:
        cause = str(error)
        if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_AUTH:
            cause = "a migration changes only the plugin's own tables, with no BEGIN or COMMIT"
        raise PluginFault(": ".join([*getattr(error, "__notes__", ()), cause])) from None


def _apply(db: Connection, feature: Feature) -> set[str]:
    """Run the migrations, and return the names of the tables that they have made."""

    def authorize(action: int, name: str | None, value: str | None, *_: object) -> int:
        name = (name or "").lower()
        if action in _WRITES:
            is_books = name.startswith("sqlite_") or name == "migration"
            denied = not is_books and not _is_named_after(feature, name)
        elif action == sqlite3.SQLITE_PRAGMA:
            denied = name in _CORE_PRAGMAS and value is not None
        else:
            denied = action in {sqlite3.SQLITE_TRANSACTION, sqlite3.SQLITE_ATTACH}
        return sqlite3.SQLITE_DENY if denied else sqlite3.SQLITE_OK

    objects = "SELECT name, tbl_name, sql FROM sqlite_schema WHERE name NOT GLOB 'sqlite_*'"
    before, owner = set(db.execute(objects)), _owner(feature)
    db.set_authorizer(authorize)
    try:
        migrate_owner(db, CORE_SCHEMA._replace(owners={owner: feature.migrations}), owner)
    finally:
        db.set_authorizer(None)
    after = set(db.execute(objects))
    for name in sorted({name for row in before ^ after for name in row[:2]}):
        if not _is_named_after(feature, name):
            own = f"{feature.name} or {feature.name}_..."
            raise PluginFault(f"its migrations make or change {name}; its names must be {own}")
    return {row[0] for row in after} - {row[0] for row in before}


def _check_tables(db: Connection, feature: Feature, own: set[str]) -> None:
    own &= {name for (name,) in db.execute("SELECT name FROM pragma_table_list WHERE type='table'")}
    declared = {table.name for table in feature.tables}
    if undeclared := own - declared:
        raise PluginFault(f"declare the table {min(undeclared)} with feature.stores(Table(...))")
    if absent := declared - own:
        raise PluginFault(f"it declares the table {min(absent)}, which its migrations do not make")
    for table in feature.tables:
        query = 'SELECT "table", on_delete FROM pragma_foreign_key_list(?)'
        for parent, action in db.execute(query, (table.name,)).fetchall():
            if parent not in own and action not in {"CASCADE", "SET NULL"}:
                raise PluginFault(f"{table.name} refers to {parent}: add ON DELETE CASCADE")
        try:
            _try_erasures(db, table)
        except Exception as error:
            raise PluginFault(f"forgetme or purge would fail on {table.name}: {error}") from None


def _try_erasures(db: Connection, table: Table) -> None:
    """Compile the table's erasing statements now, since a bad one would break every `forgetme`."""
    rule, name = table.person, table.name
    if isinstance(rule, Erased | Unsigned):
        where, values = rule.whose(_SOMEBODY)
        verb = (
            f"UPDATE {name} SET {rule.blank}"
            if isinstance(rule, Unsigned)
            else f"DELETE FROM {name}"
        )
        db.execute(f"EXPLAIN {verb} WHERE {where}", values).fetchall()
    if table.channel:
        key, where = table.channel.key or "1", table.channel.where
        db.execute(f"EXPLAIN SELECT {key} FROM {name} WHERE {where}", (0,)).fetchall()


def _rules(table: Table) -> tuple[str, ...]:
    """Return a row of `plugin_table`, less its names."""
    rule, rows = table.person, table.channel
    person, blank, channel = "none", "", "none"
    if isinstance(rule, Erased):
        person = "erase" if rule == Erased() and not table.search_index else "code"
    elif isinstance(rule, Unsigned):
        person, blank = "unsign" if rule.whose is Person.rows else "code", rule.blank
    if rows:
        channel = "code" if rows.afterwards or table.search_index else "erase"
    rows = rows or ChannelRows("")
    return person, blank, channel, rows.where, " ".join(rows.secret), rows.private
