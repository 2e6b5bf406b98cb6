"""Reads when a reminder is for, in English or French.

A delay is real time. A time of day is read on the calendar of a zone: one that a clock change
skips falls an hour later, and one that it repeats means the first. A near miss is an error.
"""

import re
from datetime import date, datetime, time, timedelta, tzinfo
from typing import NamedTuple

from mediabot.plugin import DAY_SECONDS, Refusal, Text, shorten

from . import zones

AHEAD_MAX_YEARS = 5
TRAILING_WORDS_MAX = 8

_END = r"(?=$|\s|[,:.!](?:\s|$))"
_UNITS = {
    604800: "w|weeks?|semaines?",
    86400: "d|j|days?|jours?",
    3600: "h|hrs?|hours?|heures?",
    60: "m|mins?|minutes?",
    1: "s|secs?|seconds?|secondes?",
}
_AMOUNT = r"[0-9]{1,7}(?:[.,][0-9]{1,2})? ?|(?:an?|une?) "
_PART = re.compile(
    rf"(?:,? (?:and |et )?)?({_AMOUNT})(?:{'|'.join(f'({names})' for names in _UNITS.values())})"
    rf"(?:{_END}|(?=[0-9]))",
    re.IGNORECASE,
)
_BARE_MINUTES = re.compile(rf"[0-5][0-9]{_END}")
_CLOCK = re.compile(
    rf"(?:(?:at|à) )?(?:([0-9]{{1,2}})(?:(?::([0-9]{{2}}))? ?([ap])m|[:h]([0-9]{{2}})|h)"
    rf"|(noon|midi)|midnight|minuit){_END}",
    re.IGNORECASE,
)
_DAY = re.compile(
    rf"(?:(?:on|le|next) )?([0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}|[a-z'’]+)(?:T(?=[0-9])|{_END} ?)",
    re.IGNORECASE,
)
_DAYS_AHEAD = {"today": 0, "aujourd'hui": 0, "aujourd’hui": 0, "tomorrow": 1, "demain": 1}
_LEAD = re.compile(r"(?:in|dans) ", re.IGNORECASE)
_NEAR_MISS = re.compile(r"(?:in|dans|at|à|on|le) -?[0-9]|[0-9]+(?:[:/-][0-9]|[a-z]{1,2}\b)", re.I)
_BROKEN_TIME = re.compile(r"(?:at|à) [0-9]|[0-9]+(?:[:h][0-9]|(?:h|m.?|[ap]m)\b)", re.IGNORECASE)
_ZONE = re.compile(
    r"(?:UTC|GMT)(?:[+-]\S+|\b)|(?:Africa|America|Asia|Atlantic|Australia|Europe|Indian|Pacific)/"
    r"[\w/-]+",
    re.IGNORECASE,
)
_FORMS = Text("in 30m, in 2h30m, in 3d, at 18:00, tomorrow 9:00, friday 6pm, 2030-01-15 18:00")


class When(NamedTuple):
    at: float
    is_delay: bool
    zone: tzinfo


def leading(text: str, now: float, zone: tzinfo) -> tuple[When | None, str]:
    """Return the time that some text starts with, if any, and the text after it."""
    lead = _LEAD.match(text)
    is_clock = not lead and re.match(r"[0-9]+h[0-9]{2}\b|\D", text, re.IGNORECASE)
    seconds, rest = (0, text) if is_clock else delay(text[lead.end() if lead else 0 :])
    when, rest = (When(now + seconds, True, zone), rest) if seconds else _dated(text, now, zone)
    if (_BROKEN_TIME if when else _NEAR_MISS).match(rest):
        raise not_understood(text)
    if when:
        check_range(when, now)
    return when, re.sub(r"^[,:.!](?: |$)", "", rest) if when else text


def trailing(text: str, now: float, zone: tzinfo) -> tuple[When | None, str]:
    """Return the time that some text ends with, if any, and the text before it."""
    words = text.split(" ")
    for start in range(max(1, len(words) - TRAILING_WORDS_MAX), len(words)):
        tail = " ".join(words[start:])
        try:
            when, rest = leading(tail, now, zone) if tail[:1].isalpha() else (None, tail)
        except Refusal:
            if start < len(words) - 2:  # As in "be on 2nd floor".
                continue
            raise
        if when and not rest:
            return when, " ".join(words[:start])
    return None, text


