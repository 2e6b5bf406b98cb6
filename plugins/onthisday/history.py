"""Finds and words what a channel said on one date in earlier years, or over recent days."""

import heapq
from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta
from sqlite3 import Connection
from typing import NamedTuple
from zoneinfo import ZoneInfo

from mediabot.plugin import (
    BOT_NICKS,
    OTHER_BOTS_PREFIXES,
    LineKind,
    LogLine,
    Plural,
    Room,
    Series,
    Text,
    log_queries,
    plain,
    starts_command,
)

YEARS_MAX = 40
QUOTED_CHARS = range(25, 301)
QUOTE_CANDIDATES = 8  # The quoted line is picked at random from this many of the longest.
REPORTED_SPEAKERS = 3


class Year(NamedTuple):
    number: int
    lines: int
    people: int
    busiest: str


def local_time(room: Room) -> datetime:
    zone = UTC if room.time_zone == "UTC" else ZoneInfo(room.time_zone)  # UTC needs no tzdata.
    return datetime.fromtimestamp(room.network.bot.now(), zone)


async def on_this_day(room: Room, day: date) -> list[Text | str]:
    """Return a total, a quoted line if any suits, and then one line for each earlier year."""
    bot, marks = room.network.bot, OTHER_BOTS_PREFIXES + room.prefix
    years, lines = await bot.db.scan(_look_back, room.id, local_time(room), day, _bots(room), marks)
    if not years:
        return []
    total = Text(
        "On this day ({day}): {lines} in {years}.",
        day=f"{day:%m-%d}",
        lines=_lines(sum(year.lines for year in years)),
        years=Plural("{count} earlier year", "{count} earlier years", count=len(years)),
    )
    quoted = [_quote(years[0].number, bot.world.random.choice(lines))] if lines else []
    return [total, *quoted, *map(_describe, years)]


async def report(room: Room, end: datetime, days: int) -> Text | None:
    """Return who spoke most in the days before `end`, if anybody spoke."""
    bot, seconds = room.network.bot, _seconds(end - timedelta(days), end)
    await bot.recorder.catch_up()
    ranking = await bot.db.scan(
        log_queries.ranking_during, room.id, seconds, REPORTED_SPEAKERS, _bots(room)
    )
    if not ranking.lines:
        return None
    return Text(
        "{report}: {lines} from {people}. Busiest: {speakers}",
        report=Text("Daily report") if days == 1 else Text("Weekly report"),
        lines=_lines(ranking.lines),
        people=_people(ranking.nicks),
        speakers=Series((f"{nick} ({lines})" for nick, lines in ranking.leaders), ", "),
    )


def _look_back(
    db: Connection, channel_id: int, now: datetime, day: date, bots: Sequence[str], marks: str
) -> tuple[list[Year], list[LogLine]]:
    """Return the years, newest first, and the lines of the newest that are worth quoting."""
    oldest = log_queries.first_time(db, channel_id)
    first_year = now.year if oldest is None else datetime.fromtimestamp(oldest, now.tzinfo).year
    years: list[Year] = []
    longest: list[LogLine] = []
    for number in range(now.year - 1, first_year - 1, -1)[:YEARS_MAX]:
        try:
            start = datetime.combine(day.replace(year=number), time(), now.tzinfo)
        except ValueError:  # That year had no 29 February.
            continue
        seconds = _seconds(start, start + timedelta(1))
        ranking = log_queries.ranking_during(db, channel_id, seconds, 1, bots)
        if ranking.lines and not years:
            talk = log_queries.talk_during(db, channel_id, seconds)
            suitable = (line for line in talk if _suits(line, bots, marks))
            longest = heapq.nlargest(QUOTE_CANDIDATES, suitable, key=lambda line: len(line.text))
        if ranking.lines:
            years.append(Year(number, ranking.lines, ranking.nicks, ranking.leaders[0][0]))
    return years, longest


def _suits(line: LogLine, bots: Sequence[str], marks: str) -> bool:
    is_talk = line.nick_key not in bots and not starts_command(line.text, marks)
    return is_talk and len(plain(line.text)) in QUOTED_CHARS


def _seconds(start: datetime, end: datetime) -> range:
    return range(int(start.timestamp()), int(end.timestamp()))


def _bots(room: Room) -> list[str]:
    return [room.network.fold(nick) for nick in room.network.bot.config[BOT_NICKS]]


def _describe(year: Year) -> Text:
    return Text(
        "{year}: {lines} from {people}, most by {nick}.",
        year=str(year.number),
        lines=_lines(year.lines),
        people=_people(year.people),
        nick=year.busiest,
    )


def _quote(year: int, line: LogLine) -> Text:
    speaker = f"* {line.nick}" if line.kind == LineKind.ACTION else f"<{line.nick}>"
    return Text("From {year}: {line}", year=str(year), line=f"{speaker} {plain(line.text)}")


def _lines(count: int) -> Text:
    return Plural("{count} line", "{count} lines", count=count)


def _people(count: int) -> Text:
    return Plural("{count} speaker", "{count} speakers", count=count)
