"""Copies the Perl bot's tables from its dump into scratch tables.

The copy is needed because a dump lists some tables before those that they refer to. Older databases
lack some tables and columns. A time becomes Unix seconds by its column's type: a TIMESTAMP is
dumped in UTC, and a DATETIME in the server's own zone.
"""

import io
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime, tzinfo
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

from mediabot.importing import sql_dump
from mediabot.importing.run import Import, Left
from mediabot.runtime.errors import Unavailable
from mediabot.store import bulk
from mediabot.store.signatures import Signature

DIGITS_MAX = 18  # SQLite holds every such number, with room to add to it.
ROWS_AT_ONCE = 256
LOG, ARCHIVE = "CHANNEL_LOG", "CHANNEL_LOG_ARCHIVE"

# The columns that are read. Those marked `?` may be absent, and are then NULL.
COLUMNS = {
    "BADWORDS": "id_channel badword",
    "CHANNEL": "id_channel name creation_date? description? key? chanmode? auto_join notice?",
    "CHANNEL_BAN": "id_channel_ban id_channel mask ban_level reason created_by created_by_nick "
    "created_at expires_at active",
    LOG: "id_channel_log id_channel ts event_type nick userhost publictext",
    "CHANNEL_SET": "id_channel id_chanset_list",
    "CHANSET_LIST": "id_chanset_list chanset",
    "FACTOID": "id_factoid id_channel keyword value created_by created_by_nick created_at hits?",
    "HAILO_CHANNEL": "id_channel ratio",
    "HAILO_EXCLUSION_NICK": "nick",
    "IGNORES": "id_channel hostmask",
    "KARMA": "id_channel nick score",
    "PUBLIC_COMMANDS": "command id_user id_public_commands_category creation_date action hits? "
    "active?",
    "PUBLIC_COMMANDS_CATEGORY": "id_public_commands_category description",
    "QUOTES": "id_quotes id_channel id_user ts quotetext hits?",
    "REMINDERS": "id_reminder id_channel from_nick to_nick message created_at delivered",
    "RESPONDERS": "id_responders id_channel chance responder answer hits?",
    "TIMERS": "name duration command",
    "TRIVIA_SCORES": "id_channel nick score last_correct",
    "USER": "id_user nickname password id_user_level creation_date? username? tz? birthday? "
    "info1? info2?",
    "USER_CHANNEL": "id_user id_channel level automode? greet?",
    "USER_LEVEL": "id_user_level level",
    "USER_SEEN": "nick channel userhost event_type last_msg new_nick seen_at",
}
_NULLABLE = {"id_channel", "id_user", "password", "publictext", "quotetext", "userhost"}
_NULLABLE |= {"reason", "created_by", "created_by_nick", "last_msg", "new_nick"}
_NULLABLE |= {"responder", "answer", "CHANNEL.name"}
_ESSENTIAL = ("CHANNEL", "USER", "USER_LEVEL", "USER_CHANNEL")
_LAST_TABLE = "YOMOMMA"  # The last table in a dump, in every version of the Perl bot.
_SERVERS_OWN = {"mysql", "sys"}
_NUMBERS = {"tinyint", "smallint", "mediumint", "int", "bigint"}

Record = dict[str, Any]


def repaired(text: str) -> str:
    """Undo one layer of UTF-8 that was read as Latin-1, which is how most text was stored."""
    try:
        return text.encode("latin-1").decode("utf-8")
    except UnicodeError:
        return text


