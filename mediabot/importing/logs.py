"""Loads lines into the log, and derives the daily counts and `seen` from them.

Lines may come in any order. The log's ids follow time, so existing lines that are newer than the
imported ones get new ids. A channel's day that was imported before is skipped whole, so that lines
erased since then stay erased.
"""

from collections.abc import Iterable, Iterator
from itertools import islice

from mediabot.config.sections.main import LOG_DAYS
from mediabot.core.rooms import LOG
from mediabot.importing import secrets
from mediabot.importing.run import Import, Left
from mediabot.store import accounts, bulk, channels, log
from mediabot.store.log import BOT_ITSELF, Kind
from mediabot.text import DAY_SECONDS, day_of, utc_minute

LINES_AT_ONCE = 5120  # In memory.
ROWS_PER_STEP = 100_000  # In one statement, between two reports of progress.

# The channel's id here, Unix time, a `Kind`, `nick!user@host` or the nick alone, the text, and
# whether the old bot itself said it.
Line = tuple[int, int, int, str, str, bool]

_COLUMNS = "channel_id, at, kind, nick_key, source, services, account_id, text"
_DAY = f"at / {DAY_SECONDS}"
_SAME_LINE = "channel_id, at, kind, nick_key, text"
_IF_NEWER = (
    "ON CONFLICT DO UPDATE SET (at, kind, source, services, account_id, text) = (excluded.at,"
    " excluded.kind, excluded.source, excluded.services, excluded.account_id, excluded.text)"
    " WHERE excluded.at > at"
)
_ADD_UP = "ON CONFLICT DO UPDATE SET lines = lines + excluded.lines"
_NO_BREAKS = str.maketrans({"\r": "", "\n": " ", "\0": ""})


