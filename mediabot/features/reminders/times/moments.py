"""Turns the pieces of a time into an instant. What could be read in two ways is refused."""

import contextlib
from datetime import date, datetime, timedelta, tzinfo
from typing import NamedTuple

from mediabot.plugin import DAY_SECONDS, Refusal, shorten
from mediabot.services.durations import Duration

from .. import zones
from .pieces import WEEK, Clock, Date
from .repeats import Repeat, add_months, moment

AHEAD_MAX_YEARS = 5
DELAY_MAX_HOURS = 4  # `2h30` alone is a delay up to this hour, and a time of day after it.
MORNING_FROM_HOUR = 7  # `tomorrow at 9` is in the morning. An earlier hour needs am or pm.
DAY_MINUTES = 24 * 60

# The usual hour of each part of the day, then its first and last. Night runs into the next day.
_PARTS = {
    "morning": (9, 0, 12),
    "afternoon": (15, 12, 19),
    "evening": (19, 16, 25),
    "night": (21, 17, 30),
}


class Wanted(NamedTuple):
    words: str  # As they were typed.
    delay: Duration | None = None
    ahead: int | None = None  # In days: 1 is tomorrow.
    weekday: int | None = None
    which: str = ""  # "this", "next" or "le", before a weekday.
    next_period: Duration | None = None  # Next week, month or year.
    date: Date | None = None
    clock: Clock | None = None
    part: str = ""
    zone: tzinfo | None = None
    abbreviation: str = ""
    every: Duration | None = None
    weekdays: tuple[int, ...] = ()
    is_start: bool = False  # The day is the one on which a repeat starts.

    @property
    def has_day(self) -> bool:
        days = (self.delay, self.ahead, self.weekday, self.next_period, self.date)
        return any(each is not None for each in days)


class When(NamedTuple):
    at: float
    is_delay: bool
    zone: tzinfo
    repeat: Repeat | None = None


def resolve(wanted: Wanted, now: float, own_zone: tzinfo) -> When:
    wanted, zone = _settle_hours(wanted), wanted.zone or own_zone
    for length in filter(None, (wanted.delay, wanted.every)):
        _check_distance(length.total_seconds)
    delay = wanted.delay
    if delay and not delay.months and wanted == Wanted(wanted.words, delay):
        when = When(now + delay.seconds, True, zone)
    else:
        local = datetime.fromtimestamp(now, zone)
        minute = _minute(wanted, local)
        if wanted.every:
            repeat = _repeat(wanted, wanted.every, local, minute)
            when = When(repeat.next_after(now, zone), False, zone, repeat)
        else:
            when = When(moment(_day(wanted, local, minute), minute, zone), False, zone)
    check_range(when, now)
    kept = datetime.fromtimestamp(when.at, zone).tzname()
    if wanted.abbreviation not in {"", kept}:
        raise Refusal(
            "On that day {zone} keeps {kept}, not {typed}. Write {kept}, or a UTC offset.",
            zone=str(zone),
            kept=kept,
            typed=wanted.abbreviation,
        )
    return when


def check_range(when: When, now: float) -> None:
    _check_distance(when.at - now)
    if when.at <= now:
        raise Refusal("That is past: it is {moment}.", moment=zones.describe(now, when.zone))


def _check_distance(seconds: float) -> None:
    if seconds > AHEAD_MAX_YEARS * 366 * DAY_SECONDS:
        raise Refusal("That is more than {years} years away.", years=AHEAD_MAX_YEARS)


def _settle_hours(wanted: Wanted) -> Wanted:
    """Decide whether a bare `2h30` or `18h30` is a delay or a time of day."""
    clock = wanted.clock
    if not clock or clock.style != "hours":
        return wanted
    is_alone, is_short = wanted == Wanted(wanted.words, clock=clock), clock.hour <= DELAY_MAX_HOURS
    if is_alone and is_short:
        return Wanted(wanted.words, Duration(0, clock.hour * 3600 + clock.minute * 60))
    if wanted.words[-1] in "hH" and not wanted.part and (is_alone or is_short):
        raise _two_ways(wanted, f"in {clock.hour}h", f"at {clock.hour:02}:00")
    return wanted._replace(clock=clock._replace(style="24"))