def delay(text: str) -> tuple[int, str]:
    """Return the seconds that some text starts with, or 0, and the text after them."""
    seconds, end, last_unit = 0.0, 0, float("inf")
    while part := _PART.match(text, end):
        unit = next(size for size, name in zip(_UNITS, part.groups()[1:], strict=True) if name)
        spelt = part[1][0].isalpha()
        if unit >= last_unit or (spelt and end):  # As in "in 2h 3d printing".
            break
        amount = 1 if spelt else float(part[1].replace(",", "."))
        seconds, end, last_unit = seconds + amount * unit, part.end(), unit
    if last_unit == 3600 and (minutes := _BARE_MINUTES.match(text, end)):
        seconds, end = seconds + int(minutes[0]) * 60, minutes.end()
    if text[end : end + 1].isdigit():
        return 0, text
    return round(seconds), text[end:].lstrip()


def clock(text: str) -> tuple[int | None, str]:
    """Return the minute of the day that some text starts with, if any, and the text after it."""
    found = _CLOCK.match(text)
    if not found:
        return None, text
    hours, minutes = int(found[1] or (12 if found[5] else 0)), int(found[2] or found[4] or 0)
    if hours > (12 if found[3] else 23) or minutes > 59:
        raise not_understood(found[0])
    if found[3]:
        hours = hours % 12 + (12 if found[3].lower() == "p" else 0)
    return hours * 60 + minutes, text[found.end() :].lstrip()


def weekday(word: str) -> int | None:
    word = word.lower().removesuffix(".")
    names = enumerate(zones.DAYS_EN + zones.DAYS_FR)
    return next((day % 7 for day, name in names if len(word) > 2 and name.startswith(word)), None)


def next_time(after: float, zone: tzinfo, minute: int, day: int | None = None) -> float:
    """Return the first such minute of a day, or of a weekday, after a moment."""
    today = datetime.fromtimestamp(after, zone).date()
    dates = (today + timedelta(days) for days in range(8))
    times = (_moment(each, minute, zone) for each in dates if day in {None, each.weekday()})
    return next(at for at in times if at > after)


def check_range(when: When, now: float) -> None:
    if when.at > now + AHEAD_MAX_YEARS * 366 * DAY_SECONDS:
        raise Refusal("That is more than {most} years away.", most=AHEAD_MAX_YEARS)
    if when.at <= now:
        moment = zones.describe(now, when.zone)
        raise Refusal("That is past: it is {moment}.", moment=moment)


def not_understood(text: str) -> Refusal:
    text = shorten(text, 30)
    return Refusal('I cannot tell when "{text}" is. Try: {examples}.', text=text, examples=_FORMS)


def missing() -> Refusal:
    return Refusal("Say when, too: {examples}.", examples=_FORMS)


def _dated(text: str, now: float, zone: tzinfo) -> tuple[When | None, str]:
    """Read a day and a time of day, in either order, and then a zone."""
    day, rest = _day(text)
    minute, rest = clock(rest)
    if minute is None and not day:
        return None, text
    if not day:
        day, rest = _day(rest)
    if minute is not None and (name := _ZONE.match(rest)):
        given = zones.spelt_out(name[0])
        if given is None:
            raise not_understood(name[0])
        zone, rest = given, rest[name.end() :].lstrip()
        if not day:
            day, rest = _day(rest)
    local = datetime.fromtimestamp(now, zone)
    if minute is None:
        minute = local.hour * 60 + local.minute
    if day in _DAYS_AHEAD:
        at = _moment(local.date() + timedelta(_DAYS_AHEAD[day]), minute, zone)
    elif day[:1].isdigit():
        try:
            at = _moment(date.fromisoformat(day), minute, zone)
        except ValueError:
            raise not_understood(day) from None
    else:
        at = next_time(now, zone, minute, weekday(day))
    return When(at, False, zone), rest


def _day(text: str) -> tuple[str, str]:
    """Short names of days are also words (sun, mon, mer), so they need a time after them."""
    if found := _DAY.match(text):
        word, rest = found[1].lower(), text[found.end() :]
        is_full = word[0].isdigit() or word in (*_DAYS_AHEAD, *zones.DAYS_EN, *zones.DAYS_FR)
        if is_full or (weekday(word) is not None and _CLOCK.match(rest)):
            return word, rest
    return "", text


def _moment(day: date, minute: int, zone: tzinfo) -> float:
    return datetime.combine(day, time(*divmod(minute, 60)), zone).timestamp()
