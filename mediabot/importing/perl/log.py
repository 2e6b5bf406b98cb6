"""The Perl bot's channel log with its archive, and its `seen`.

The Perl bot logged a quit or a change of nick once, with no channel. This bot logs it in every
channel that the nick was in, so the import reads the log in order and tracks who is where.
"""

from collections.abc import Iterator

from mediabot.importing.logs import Line, LogLoader
from mediabot.importing.perl.tables import LOG, Record, Tables
from mediabot.importing.run import Import, Left, Row
from mediabot.runtime.limits import Recent
from mediabot.store.log import Kind

NICKS_FOLLOWED_MAX = 50_000  # Past this, the nick that has been silent longest counts as gone.
ROWS_PER_PROGRESS = 50_000

_KINDS = {
    "public": Kind.MESSAGE,
    "message": Kind.MESSAGE,
    "action": Kind.ACTION,
    "notice": Kind.NOTICE,
    "join": Kind.JOIN,
    "part": Kind.PART,
    "kick": Kind.KICKED,
    "mode": Kind.MODE,
    "topic": Kind.TOPIC,
    "quit": Kind.QUIT,
    "nick": Kind.RENAMED_TO,
}


def bring_over(run: Import, tables: Tables) -> None:
    loader = LogLoader(run, LOG)
    loader.add(_lines(run, tables))
    run.db.execute(f"DELETE FROM perl_{LOG}")  # Free its disk space for the next steps.
    channels = {tables.channel_names[old].lower(): new for old, new in tables.channels.items()}
    consoles = [row for row in tables.rows("CHANNEL") if row["description"] == "console"]
    console = next((tables.channels.get(row["id_channel"]) for row in consoles), None)
    for seen in tables.rows("USER_SEEN"):
        row = Row("USER_SEEN", seen["nick"], (seen["nick"], seen["seen_at"]))
        run.bring(row, _sighting, run, loader, seen, channels, console)
    loader.finish()


def _lines(run: Import, tables: Tables) -> Iterator[Line]:
    tally, channels, count = run.report.tables[LOG], tables.channels, 0
    present: Recent[str, tuple[int, ...]] = Recent(NICKS_FOLLOWED_MAX)
    for _, old_id, at, event, nick, source, text in run.db.execute(f"SELECT * FROM perl_{LOG}"):
        count += 1
        if not count % ROWS_PER_PROGRESS:
            run.progress("converting the log", count / tables.log_rows)
        kind, channel_id, text = _KINDS.get(event), channels.get(old_id), text or ""
        if kind is None:
            tally.leave("this kind of event is not logged here", event)
        elif at is None:
            tally.leave("it has no date")
        elif kind in (Kind.QUIT, Kind.RENAMED_TO):
            places = present.pop(nick.lower(), ()) or ((channel_id,) if channel_id else ())
            if kind == Kind.RENAMED_TO:
                present[text.lower()] = places
            if not places:
                tally.leave("it is a quit or a new nick, of somebody not seen in any channel")
            elif len(places) > 1:
                tally.change("a quit or a new nick is one line in each of the nick's channels")
            for place in places:
                yield place, at, kind, _source(nick, source), text, False
        elif channel_id is None:
            tally.leave("its channel is gone, or did not come over")
        else:
            is_own = not source and kind <= Kind.NOTICE
            if kind == Kind.KICKED:  # The Perl bot logs it under the kicker, as `victim (reason)`.
                victim, _, reason = text.partition(" ")
                text = f"{nick} {reason.removeprefix('(').removesuffix(')')}"
                nick, source = victim, ""
            key = nick.lower()
            places = present.get(key, ())
            if kind in (Kind.PART, Kind.KICKED):
                present[key] = tuple(place for place in places if place != channel_id)
            elif channel_id not in places and kind <= Kind.JOIN:
                present[key] = (*places, channel_id)
            yield channel_id, at, kind, _source(nick, source), text, is_own
    tally.leave("it is in both the log and the archive", count=tables.log_rows - count)


def _source(nick: str, userhost: str | None) -> str:
    if not userhost or "@" not in userhost:
        return nick
    return userhost if "!" in userhost else f"{nick}!{userhost}"


def _sighting(
    run: Import, loader: LogLoader, seen: Record, channels: dict[str, int], console: int | None
) -> None:
    nick, kind = seen["nick"], _KINDS.get(seen["event_type"])
    if kind is None or seen["seen_at"] is None:
        raise Left("it has no date, or is of an unknown kind")
    text = (seen["new_nick"] if kind == Kind.RENAMED_TO else seen["last_msg"]) or ""
    if seen["channel"]:
        channel_id = channels.get(seen["channel"].lower())
    else:
        channel_id = loader.last_channel_of(nick)
    if channel_id is None:
        if console is None:
            raise Left("its channel is gone or unknown")
        channel_id, text = console, ""
        run.changed("its channel is gone or unknown, so its time is kept under the console channel")
    source = _source(nick, seen["userhost"])
    loader.add_sighting((channel_id, seen["seen_at"], kind, source, text, False))