def _minute(wanted: Wanted, local: datetime) -> int:
    """Return the minutes from the start of the day. Late at night, they run into the next."""
    if wanted.clock is None:
        return _PARTS[wanted.part][0] * 60 if wanted.part else local.hour * 60 + local.minute
    hour, minute, style = wanted.clock
    if minute > 59 or hour > (12 if style in {"am", "pm"} else 23):
        raise _no_such(wanted)
    if style in {"am", "pm"}:
        hour = hour % 12 + (12 if style == "pm" else 0)
    if wanted.part:
        _, first, last = _PARTS[wanted.part]
        step = 24 if style in {"am", "pm", "midnight"} or not 0 < hour <= 12 else 12
        hours = [each for each in range(hour, last + 1, step) if each >= first]
        if not hours:
            raise _no_such(wanted)
        is_this_night = wanted.ahead == 0 and hours[0] - 24 > local.hour
        is_noon = wanted.part == "morning" and hour == 12 and style != "pm"
        if is_noon:
            raise _two_ways(wanted, "00:00", "12:00")
        return (hours[0] - (24 if is_this_night else 0)) * 60 + minute
    if style == "midnight":
        if wanted.weekdays or (wanted.has_day and wanted.ahead != 0):
            raise _two_ways(wanted, "00:00", "23:59")
        return DAY_MINUTES + minute if wanted.ahead == 0 else minute % DAY_MINUTES
    if style in {"bare", "colon"} and 0 < hour < 12:
        is_today = wanted.ahead == 0 or not (wanted.has_day or wanted.every)
        has_passed = is_today and hour * 60 + minute <= local.hour * 60 + local.minute
        if has_passed and wanted.ahead == 0 and style == "bare":
            hour += 12
        elif hour < MORNING_FROM_HOUR or (style == "bare" and has_passed):
            early, late = (divmod(each * 60 + minute, 60) for each in (hour, hour + 12))
            raise _two_ways(wanted, "{:02}:{:02}".format(*early), "{:02}:{:02}".format(*late))
    return hour * 60 + minute


def _day(wanted: Wanted, local: datetime, minute: int) -> date:
    today = local.date()
    # The first day on which that minute is still to come.
    soonest = today + timedelta(minute <= local.hour * 60 + local.minute)
    period = wanted.delay or wanted.next_period
    if (wanted.delay and wanted.next_period) or (wanted.next_period and wanted.ahead is not None):
        raise _no_such(wanted)
    if period and period.seconds % DAY_SECONDS:
        raise _no_such(wanted)
    day = None if wanted.ahead is None else today + timedelta(wanted.ahead)
    if period:
        day = add_months(day or today, period.months) + timedelta(seconds=period.seconds)
    if wanted.date:
        if day and not (wanted.next_period and wanted.next_period.months):
            named = _date(wanted, wanted.date, today, soonest)
            if named != day:
                raise _two_ways(wanted, str(day), str(named))
        elif day:
            start = day.replace(day=1, month=day.month if wanted.next_period == Duration(1) else 1)
            day = _date(wanted, wanted.date, start, start)
        else:
            day = _date(wanted, wanted.date, today, soonest)
    if wanted.weekday is None:
        return day or soonest
    if day is None:
        return _weekday(wanted, wanted.weekday, today, soonest)
    if wanted.next_period == WEEK:
        return day + timedelta(wanted.weekday - day.weekday())
    if day.weekday() != wanted.weekday:
        raise Refusal(
            'The weekday in "{words}" does not match its date, {day}.',
            words=shorten(wanted.words, 60),
            day=zones.describe_day(day),
        )
    return day


