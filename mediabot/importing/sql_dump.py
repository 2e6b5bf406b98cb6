"""Reads the SQL that `mariadb-dump` and `mysqldump` write, in bounded memory, and runs none of it.

Line breaks carry no meaning. A value is text, or None for NULL. Numbers and times are checked
against their column's type, so that damage is refused at its line.
"""

import codecs
import functools
import gzip
import io
import os
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from mediabot.runtime.errors import Unavailable
from mediabot.text import plain, shorten

CHUNK_BYTES = 1 << 20
ITEM_MAX_CHARS = 1 << 20  # Of one row, or of a statement with no rows. A longer one is refused.
COLUMNS_MAX = 200

Row = Sequence[str | None]

_IN_UTF8 = "make the dump with --default-character-set=utf8mb4"
_STRING = r"[^'\\]*(?:(?:\\.|'')[^'\\]*)*"
_NAME = r"(?:`[^`]+`|\"[^\"]+\"|[\w$]+)"
_TABLE = rf"(?:{_NAME}\.)?(?P<table>{_NAME})"
_VALUES = {
    "number": r"'?(-?\d+)'?",
    "time": r"'(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)(?:\.\d+)?'",
    "other": rf"(?:_binary |b)?'?((?<='){_STRING}(?=')|(?<!')[-+.\d][-+.\w]*(?!'))'?",
}
_SKIPPED = re.compile(r"\s+|(?:--|#)[^\n]*\n|/\*(?!!|M!(?!999999)).*?\*/|;", re.S)
_DELIMITED = re.compile(r"DELIMITER (?!;\s)\S+\s.*?\nDELIMITER ;\s", re.S | re.I)
_INSERT = re.compile(
    rf"(?:INSERT|REPLACE)(?:\s+(?:DELAYED|IGNORE))*\s+INTO\s+{_TABLE}"
    r"\s*(?:\((?P<columns>[^)]*)\)\s*)?VALUES",
    re.I,
)
_STATEMENT = re.compile(
    r"(?:/\*M?!\d*\s*)?(?:/\*|SET|CREATE|DROP|USE|LOCK|UNLOCK|ALTER|START|BEGIN|COMMIT|FLUSH|CHANGE"
    r"|STOP|SELECT|DO)\b(?:[^;'`\"]|'(?:[^'\\]|\\.)*+'|`[^`]*`|\"[^\"]*\")*+;|/\*M?!.*?\*/\s*;",
    re.S | re.I,
)
_CREATE = re.compile(
    rf"CREATE\s+(?:OR\s+REPLACE\s+)?TABLE\s+(?:IF\s+NOT\s+EXISTS\s+)?{_TABLE}\s*\(", re.I
)
_COLUMN = re.compile(
    r"\s*(?!(?:PRIMARY|UNIQUE|KEY|INDEX|FULLTEXT|SPATIAL|CONSTRAINT|FOREIGN|CHECK|PERIOD)\s)"
    rf"({_NAME})\s+(\w+)",
    re.I,
)
_ESCAPE = re.compile(r"\\(.)|''", re.S)
_ESCAPED = {"0": "\0", "b": "\b", "n": "\n", "r": "\r", "t": "\t", "Z": "\x1a", None: "'"}


class Table(NamedTuple):
    database: str  # Empty in a dump of one database.
    name: str
    types: dict[str, str]  # By column, in the order of a row's values. Both are in lower case.


