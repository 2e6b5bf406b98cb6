"""Writes out one channel: every row that `purge` would erase, without the secret columns.

Rows are read from one snapshot and written one at a time.
"""

import contextlib
import json
import os
import re
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple, TextIO

from mediabot import __version__, built_in
from mediabot.core.personal import ChannelRows
from mediabot.runtime.errors import Unavailable
from mediabot.services.plugins import tables as plugin_tables
from mediabot.store.files import private_opener
from mediabot.store.log import Kind
from mediabot.text import strip_formatting

FORMAT = 1
DATA_NAME, LOG_NAME = "data.jsonl", "log.txt"
ROWS_PER_PROGRESS = 50_000

# As Limnoria words them, so that `import log` and other readers of logs know them.
_WORDINGS = {
    Kind.MESSAGE: "<{nick}> {text}",
    Kind.ACTION: "* {nick} {text}",
    Kind.NOTICE: "-{nick}- {text}",
    Kind.JOIN: "*** {who} has joined {channel}",
    Kind.PART: "*** {who} has left {channel} ({text})",
    Kind.QUIT: "*** {who} has quit IRC ({text})",
    Kind.KICKED: "*** {nick} was kicked by {kicker} ({text})",
    Kind.RENAMED_TO: "*** {nick} is now known as {text}",
    Kind.MODE: "*** {nick} sets mode: {text}",
    Kind.TOPIC: '*** {nick} changes topic to "{text}"',
}
# A terminal would obey these, and some readers take them for the end of a line.
_CONTROLS = re.compile("[\0-\x08\n-\x1f\x7f-\x9f\u2028\u2029]")
_encode = json.JSONEncoder(ensure_ascii=False, default=bytes.hex).encode

Progress = Callable[[str, float], None]


class Channel(NamedTuple):
    id: int
    network: str
    name: str


@contextlib.contextmanager
def new_folder(target: Path) -> Iterator[Path]:
    """Give a private folder, which gets its name only once all of it is written."""
    if os.path.lexists(target):
        raise Unavailable("usage", f"{target} exists, and is never overwritten: name a new folder")
    try:
        draft = tempfile.mkdtemp(prefix=f"{target.name}.unfinished-", dir=target.parent)
        try:
            yield Path(draft)
            os.rename(draft, target)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        who = " as the data's owner" if isinstance(error, PermissionError) else ""
        raise Unavailable(
            "cannot_write", f"cannot write {target}{who}: {error.strerror}"
        ) from error


def write(
    db: Connection, channel: Channel, folder: Path, now: int, progress: Progress
) -> list[str]:
    """Write both files, and return a line of summary for each table that has rows."""
    summary = []
    with _created(folder / DATA_NAME) as file:
        about = {"format": FORMAT, "version": __version__, "at": now}
        file.write(_line({"export": about | {"network": channel.network, "channel": channel.name}}))
        for table, rule in _declared(db):
            count = 0
            for count, row in enumerate(_rows(db, table, rule, channel.id), 1):
                file.write(_line({"table": table, "row": row}))
                if not count % ROWS_PER_PROGRESS:
                    progress(f"{table}, row {count:,}", 0)
            if count:
                secret = f", without {', '.join(rule.secret)}" if rule.secret else ""
                summary.append(f"{table}: {count:,}{secret}")
            if rule.private:
                query = f"SELECT count(*) FROM {table} WHERE ({rule.where}) AND ({rule.private})"
                if left := db.execute(query, (channel.id,)).fetchone()[0]:
                    summary.append(f"{table}: {left:,} left out as private")
    with _created(folder / LOG_NAME) as file:
        progress("the log as text", 0)
        file.writelines(_log_lines(db, channel))
    return summary


def _declared(db: Connection) -> Iterator[tuple[str, ChannelRows]]:
    for feature in built_in.features():
        yield from ((table.name, table.channel) for table in feature.tables if table.channel)
    yield from plugin_tables.channel_rules(db)


def _rows(
    db: Connection, table: str, rule: ChannelRows, channel_id: int
) -> Iterator[dict[str, object]]:
    columns = [name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,))]
    # A misspelt name would let the real secret column be exported.
    if unknown := set(rule.secret) - set(columns):
        raise Unavailable("export", f"{table} has no column {min(unknown)}, which it calls secret")
    columns = [name for name in columns if name not in rule.secret]
    chosen = [f'"{name}"' for name in columns]
    # The account table is not exported, so add the account's name.
    if "account_id" in columns and "account" not in columns:
        columns.append("account")
        chosen.append(f"(SELECT name FROM account WHERE account.id = {table}.account_id)")
    query = (
        f"SELECT {', '.join(chosen)} FROM {table}"
        f" WHERE ({rule.where}) AND NOT ({rule.private or 'false'})"
    )
    return (dict(zip(columns, row, strict=True)) for row in db.execute(query, (channel_id,)))


def _line(record: dict[str, object]) -> str:
    line = _encode(record)
    if not line.isprintable():
        line = _CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", line)
    return line + "\n"


def _log_lines(db: Connection, channel: Channel) -> Iterator[str]:
    query = "SELECT at, kind, source, text FROM log WHERE channel_id = ? ORDER BY id"
    for at, kind, source, text in db.execute(query, (channel.id,)):
        nick, _, address = source.partition("!")
        kicker, _, text = text.partition(" ") if kind == Kind.KICKED else ("", "", text)
        who = f"{nick} <{source}>" if address else nick
        said = _WORDINGS[kind].format(
            nick=nick, who=who, kicker=kicker, text=text, channel=channel.name
        )
        if not said.isprintable():
            said = _CONTROLS.sub("", strip_formatting(said))
        yield f"{time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime(at))}  {said}\n"


@contextlib.contextmanager
def _created(path: Path) -> Iterator[TextIO]:
    with open(path, "x", encoding="utf-8", opener=private_opener) as file:
        yield file
        file.flush()
        os.fsync(file.fileno())
