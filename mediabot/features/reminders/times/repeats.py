"""When a repeating reminder is next due.

A time that a clock change skips falls an hour later. A time that happens twice means the first. A
day that a month lacks, such as the 31st, falls on the month's last day.
"""

import itertools
import json
from datetime import date, datetime, time, timedelta, tzinfo
from typing import NamedTuple


class Repeat(NamedTuple):
    minute: int  # Of the day.
    weekdays: tuple[int, ...] = ()  # Monday is 0. With these, `days` is a whole number of weeks.
    days: int = 1
    months: int = 0  # If set, it replaces `days`.
    first: int = 1  # The ordinal of the date from which the periods are counted.
    day_of_month: int = 0

    @classmethod
    def from_columns(cls, minute: int, weekday: int | None, rule: str) -> "Repeat":
        if rule:
            _, weekdays, *others = json.loads(rule)
            return cls(minute, tuple(weekdays), *others)
        return cls(minute) if weekday is None else cls(minute, (weekday,), 7)

    def columns(self) -> tuple[int, int | None, str]:
        """Return a reminder's `minute`, `weekday` and `rule`."""
        weekday = self.weekdays[0] if self.weekdays else None
        is_simple = self == self.from_columns(self.minute, weekday, "")
        return self.minute, weekday, "" if is_simple else json.dumps(self)

    def next_after(self, after: float, zone: tzinfo) -> float:
        today = datetime.fromtimestamp(after, zone).toordinal()
        dates = map(date.fromordinal, itertools.count(max(today, self.first)))
        times = (moment(day, self.minute, zone) for day in dates if self._falls_on(day))
        return next(at for at in times if at > after)

    def _falls_on(self, day: date) -> bool:
        first = date.fromordinal(self.first)
        if self.months:
            months = (day.year - first.year) * 12 + day.month - first.month
            return not months % self.months and day == add_months(day, 0, self.day_of_month)
        if self.weekdays:
            since_monday = (day - first).days + first.weekday()
            return day.weekday() in self.weekdays and since_monday % self.days < 7
        return not (day - first).days % self.days


def moment(day: date, minute: int, zone: tzinfo) -> float:
    return (datetime.combine(day, time(), zone) + timedelta(minutes=minute)).timestamp()


def add_months(day: date, months: int, day_of_month: int = 0) -> date:
    year, month = divmod(day.year * 12 + day.month + months, 12)
    last = date(year, month + 1, 1) - timedelta(1)
    return last.replace(day=min(last.day, day_of_month or day.day))
