"""Turns the dates and clock times of a log into Unix time."""

import re
from datetime import date, datetime, time, tzinfo

from mediabot.text import DAY_SECONDS

JITTER_SECONDS = 120  # Lines may be this far out of order without the clocks having gone back.

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_DATES_IN_NAMES = (
    re.compile(r"(?<!\d)(?P<year>(?:19|20)\d\d)([-_./]?)(?P<month>\d\d)\2(?P<day>\d\d)(?!\d)"),
    re.compile(r"(?<!\d)(?P<day>\d\d)(?P<month>[A-Z][a-z]{2})(?P<year>\d{4})(?!\d)"),
)


def date_of(found: re.Match[str]) -> date:
    """Read the groups `year`, `month` and `day`. A bad date is a `ValueError`."""
    month = found["month"].lower()
    if not month.isdecimal() and month not in _MONTHS:
        raise ValueError(f"{found['month']} is not a month in English")
    number = int(month) if month.isdecimal() else _MONTHS.index(month) + 1
    return date(int(found["year"]), number, int(found["day"]))


def date_in_name(name: str) -> date | None:
    for pattern in _DATES_IN_NAMES:
        if found := list(pattern.finditer(name)):
            try:
                return date_of(found[-1])
            except ValueError:
                return None
    return None


class LocalClock:
    """Converts one file's local times. In the hour that happens twice, it goes by line order."""

    def __init__(self, zone: tzinfo) -> None:
        self._zone = zone
        self._day: date | None = None
        self._midnight: int | None = None  # None on a day when the clocks change.
        self._last = 0

    def read(self, day: date, clock: str) -> int:
        moment = time.fromisoformat(clock)
        if day != self._day:
            start, end = self._unix(day, time.min), self._unix(day, time(23, 59, 59, fold=1))
            self._day, self._midnight = day, start if end - start == DAY_SECONDS - 1 else None
        if self._midnight is not None:
            self._last = self._midnight + moment.hour * 3600 + moment.minute * 60 + moment.second
            return self._last
        first, second = self._unix(day, moment), self._unix(day, moment.replace(fold=1))
        if second < first:
            raise ValueError(f"{self._zone} had no {clock} on {day}, so --zone is wrong")
        self._last = second if first < self._last - JITTER_SECONDS else first
        return self._last

    def _unix(self, day: date, moment: time) -> int:
        return int(datetime.combine(day, moment, self._zone).timestamp())