class LogLoader:
    """Call `add` for all the lines, then `add_sighting` if there are any, then `finish`."""

    def __init__(self, run: Import, table: str) -> None:
        self._run, self._db = run, run.db
        self._table, self._tally = table, run.report.tables[table]
        self._names = {account.name.lower() for account in accounts.everyone(run.db)}
        registered = channels.registered(run.db)
        self._unlogged = {each.id for each in registered if not each.flags.get(LOG.name, True)}
        self._db.execute(f"CREATE TEMP TABLE new_line AS SELECT {_COLUMNS} FROM log WHERE 0")
        self._db.execute(
            f"CREATE TEMP TABLE new_seen ({_COLUMNS}, PRIMARY KEY (nick_key, channel_id))"
            " WITHOUT ROWID"
        )

    def add(self, lines: Iterable[Line]) -> None:
        """Take every line, in one call. This refuses if `LOG_DAYS` would expire some."""
        rows = self._screened(lines)
        while batch := list(islice(rows, LINES_AT_ONCE)):
            bulk.insert(self._db, "INSERT INTO new_line", batch)
        self._run.progress("comparing the log", 0)
        self._drop_expired()
        self._drop_known()
        for step in self._steps("new_line", "counting lines"):
            self._derive(*step)

    def add_sighting(self, line: Line) -> None:
        """Record the old bot's `seen` entry for a nick, which overrides what its log implies."""
        channel_id, at, kind, source, text, _ = line
        if at > self._run.now + DAY_SECONDS:
            raise Left("it is dated in the future")
        key = self._run.fold(source.partition("!")[0])
        kept = "" if channel_id in self._unlogged else self._screen(kind, text) or ""
        self._db.execute(
            "INSERT INTO new_seen VALUES (?, ?, ?, ?, ?, '', 0, ?) ON CONFLICT DO UPDATE"
            " SET at = excluded.at, kind = excluded.kind, text = excluded.text,"
            " source = iif(lower(source) = lower(excluded.source), source, excluded.source)",
            (channel_id, at, kind, key, source, kept),
        )

    def last_channel_of(self, nick: str) -> int | None:
        query = "SELECT channel_id FROM new_seen WHERE nick_key = ? ORDER BY at DESC LIMIT 1"
        found = self._db.execute(query, (self._run.fold(nick),)).fetchone()
        return int(found[0]) if found else None

    def finish(self) -> None:
        db = self._db
        db.execute(f"INSERT INTO seen SELECT * FROM new_seen WHERE true {_IF_NEWER}")
        count, oldest = db.execute("SELECT count(*), min(at) FROM new_line").fetchone()
        if count:
            self._tally.added += count
            self._run.progress("sorting the log", 0)
            self._take_back_lines_after(oldest)
            last_id = db.execute("SELECT coalesce(max(id), 0) FROM log").fetchone()[0]
            db.execute(f"INSERT INTO log ({_COLUMNS}) SELECT * FROM new_line ORDER BY at, rowid")
            for step in self._steps("log", "indexing the log", last_id):
                db.execute(
                    "INSERT INTO log_index (rowid, words)"
                    " SELECT id, words FROM log_document WHERE id BETWEEN ? AND ?",
                    step,
                )
        db.execute("DROP TABLE new_line")
        db.execute("DROP TABLE new_seen")

    def _screened(self, lines: Iterable[Line]) -> Iterator[log.Row]:
        fold, tally, latest = self._run.fold, self._tally, self._run.now + DAY_SECONDS
        for channel_id, at, kind, source, text, is_own in lines:
            if channel_id in self._unlogged:
                tally.leave("the channel has -Log here")
            elif not 0 < at <= latest:
                tally.leave("it is dated in the future, or before 1970")
            elif (kept := self._screen(kind, text)) is None:
                tally.leave("it seems to hold a password or a key")
            else:
                if kept != text:
                    tally.change("a channel's key, a line break or a NUL was taken out")
                key = fold(source.partition("!")[0])
                yield channel_id, at, kind, key, source, "", BOT_ITSELF if is_own else 0, kept

    def _screen(self, kind: int, text: str) -> str | None:
        if not text.isprintable():
            text = text.translate(_NO_BREAKS)
        if kind <= Kind.NOTICE:
            return secrets.screen(text, self._names)
        return secrets.screen_modes(text) if kind == Kind.MODE else text

    def _drop_expired(self) -> None:
        request = self._run.request
        if not (days := request.config[LOG_DAYS]):
            return
        old, cutoff = "FROM new_line WHERE at < ?", (request.now - days * DAY_SECONDS,)
        count, oldest = self._db.execute(f"SELECT count(*), min(at) {old}", cutoff).fetchone()
        if count and not request.skip_old_lines:
            self._run.stop(
                f"LOG_DAYS is {days}, so the bot would erase {count:,} of these log lines, the "
                f"oldest from {utc_minute(oldest)}. To keep them for good, set LOG_DAYS=0 under "
                f"[main] in {request.config.path}. To leave them behind, add --skip-old-lines",
            )
            return
        self._db.execute(f"DELETE {old}", cutoff)
        self._tally.leave(f"it is older than LOG_DAYS, {days} days", count=count)

    def _drop_known(self) -> None:
        db, run = self._db, self._run
        db.execute(
            "CREATE TEMP TABLE new_day (channel_id INT, day INT, PRIMARY KEY (channel_id, day))"
            " WITHOUT ROWID"
        )
        has_known_days = False
        for day in db.execute(
            f"SELECT channel_id, {_DAY}, count(*), sum(at), sum(length(text))"
            " FROM new_line GROUP BY 1, 2"
        ):
            if run.recall((self._table, day)) is None:
                run.remember((self._table, day))
                db.execute("INSERT INTO new_day VALUES (?, ?)", day[:2])
            else:
                has_known_days = True
        in_new_day = (
            f"EXISTS (SELECT 1 FROM new_day WHERE (channel_id, day) = (line.channel_id, {_DAY}))"
        )
        if has_known_days:
            known = db.execute(f"DELETE FROM new_line AS line WHERE NOT {in_new_day}")
            self._tally.known += known.rowcount
        # The same line may be said twice in one second, so each stored line cancels only one new
        # line.
        db.execute(
            f"CREATE TEMP TABLE held AS SELECT {_SAME_LINE}, count(*) AS times FROM log AS line"
            f" WHERE {in_new_day} GROUP BY {_SAME_LINE}"
        )
        if db.execute("SELECT 1 FROM held").fetchone():
            db.execute("CREATE INDEX held_by_time ON held (at, channel_id)")
            self._tally.known += db.execute(
                "DELETE FROM new_line WHERE rowid IN (SELECT id FROM (SELECT new_line.rowid AS id,"
                " times, row_number() OVER (PARTITION BY held.rowid) AS place FROM new_line"
                f" CROSS JOIN held USING ({_SAME_LINE})) WHERE place <= times)"
            ).rowcount
        db.execute("DROP TABLE held")
        db.execute("DROP TABLE new_day")

    def _derive(self, first: int, last: int) -> None:
        """Count some of the new lines, and note who was seen in them."""
        db, some = self._db, f"FROM new_line WHERE rowid BETWEEN {first} AND {last}"
        talk = f"{some} AND kind <= {Kind.ACTION} AND account_id != {BOT_ITSELF}"
        db.execute(
            f"CREATE TEMP TABLE counted AS SELECT channel_id, nick_key, {_DAY} AS day, services,"
            f" account_id, count(*) AS lines {talk} GROUP BY 1, 2, 3"
        )
        counts, today = "SELECT * FROM counted WHERE day", day_of(self._run.now)
        db.execute(f"INSERT INTO talk_today {counts} = {today} {_ADD_UP}")
        db.execute(f"INSERT INTO talk_day {counts} != {today} {_ADD_UP}")
        latest = "day = max(day, excluded.day)"
        db.execute(f"INSERT INTO talk_total {counts} != {today} {_ADD_UP}, {latest}")
        db.execute("DROP TABLE counted")
        db.execute(
            f"INSERT INTO talk_hour SELECT channel_id, {_DAY}, at / 3600 % 24, 1 {talk} {_ADD_UP}"
        )
        # With max(), SQLite takes the other columns from the row that has the maximum. A nick with
        # a dot is a server that set a mode, and is skipped.
        db.execute(
            f"INSERT INTO new_seen SELECT {_COLUMNS} FROM (SELECT *, max(at << 30 | rowid) {some}"
            " AND NOT instr(nick_key, '.') GROUP BY nick_key, channel_id)"
            f" WHERE true {_IF_NEWER} OR excluded.at = at"
        )

    def _take_back_lines_after(self, at: int) -> None:
        later = (log.first_id_since(self._db, at + 1),)
        for statement in (
            f"INSERT INTO new_line SELECT {_COLUMNS} FROM log WHERE id >= ? ORDER BY id",
            "INSERT INTO log_index (log_index, rowid, words)"
            " SELECT 'delete', id, words FROM log_document WHERE id >= ?",
            "DELETE FROM log WHERE id >= ?",
        ):
            self._db.execute(statement, later)

    def _steps(self, table: str, doing: str, after: int = 0) -> Iterator[tuple[int, int]]:
        """Yield the first and last ids of runs of rows, and show the progress."""
        last = self._db.execute(f"SELECT coalesce(max(rowid), 0) FROM {table}").fetchone()[0]
        for start in range(after, last, ROWS_PER_STEP):
            self._run.progress(doing, (start - after) / (last - after))
            yield start + 1, start + ROWS_PER_STEP
