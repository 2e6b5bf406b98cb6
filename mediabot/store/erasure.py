"""Erases one person from the log, `seen` and the counts.

Every step is short, so that other work gets its turn, and can be repeated after a crash.
"""

import re
from collections.abc import Callable, Mapping
from sqlite3 import Connection

from mediabot.store import activity
from mediabot.store.log import BOT_ITSELF
from mediabot.store.people import Condition

SCANNED_AT_ONCE = 10_000  # Log lines.

Nicks = Mapping[int, tuple[Callable[[str], str], set[str]]]  # By channel: its fold, folded nicks.

_NICK = r"[\w\[\]\\^{}|`-]+"


def nicks_used(db: Connection, theirs: Condition) -> list[tuple[int, str]]:
    """Return each channel and folded nick under which the person is known."""
    tables = ("seen", "talk_today", "talk_total")
    queries = (f"SELECT channel_id, nick_key FROM {table} WHERE {theirs[0]}" for table in tables)
    return db.execute(" UNION ".join(queries), theirs[1] * len(tables)).fetchall()


def id_range(db: Connection) -> range:
    """Return where each call of `lines_to_erase` starts."""
    first, last = db.execute(
        "SELECT (SELECT min(id) FROM log), (SELECT max(id) FROM log)"
    ).fetchone()
    return range(first or 0, (last or -1) + 1, SCANNED_AT_ONCE)


def lines_to_erase(db: Connection, start: int, theirs: Condition, nicks: Nicks) -> list[int]:
    """Return the person's lines, and the bot's that name them, since those may quote them."""
    rows = db.execute(
        f"SELECT id, channel_id, iif({theirs[0]}, NULL, text) FROM log WHERE id BETWEEN ? AND ?"
        f" AND ({theirs[0]} OR account_id = {BOT_ITSELF})",
        [*theirs[1], start, start + SCANNED_AT_ONCE - 1, *theirs[1]],
    ).fetchall()
    return [
        number
        for number, channel_id, text in rows
        if text is None or (channel_id in nicks and _names(text, *nicks[channel_id]))
    ]


def _names(text: str, fold: Callable[[str], str], nick_keys: set[str]) -> bool:
    return not nick_keys.isdisjoint(re.findall(_NICK, fold(text)))


def erase_some_records(db: Connection, theirs: Condition, channel_id: int, nick_key: str) -> int:
    """Erase some of what `seen` and the counts hold under one nick, and return how much."""
    own = f"channel_id = ? AND nick_key = ? AND {theirs[0]}"
    values = [channel_id, nick_key, *theirs[1]]
    erased = db.execute(f"DELETE FROM seen WHERE {own}", values).rowcount
    return erased + activity.erase_some(db, own, *values)


def blank_own_sightings(db: Connection) -> None:
    """The bot's last line in a channel may quote anybody."""
    db.execute(f"UPDATE seen SET text = '' WHERE account_id = {BOT_ITSELF}")
