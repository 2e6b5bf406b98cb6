"""What a channel's managers have chosen for it: a prefix, a time zone, and who may use what."""

from sqlite3 import Connection
from typing import Any

PREFIX, TIME_ZONE = "prefix", "time_zone"
# A rule is a channel level, or one of these.
OFF, ANYONE, LOGIN, USUAL = -1, -2, -3, -4
TOPIC_MARK = "topic:"


def options(db: Connection) -> dict[int, dict[str, str]]:
    return _by_channel(db, "channel_option")


def rules(db: Connection) -> dict[int, dict[str, int]]:
    return _by_channel(db, "command_rule")


def set_option(db: Connection, channel_id: int, name: str, value: str | None) -> None:
    _set(db, "channel_option", channel_id, name, value)


def set_rules(db: Connection, channel_id: int, levels: dict[str, int | None]) -> None:
    for name, level in levels.items():
        _set(db, "command_rule", channel_id, name, level)


def _set(db: Connection, table: str, channel_id: int, name: str, value: object) -> None:
    db.execute(f"DELETE FROM {table} WHERE channel_id = ? AND name = ?", (channel_id, name))
    if value is not None:
        db.execute(f"INSERT INTO {table} VALUES (?, ?, ?)", (channel_id, name, value))


def _by_channel(db: Connection, table: str) -> dict[int, dict[str, Any]]:
    found: dict[int, dict[str, Any]] = {}
    for channel_id, name, value in db.execute(f"SELECT * FROM {table}"):
        found.setdefault(channel_id, {})[name] = value
    return found
