"""The databases of Limnoria's Quote, QuoteGrabs, Factoids, MoobotFactoids and Karma."""

import ast
import contextlib
import csv
import re
import sqlite3
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from mediabot.importing import community
from mediabot.importing.files import fault, files_in, numbered_lines
from mediabot.importing.run import Import, Row
from mediabot.store.signatures import Signature

_QUOTE = re.compile(r"(\d{1,9}|-+):(.*)")
_STRING = re.compile(r"""u?(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")""")
_VERB = re.compile(r"<reply> *", re.IGNORECASE)


class ChannelData:
    """`users` has each user's signature, by their number."""

    def __init__(
        self, run: Import, name: str, channel_id: int, users: dict[object, Signature]
    ) -> None:
        self._run, self._name, self._id, self._users = run, name, channel_id, users

    def bring_over(self, folder: Path) -> None:
        readers = {  # Quotes come before grabs, so that they keep their numbers.
            "Quote.flat.db": self._quotes,
            "QuoteGrabs.sqlite3.db": self._grabs,
            "Factoids.db": self._factoids,
            "MoobotFactoids.sqlite3.db": self._moobot_factoids,
            "Karma.sqlite3.db": self._karma,
        }
        present = {path.name for path in files_in(folder)}
        for name, read in readers.items():
            if name in present:
                read(folder / name)
        for name in sorted(present - set(readers)):
            self._run.report.tables["other files"].leave("it is not read", f"{folder.name}/{name}")

    def _quotes(self, path: Path) -> None:
        lines = numbered_lines(path)
        number, heading = next(lines, (1, "1"))
        if not re.fullmatch(r"\d{1,9}\s*", heading):
            raise fault(path, number, "expected the number of the next quote")
        community.reserve_quote_numbers(self._run, self._id, max(0, int(heading) - 1))
        for number, line in lines:
            try:
                if not (found := _QUOTE.fullmatch(line.rstrip())):
                    raise ValueError
                if found[1].startswith("-"):  # It was deleted.
                    continue
                at, by, text = next(csv.reader([found[2]], strict=True))
                author = int(by) if by.isdecimal() else _string(by)
                quote = (int(found[1]), _string(text), self._signature(author), _time(float(at)))
            except (ValueError, SyntaxError, csv.Error):
                raise fault(
                    path, number, "expected a quote's number, time, author and text"
                ) from None
            row = Row("quotes", f"{self._name} {quote[0]}", value=quote[1])
            self._run.bring(row, community.quote, self._run, self._id, *quote)

    def _grabs(self, path: Path) -> None:
        query = "SELECT id, added_by, added_at, CAST(quote AS TEXT) FROM quotegrabs ORDER BY id"
        for (highest,) in _rows(path, "SELECT coalesce(max(id), 0) FROM quotegrabs"):
            community.reserve_quote_numbers(self._run, self._id, highest)
        for number, by, at, text in _rows(path, query):
            row = Row("grabbed quotes", f"{self._name} {number}", value=text)
            grab = (number, text or "", self._signature(by), _time(at))
            self._run.bring(row, community.quote, self._run, self._id, *grab)

    def _factoids(self, path: Path) -> None:
        query = (
            "SELECT CAST(key AS TEXT), CAST(fact AS TEXT), added_by, added_at,"
            " CAST(usage_count AS INT), locked FROM relations JOIN keys ON keys.id = key_id"
            " JOIN factoids ON factoids.id = fact_id ORDER BY lower(key), factoids.id"
        )
        for _, rows in groupby(_rows(path, query), lambda row: str(row[0]).lower()):
            self._factoid("factoids", list(rows))

    def _moobot_factoids(self, path: Path) -> None:
        query = (
            "SELECT CAST(key AS TEXT), CAST(fact AS TEXT), created_by, created_at,"
            " CAST(requested_count AS INT), locked_at FROM factoids ORDER BY key"
        )
        for row in _rows(path, query):
            self._factoid("Moobot factoids", [row])

    def _factoid(self, table: str, rows: list[tuple[Any, ...]]) -> None:
        run, (keywords, facts, authors, times, hits, locks) = self._run, zip(*rows, strict=True)
        value = " | ".join(_VERB.sub("", fact or "", 1) for fact in facts)

        def store() -> None:
            if len(facts) > 1:
                run.changed("a keyword has one value here, so its values are joined with |")
            by, at, asked = self._signature(authors[0]), _time(times[0]), max(n or 0 for n in hits)
            community.factoid(run, self._id, keywords[0] or "", value, by, at, asked, any(locks))

        run.bring(Row(table, f"{self._name} {keywords[0]}", value=value), store)

    def _karma(self, path: Path) -> None:
        query = "SELECT CAST(name AS TEXT), CAST(added - subtracted AS INT) FROM karma ORDER BY id"
        for name, score in _rows(path, query):
            row = Row("karma", f"{self._name} {name}", value=score)
            self._run.bring(row, community.karma, self._run, self._id, name, score or 0)

    def _signature(self, author: object) -> Signature:
        """An author is a user's number, or else a name or a hostmask."""
        if not isinstance(author, str):
            return self._users.get(author) or community.signature(self._run, "")
        return community.signature(self._run, author.partition("!")[0])


def _string(literal: str) -> str:
    """Read one string as Python writes it. Nothing else gets as far as the parser."""
    if not _STRING.fullmatch(literal):
        raise ValueError(literal)
    return str(ast.literal_eval(literal)).encode(errors="replace").decode()


def _time(value: object) -> int | None:
    return int(value) if isinstance(value, int | float) and 0 < value < 1 << 33 else None


def _rows(path: Path, query: str) -> Iterator[tuple[Any, ...]]:
    address = f"{path.absolute().as_uri()}?mode=ro"
    try:
        with contextlib.closing(sqlite3.connect(address, uri=True)) as db:
            db.text_factory = lambda text: text.decode(errors="replace")
            if db.execute("SELECT 1 FROM sqlite_schema WHERE type = 'view'").fetchone():
                raise fault(path, 0, "it has a view, which Limnoria never makes")
            yield from db.execute(query)
    # SQLite's own message may quote damaged bytes.
    except (sqlite3.Error, UnicodeDecodeError) as error:
        raise fault(path, 0, f"it is damaged, or not that plugin's database: {error}") from error