class Tables:
    def __init__(self, run: Import, zone: ZoneInfo) -> None:
        self.zone = zone
        # The number of rows in each table that is not imported.
        self.unread: Counter[str] = Counter()
        self.log_rows = 0  # A row that is in both the log and its archive counts twice.
        self.accounts: dict[int, Signature] = {}  # By their old ids, once they have come over.
        self.channels: dict[int, int] = {}
        self.channel_names: dict[int, str] = {}
        self._run = run
        self._created: set[str] = set()
        self._repairs: Counter[str] = Counter()
        for name in COLUMNS:
            columns = [f'"{column}"' for column in _columns(name)]
            if name == LOG:
                columns[0] += " INTEGER PRIMARY KEY"  # Interrupted archiving leaves duplicates.
            run.db.execute(f"CREATE TEMP TABLE perl_{name} ({', '.join(columns)})")

    def read(self, files: Sequence[io.BufferedReader]) -> None:
        for file in files:
            dump = sql_dump.Dump(file, partial(self._run.progress, f"reading {file.name}"))
            created = self._read(dump)
            if not created:
                raise dump.fault("the file ends with no table in it; is it a dump?")
            if not dump.has_header and not created & {_LAST_TABLE, ARCHIVE}:
                advice = "make the dump again, of the whole database and without --compact"
                raise dump.fault(f"it has no header, and ends before its last table: {advice}")
        if missing := [name for name in _ESSENTIAL if name not in self._created]:
            cause = f"this is no whole dump of the Perl Mediabot, as it has no table {missing[0]}"
            raise dump.fault(cause)
        if not list(self.rows("USER_LEVEL")):
            raise Unavailable("import", f"{files[0].name} has no rows: dump without --no-data")
        for name, count in self._repairs.items():
            self._run.report.tables[name].change("double encoding was undone", count=count)

    def rows(self, name: str, order: str = "rowid") -> Iterator[Record]:
        rows = self._run.db.execute(f"SELECT * FROM perl_{name} ORDER BY {order}")
        columns = _columns(name)
        return (dict(zip(columns, row, strict=True)) for row in rows)

    def channel(self, old_id: int | None) -> int:
        if old_id not in self.channels:
            raise Left("its channel is gone, or did not come over")
        return self.channels[old_id]

    def place(self, old_id: int) -> str:
        """Name a channel for the report. The id 0 means all channels."""
        return self.channel_names.get(old_id, f"channel {old_id}" if old_id else "all channels")

    def account_id(self, old_id: int | None) -> int | None:
        return self.accounts[old_id].account_id if old_id in self.accounts else None

    def _read(self, dump: sql_dump.Dump) -> set[str]:
        created = set()
        for table, rows in dump.read():
            name = table.name.upper()
            home = LOG if name == ARCHIVE else name
            if table.database in _SERVERS_OWN or home not in COLUMNS:
                count = sum(1 for _ in rows or ())
                self.unread[name] += 0 if table.database in _SERVERS_OWN else count
            elif rows is not None:
                self._copy(home, self._converted(dump, home, table, rows))
            elif name in self._created:
                raise dump.fault(f"this is a second table {name}: dump one bot's data at a time")
            else:
                _require_columns(dump, home, table)
                self._created.add(name)
            created.add(name)
        return created

    def _copy(self, name: str, rows: Iterable[list[Any]]) -> None:
        head, batch = f"INSERT OR IGNORE INTO perl_{name}", []
        for row in rows:
            batch.append(row)
            if len(batch) == ROWS_AT_ONCE:
                self._insert(name, head, batch)
                batch = []
        self._insert(name, head, batch)

    def _insert(self, name: str, head: str, batch: list[list[Any]]) -> None:
        bulk.insert(self._run.db, head, batch)
        self.log_rows += len(batch) if name == LOG else 0

    def _converted(
        self, dump: sql_dump.Dump, name: str, table: sql_dump.Table, rows: Iterable[sql_dump.Row]
    ) -> Iterator[list[Any]]:
        def number(text: str) -> int:
            if len(text) > DIGITS_MAX:
                raise dump.fault(f"this row of {name} has a number of over {DIGITS_MAX} digits")
            return int(text)

        _require_columns(dump, name, table)
        given = list(table.types)
        zones = {"datetime": self.zone, "timestamp": UTC if dump.timestamps_are_utc else self.zone}
        steps: list[tuple[int, Callable[[str], object] | None]] = []
        for column in _columns(name):
            type_ = table.types.get(column, "")
            if type_ in zones:
                steps.append((given.index(column), partial(_unix_time, zones[type_])))
            elif type_:
                steps.append((given.index(column), number if type_ in _NUMBERS else None))
            else:
                steps.append((0, lambda _: None))

        needed = [
            place
            for place, column in enumerate(given)
            if column in COLUMNS[name].split()
            and _NULLABLE.isdisjoint({column, f"{name}.{column}"})
            and table.types[column] not in zones
        ]

        def repair(text: str) -> str:
            if (mended := repaired(text)) != text:
                self._repairs[name] += 1
            return mended

        for row in rows:
            if None in row and (absent := [place for place in needed if row[place] is None]):
                raise dump.fault(f"this row of {name} has NULL for its {given[absent[0]]}")
            yield [
                None if (value := row[place]) is None
                else convert(value) if convert
                else value if value.isascii()
                else repair(value)
                for place, convert in steps
            ]  # fmt: skip


def _columns(name: str) -> list[str]:
    return COLUMNS[name].replace("?", "").split()


def _require_columns(dump: sql_dump.Dump, name: str, table: sql_dump.Table) -> None:
    for column in COLUMNS[name].split():
        if not column.endswith("?") and column not in table.types:
            raise dump.fault(f"this is not the Perl Mediabot's table {name}: it has no {column}")


def _unix_time(zone: tzinfo, text: str) -> int | None:
    """Convert a local time. In a repeated or skipped hour, use the offset before the change."""
    try:
        return int(datetime.fromisoformat(text).replace(tzinfo=zone).timestamp())
    except ValueError:  # Such as 0000-00-00, which a lax server admits.
        return None
