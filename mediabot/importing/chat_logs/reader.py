"""Reads one log file: its format, its dates and its lines."""

from collections.abc import Iterator
from datetime import UTC, date, timedelta, tzinfo
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from mediabot.importing.chat_logs import formats
from mediabot.importing.chat_logs.formats import EGGDROP, Format
from mediabot.importing.chat_logs.times import JITTER_SECONDS, LocalClock, date_in_name, date_of
from mediabot.importing.files import fault, numbered_lines
from mediabot.importing.report import Tally
from mediabot.store.log import Kind

LINES_SAMPLED = 200  # To tell the format.

_NOT_LOGGED = "-= THIS MESSAGE NOT LOGGED =-"  # Limnoria's stand-in for a `[nolog]` line.
_DAY = timedelta(days=1)


class LogFile(NamedTuple):
    path: Path
    form: Format
    channel: str
    first_day: date | None  # For a format whose lines have no date.
    encoding: str


class Entry(NamedTuple):
    number: int  # Of the line in its file.
    at: int
    kind: int
    nick: str
    address: str
    text: str
    channel: str  # If the line names one.


def format_of(path: Path, encoding: str) -> Format | None:
    """Return the format that explains most of the first lines, or None if none fits.

    Only ZNC and Eggdrop can tie, on lines that both word alike.
    """
    sample = [line for _, line in islice(numbered_lines(path, encoding), LINES_SAMPLED)]
    scores = {
        name: sum(formats.understood(form, line) for line in sample)
        for name, form in formats.FORMATS.items()
    }
    best = max(scores, key=scores.__getitem__)
    return formats.FORMATS[best] if scores[best] else None


def first_day_of(path: Path, form: Format, encoding: str) -> date | None:
    if day := date_in_name(path.name):
        return day
    if form is EGGDROP and form.day_mark:  # It marks midnight, and nothing else.
        for place, (number, line) in enumerate(numbered_lines(path, encoding)):
            if mark := form.day_mark.fullmatch(line):
                try:
                    return date_of(mark) - _DAY * bool(place)
                except (ValueError, OverflowError) as error:
                    raise fault(path, number, str(error)) from None
    return None


def entries(file: LogFile, zone: tzinfo, tally: Tally) -> Iterator[Entry]:
    form, last = file.form, None
    known = unknown = first_unknown = 0
    for number, at, rest in _stamped(file, zone):
        for rule, kind in form.rules:
            if found := rule.fullmatch(rest):
                last = _entry(number, at, kind, found.groupdict(""))
                known += 1
                if last.text == _NOT_LOGGED:
                    tally.leave("its speaker asked that it not be logged")
                else:
                    yield last
                break
        else:
            if form is EGGDROP and last and (repeat := formats.EGGDROP_REPEAT.fullmatch(rest)):
                yield from [last] * int(repeat[1])
            elif form.remark.match(rest):
                tally.leave("it is the program's own remark, or an event that is not logged here")
            else:
                tally.leave("its wording is not known", f"{file.path.name}:{number}")
                unknown, first_unknown = unknown + 1, first_unknown or number
            last = None
    if unknown > known:
        cause = f"most lines, like this one, are not worded as {form.name} does by default"
        raise fault(file.path, first_unknown, cause)


def _entry(number: int, at: int, kind: int, parts: dict[str, str]) -> Entry:
    get = parts.get
    text = f"{parts['by']} {parts['text']}" if kind == Kind.KICKED else get("text", "")
    return Entry(number, at, kind, parts["nick"], get("address", ""), text, get("channel", ""))


def _stamped(file: LogFile, zone: tzinfo) -> Iterator[tuple[int, int, str]]:
    """Yield each line's number, its Unix time, and what follows its stamp."""
    form, day, latest = file.form, file.first_day, 0
    local, utc = LocalClock(zone), LocalClock(UTC)
    has_dates = "date" in form.stamp.groupindex
    for number, line in numbered_lines(file.path, file.encoding):
        try:
            if form.day_mark and (mark := form.day_mark.fullmatch(line)):
                day = date_of(mark)
                if mark["clock"]:
                    local.read(day, mark["clock"])
                continue
            if not (stamp := form.stamp.match(line)):
                raise ValueError(f"the line does not begin with a time, as {form.name} writes it")
            if has_dates:
                day = date.fromisoformat(stamp["date"])
            elif day is None:
                raise ValueError("nothing gives the date of this line: give it with --date")
            at = (utc if has_dates and stamp["utc"] else local).read(day, stamp["clock"])
            if not has_dates and form is not formats.IRSSI and at < latest - JITTER_SECONDS:
                if form is not EGGDROP or not stamp["clock"].startswith("00:00"):
                    raise ValueError("the time goes back, so the date or --zone is in doubt")
                day += _DAY  # The line was written after midnight, but before the day's mark.
                at = local.read(day, stamp["clock"])
        except (ValueError, OverflowError) as error:
            raise fault(file.path, number, str(error)) from None
        latest = at
        yield number, at, line[stamp.end() :]
