"""Registered channels: their flags, their members' levels and welcomes, and who is ignored."""

from collections.abc import Callable, Iterable, Mapping
from sqlite3 import Connection
from typing import Literal, NamedTuple

from mediabot.store.accounts import Account
from mediabot.store.people import Person

SERVICES_MARK = "$a:"

Holder = int | str  # Of a level: an account's id, or a services account's folded name.


class ServicesAccount(NamedTuple):
    """It can hold a level on a channel, as an `Account` can."""

    id: str  # Its folded name.

    @property
    def name(self) -> str:
        return SERVICES_MARK + self.id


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
    levels: dict[Holder, int]
    automodes: dict[Holder, str]  # A status letter.
    greetings: dict[Holder, str]


def holder_name(accounts: Mapping[int, Account], holder: Holder) -> str:
    return accounts[holder].name if isinstance(holder, int) else ServicesAccount(holder).name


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
    levels = db.execute("SELECT * FROM access UNION ALL SELECT * FROM services_access")
    for channel_id, holder, level in levels:
        found[channel_id].levels[holder] = level
    welcomes = db.execute("SELECT * FROM welcome UNION ALL SELECT * FROM services_welcome")
    for channel_id, holder, automode, greeting in welcomes:
        if automode:
            found[channel_id].automodes[holder] = automode
        if greeting:
            found[channel_id].greetings[holder] = greeting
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


def _tables_of(holder: Holder) -> tuple[str, str, str]:
    """Return the tables of a holder's level and welcome, and their column that names it."""
    if isinstance(holder, int):
        return "access", "welcome", "account_id"
    return "services_access", "services_welcome", "services"


def grant(db: Connection, channel_id: int, holder: Holder, level: int) -> None:
    access = _tables_of(holder)[0]
    db.execute(
        f"INSERT INTO {access} VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET level = excluded.level",
        (channel_id, holder, level),
    )


def revoke(db: Connection, channel_id: int, holder: Holder) -> None:
    access, _, column = _tables_of(holder)
    db.execute(f"DELETE FROM {access} WHERE channel_id = ? AND {column} = ?", (channel_id, holder))


def set_welcome(
    db: Connection,
    channel_id: int,
    holder: Holder,
    field: Literal["automode", "greeting"],
    value: str,
) -> bool:
    """Tell whether it was set: only the holder of a level on the channel has a welcome."""
    access, welcome, column = _tables_of(holder)
    query = (
        f"INSERT INTO {welcome} (channel_id, {column}, {field})"
        f" SELECT channel_id, {column}, ?3 FROM {access} WHERE channel_id = ?1 AND {column} = ?2"
        f" ON CONFLICT DO UPDATE SET {field} = ?3"
    )
    return db.execute(query, (channel_id, holder, value)).rowcount > 0


def erase_greetings(db: Connection, person: Person) -> None:
    db.execute("UPDATE welcome SET greeting = '' WHERE account_id = ?", (person.account_id,))
    where, values = person.rows(nick_key="NULL", account_id="NULL")
    db.execute(f"UPDATE services_welcome SET greeting = '' WHERE {where}", values)


def ignore(db: Connection, network: str, channel_id: int | None, mask: str) -> None:
    unignore(db, network, channel_id, mask)
    db.execute("INSERT INTO ignored VALUES (?, ?, ?)", (network, channel_id, mask))


def unignore(db: Connection, network: str, channel_id: int | None, mask: str) -> bool:
    query = "DELETE FROM ignored WHERE network = ? AND channel_id IS ? AND mask = ?"
    return db.execute(query, (network, channel_id, mask)).rowcount > 0