def _weekday(wanted: Wanted, weekday: int, today: date, soonest: date) -> date:
    start = {"this": today, "next": today + timedelta(1)}.get(wanted.which, soonest)
    day = start + timedelta((weekday - start.weekday()) % 7)
    if wanted.which == "le":
        raise _two_ways(wanted, zones.DAYS_FR[weekday], f"chaque {zones.DAYS_FR[weekday]}")
    # While this week's Friday is still to come, people disagree on which is "next Friday".
    if wanted.which == "next" and weekday > today.weekday():
        raise _two_ways(wanted, str(day), str(day + timedelta(7)))
    return day


def _date(wanted: Wanted, given: Date, today: date, soonest: date) -> date:
    """Return the next date that matches.

    Today's date is returned even if the hour has passed, so that the time is refused as past.
    """
    readings = {(given.day, given.month)}
    if given.may_swap and given.month:
        readings.add((given.month, given.day))
    found = set()
    for day, month in readings:
        if month is None:
            months = (add_months(soonest, ahead) for ahead in range(3))
            candidates = [(each.year, each.month) for each in months]
        else:
            years = range(today.year, today.year + AHEAD_MAX_YEARS)
            candidates = [(year, month) for year in (years if given.year is None else [given.year])]
        for year, number in candidates:
            with contextlib.suppress(ValueError):
                each = date(year, number, day)
                if given.year or each >= (today if month else soonest):
                    found.add(each)
                    break
    if not found:
        raise _no_such(wanted)
    if len(found) > 1:
        raise _two_ways(wanted, *map(str, sorted(found)))
    only = found.pop()
    _check_distance((only - today).days * DAY_SECONDS)
    return max(only, today - timedelta(2))  # Any earlier day is refused alike, as past.


def _repeat(wanted: Wanted, every: Duration, local: datetime, minute: int) -> Repeat:
    days, odd_seconds = divmod(every.seconds, DAY_SECONDS)
    if odd_seconds or bool(days) == bool(every.months):
        raise Refusal("A reminder repeats by whole days, weeks or months, and once a day at most.")
    weekdays = wanted.weekdays
    if wanted.weekday is not None and not (
        wanted.is_start or wanted.which == "next" or weekdays or days % 7
    ):
        weekdays, wanted = (wanted.weekday,), wanted._replace(weekday=None)
    is_anchor = wanted.is_start or (every.months and wanted.date and wanted.weekday is None)
    if (wanted.has_day and not is_anchor) or (weekdays and (every.months or days % 7)):
        raise _no_such(wanted)
    if not wanted.has_day and (days == 1 or (weekdays and days == 7)) and 0 <= minute < DAY_MINUTES:
        return Repeat(minute, weekdays, days)
    late, minute = divmod(minute, DAY_MINUTES)
    first = _day(wanted, local, minute)
    if not (wanted.has_day or weekdays or days == 1):
        first = local.date()
    weekdays = tuple(sorted((each + late) % 7 for each in weekdays))
    while weekdays and first.weekday() not in weekdays:
        first += timedelta(1)
    day_of_month = wanted.date.day if wanted.date and not wanted.date.month else first.day
    if wanted.date and not wanted.date.month and every.months == 1:
        first = local.date()  # Count from today, so that "the 31st" does not skip a shorter month.
    return Repeat(minute, weekdays, days, every.months, first.toordinal(), day_of_month)


def _two_ways(wanted: Wanted, one: str, other: str) -> Refusal:
    return Refusal(
        '"{words}" could mean {one} or {other}. Write the one that you mean.',
        words=shorten(wanted.words, 60),
        one=one,
        other=other,
    )


def _no_such(wanted: Wanted) -> Refusal:
    return Refusal(
        'There is no such time as "{words}". If part of that is your text, put the text in quotes.',
        words=shorten(wanted.words, 60),
    )
