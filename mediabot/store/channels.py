"""Registered channels: their flags, their members' levels and welcomes, and who is ignored."""

from collections.abc import Callable, Iterable
from sqlite3 import Connection
from typing import Literal, NamedTuple


class Registration(NamedTuple):
    id: int
    network: str
    name: str
    created_at: int
    auto_join: bool
    description: str
    join_key: str
    modes: str  # Those that the bot keeps set or unset.
    flags: dict[str, bool]  # Only those that somebody has set.
    levels: dict[int, int]  # By account id, as are the next two.
    automodes: dict[int, str]  # A status letter.
    greetings: dict[int, str]


def registered(db: Connection) -> list[Registration]:
    rows = db.execute(
        "SELECT id, network, name, created_at, auto_join, description, join_key, modes FROM channel"
    )
    found = {
        row[0]: Registration._make((*row[:4], bool(row[4]), *row[5:], {}, {}, {}, {}))
        for row in rows
    }
    for channel_id, name, enabled in db.execute("SELECT channel_id, name, enabled FROM chanset"):
        found[channel_id].flags[name] = bool(enabled)
    for channel_id, account_id, level in db.execute("SELECT * FROM access"):
        found[channel_id].levels[account_id] = level
    for channel_id, account_id, automode, greeting in db.execute("SELECT * FROM welcome"):
        if automode:
            found[channel_id].automodes[account_id] = automode
        if greeting:
            found[channel_id].greetings[account_id] = greeting
    return list(found.values())


def register(
    db: Connection, network: str, names: Iterable[str], fold: Callable[[str], str], now: float
) -> list[int]:
    """Register the channels that are new, and return their ids."""
    rows = db.execute("SELECT name FROM channel WHERE network = ?", (network,))
    known = {fold(name) for (name,) in rows}
    added = []
    for name in names:
        if fold(name) not in known:
            known.add(fold(name))
            query = "INSERT INTO channel (network, name, created_at) VALUES (?, ?, ?) RETURNING id"
            added.append(db.execute(query, (network, name, int(now))).fetchone()[0])
    return added


def unregister(db: Connection, channel_id: int) -> None:
    db.execute("DELETE FROM channel WHERE id = ?", (channel_id,))


def purged(db: Connection) -> list[int]:
    """Return the ids of the channels that are gone, but whose purge is not finished."""
    return [number for (number,) in db.execute("SELECT channel_id FROM purged")]


def end_purges(db: Connection, channel_ids: Iterable[int]) -> None:
    db.executemany("DELETE FROM purged WHERE channel_id = ?", [(each,) for each in channel_ids])


def set_field(
    db: Connection,
    channel_id: int,
    field: Literal["auto_join", "description", "join_key", "modes"],
    value: str | bool,
) -> None:
    db.execute(f"UPDATE channel SET {field} = ? WHERE id = ?", (value, channel_id))


def set_flags(db: Connection, channel_id: int, flags: dict[str, bool]) -> None:
    rows = [(channel_id, name, enabled) for name, enabled in flags.items()]
    db.executemany("INSERT OR REPLACE INTO chanset VALUES (?, ?, ?)", rows)


def grant(db: Connection, channel_id: int, account_id: int, level: int) -> None:
    db.execute(
        "INSERT INTO access VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET level = excluded.level",
        (channel_id, account_id, level),
    )


def revoke(db: Connection, channel_id: int, account_id: int) -> None:
    query = "DELETE FROM access WHERE channel_id = ? AND account_id = ?"
    db.execute(query, (channel_id, account_id))


def set_welcome(
    db: Connection,
    channel_id: int,
    account_id: int,
    field: Literal["automode", "greeting"],
    value: str,
) -> bool:
    """Tell whether it was set: only an account with a level on the channel has a welcome."""
    query = (
        f"INSERT INTO welcome (channel_id, account_id, {field})"
        " SELECT channel_id, account_id, ?3 FROM access WHERE channel_id = ?1 AND account_id = ?2"
        f" ON CONFLICT DO UPDATE SET {field} = ?3"
    )
    return db.execute(query, (channel_id, account_id, value)).rowcount > 0


def erase_greetings(db: Connection, account_id: int) -> None:
    db.execute("UPDATE welcome SET greeting = '' WHERE account_id = ?", (account_id,))


def ignore(db: Connection, network: str, channel_id: int | None, mask: str) -> None:
    unignore(db, network, channel_id, mask)
    db.execute("INSERT INTO ignored VALUES (?, ?, ?)", (network, channel_id, mask))


def unignore(db: Connection, network: str, channel_id: int | None, mask: str) -> bool:
    query = "DELETE FROM ignored WHERE network = ? AND channel_id IS ? AND mask = ?"
    return db.execute(query, (network, channel_id, mask)).rowcount > 0