class Dump:
    """`progress` is told what share of the file has been read."""

    def __init__(self, file: io.BufferedReader, progress: Callable[[float], None]) -> None:
        self.has_header = False  # A dump with no header, as from --compact, has no footer either.
        self._file = file
        self._progress = progress
        self._size = os.fstat(file.fileno()).st_size
        self._bytes = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
        self._decoder = codecs.getincrementaldecoder("utf-8-sig")()
        self._text, self._at, self._lines_before, self._ended = "", 0, 0, False
        self._database = ""
        self._tables: dict[str, Table] = {}
        self._unrestored: set[str] = set()  # The header saves variables; the footer restores them.
        self._sets_utc = False

    @property
    def timestamps_are_utc(self) -> bool:
        """They are, unless the header shows that --skip-tz-utc was given."""
        return self._sets_utc or not self.has_header

    def fault(self, cause: str) -> Unavailable:
        line = self._lines_before + self._text.count("\n", 0, self._at) + 1
        return Unavailable("import", f"{self._file.name}:{line}: {cause}")

    def read(self) -> Iterator[tuple[Table, Iterator[Row] | None]]:
        """Yield each table with None where it is created, and with its rows at each INSERT.

        The caller takes all of those rows before asking for more.
        """
        while self._fill():
            if self._take(_SKIPPED) or self._take(_DELIMITED):
                continue
            if insert := self._take(_INSERT):
                table = self._filled_by(insert)
                yield table, self._rows(table)
            elif not (statement := _STATEMENT.match(self._text, self._at)):
                raise self._unreadable("this is not SQL as mariadb-dump writes it")
            else:
                if created := self._note(statement[0]):
                    yield created, None
                self._at = statement.end()
        self._at = len(self._text.rstrip())
        if self._unrestored:
            raise self.fault("the dump is cut off here, before its closing lines")

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._text, self._at):
            self._at = found.end()
        return found

    def _fill(self) -> bool:
        """Buffer enough text for the longest item, and tell whether any text is left."""
        while not self._ended and len(self._text) - self._at < ITEM_MAX_CHARS:
            self._lines_before += self._text.count("\n", 0, self._at)
            self._text, self._at = self._text[self._at :], 0
            self._text += self._read_chunk()
        return self._at < len(self._text)

    def _read_chunk(self) -> str:
        chunk = bytearray()
        try:
            while len(chunk) < CHUNK_BYTES and (piece := self._bytes.read1(CHUNK_BYTES)):
                chunk += piece
            self._ended = not chunk
            if self._size:
                self._progress(self._file.tell() / self._size)
            return self._decoder.decode(chunk) if chunk else "\n"
        except UnicodeDecodeError as error:
            self._lines_before += error.object.count(b"\n", 0, error.start)
            self._at = len(self._text)
            raise self.fault(f"this is not UTF-8 text, plain or gzipped: {_IN_UTF8}") from error
        except (EOFError, zlib.error, OSError) as error:
            self._lines_before += chunk.count(b"\n")
            self._at = len(self._text)
            cut_off = isinstance(error, EOFError)
            cause = "the dump is cut off here" if cut_off else f"cannot read on: {error}"
            raise self.fault(cause) from error

    def _unreadable(self, cause: str) -> Unavailable:
        rest = self._text[self._at :]
        self._at += len(rest) - len(rest.lstrip()) if rest.strip() else 0
        if (
            self._ended
            and (self._tables or self._unrestored)
            and not re.search(r";\s*\n\s*\S", rest)
        ):
            self._at = len(self._text.rstrip())
            cause = "the dump is cut off here, in the middle of a statement"
        return self.fault(cause)

    def _note(self, statement: str) -> Table | None:
        """Take in a statement that has no rows, and return the table that it creates."""
        if create := _CREATE.match(statement):
            columns = map(_COLUMN.match, _definitions(statement[create.end() :]))
            types = {_bare(found[1]).lower(): found[2].lower() for found in columns if found}
            table = Table(self._database, _bare(create["table"]), types)
            if not 0 < len(types) <= COLUMNS_MAX:
                raise self.fault(f"the columns of {_shown(table.name)} cannot be read")
            self._tables[table.name] = table
            return table
        if use := re.match(rf"USE\s+({_NAME})", statement, re.I):
            self._database = _bare(use[1])
        if (names := re.search(r"SET NAMES (\w+)", statement)) and "utf8" not in names[1]:
            raise self.fault(f"the dump is in {names[1]}, and not in UTF-8: {_IN_UTF8}")
        self._unrestored.update(re.findall(r"SET @OLD_(\w+)\s*=", statement))
        self._unrestored.difference_update(re.findall(r"=\s*@OLD_(\w+)", statement))
        self.has_header |= "@OLD_SQL_MODE" in statement or "@OLD_CHARACTER_SET" in statement
        self._sets_utc |= bool(re.search(r"SET TIME_ZONE\s*=\s*.\+00:00", statement, re.I))
        return None

    def _filled_by(self, insert: re.Match[str]) -> Table:
        name = _bare(insert["table"])
        table = self._tables.get(name)
        if table is None:
            advice = "make the dump without --no-create-info"
            raise self.fault(f"{_shown(name)} has rows but no CREATE TABLE: {advice}")
        if not insert["columns"]:
            return table
        columns = [_bare(each.strip()).lower() for each in insert["columns"].split(",")]
        if unknown := [each for each in columns if each not in table.types]:
            raise self.fault(f"{_shown(name)} has no column {_shown(unknown[0])}")
        return table._replace(types={each: table.types[each] for each in columns})

    def _rows(self, table: Table) -> Iterator[Row]:
        match = _row_pattern(tuple(table.types.values())).match
        while True:
            found = match(self._text, self._at)
            if found is None and self._fill():
                found = match(self._text, self._at)
            if found is None:
                columns = f"the {len(table.types)} columns of {_shown(table.name)}"
                raise self._unreadable(f"this row does not fit {columns}")
            self._at, written = found.end(), found[0]
            if "\\" in written or "''" in written:
                yield [value and _ESCAPE.sub(_unescape, value) for value in found.groups()]
            else:
                yield found.groups()
            if written[-1] == ";":
                return


@functools.lru_cache(maxsize=64)
def _row_pattern(types: tuple[str, ...]) -> re.Pattern[str]:
    def value(type_: str) -> str:
        is_time = type_ in {"datetime", "timestamp"}
        is_number = re.fullmatch("(?:tiny|small|medium|big)?int", type_)
        return f"(?:NULL|{_VALUES['time' if is_time else 'number' if is_number else 'other']})"

    return re.compile(r"\s*\(\s*" + r",\s*".join(map(value, types)) + r"\s*\)\s*[,;]", re.S | re.A)


def _unescape(found: re.Match[str]) -> str:
    return _ESCAPED.get(found[1], found[1])


def _definitions(body: str) -> Iterator[str]:
    """Split what follows the opening bracket of CREATE TABLE, at its own commas."""
    depth = start = 0
    for mark in re.finditer(rf"'{_STRING}'|`[^`]*`|[(),]", body, re.S):
        depth += {"(": 1, ")": -1}.get(mark[0], 0)
        if depth < 0 or (mark[0] == "," and not depth):
            yield body[start : mark.start()]
            start = mark.end()
        if depth < 0:
            return


def _bare(name: str) -> str:
    return name.strip('`"')


def _shown(name: str) -> str:
    return shorten(plain(name), 64)
