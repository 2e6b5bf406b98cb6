"""The console's page of a channel's activity. It reads counts, and never the log."""

from collections import Counter
from collections.abc import Mapping

from mediabot.plugin import (
    BOT_NICKS,
    CHANNEL_READER,
    Text,
    day_of,
)
from mediabot.services.console import charts, filters
from mediabot.services.console.charts import Bar
from mediabot.services.console.html import Node, tag
from mediabot.services.console.view import Page, View
from mediabot.services.console.widgets import day_label, folding, note, panel
from mediabot.services.core_storage import activity_queries, hour_queries

SPEAKERS_SHOWN = 15
DAILY_BARS_MAX = 90  # A longer period has only its months.
LINES = Text("Lines")

_EVER = "all"
_PERIODS = {
    **{str(days): Text("{days} d", days=days) for days in (7, 30, 90, 365)},
    _EVER: Text("All time"),
}
_WEEKDAYS = [
    *(Text("Mon"), Text("Tue"), Text("Wed"), Text("Thu")),
    *(Text("Fri"), Text("Sat"), Text("Sun")),
]


def _activity(view: View) -> Node:
    channel_id, today = view.channel.id, day_of(view.now)
    period = filters.choice(view, "days", _PERIODS, "30")
    days = range(0 if period == _EVER else today + 1 - int(period), today + 1)
    lines = hour_queries.by_day(view.db, channel_id)
    tabs = [
        tag(
            "a",
            label,
            href=f"?channel={channel_id}&days={name}",
            aria_current=name == period and "true",
        )
        for name, label in _PERIODS.items()
    ]
    return [
        tag("nav", tabs, class_="tabs", aria_label=Text("Period")),
        _by_day(lines, days) if len(days) <= DAILY_BARS_MAX else None,
        tag("div", _by_hour(view, days), _by_weekday(lines, days), class_="pair"),
        panel(Text("Top speakers"), charts.ranking(_speakers(view, days))),
        _by_month(lines, today),
        note(Text("Days and hours are in UTC. The ranking leaves out bots, as top does.")),
    ]


def _by_day(lines: Mapping[int, int], days: range) -> Node:
    bars = [Bar(day_label(day), lines.get(day, 0)) for day in days]
    return panel(Text("By day"), charts.columns(bars, LINES))


def _by_hour(view: View, days: range) -> Node:
    lines = hour_queries.by_hour_of_day(view.db, view.channel.id, days[0])
    bars = [Bar(f"{hour:02}:00", lines.get(hour, 0)) for hour in range(24)]
    return panel(Text("By hour"), charts.columns(bars, LINES))


def _by_weekday(lines: Mapping[int, int], days: range) -> Node:
    """Only whole weeks are counted, so that no weekday comes up more often than another."""
    known = range(max(days[0], min(lines, default=days[-1])), days.stop)
    whole_weeks = known[len(known) % 7 :] or known
    amounts: Counter[int] = Counter()
    for day in whole_weeks:
        amounts[filters.date_of(day).weekday()] += lines.get(day, 0)
    bars = [Bar(name, amounts[weekday]) for weekday, name in enumerate(_WEEKDAYS)]
    return panel(Text("By weekday"), charts.columns(bars, Text("Lines in whole weeks"), len(bars)))


def _by_month(lines: Mapping[int, int], today: int) -> Node:
    months = Counter({_month_of(today): 0})
    for day, count in lines.items():
        months[_month_of(day)] += count
    every = range(min(min(months), max(months) - 11), max(months) + 1)
    bars = [Bar(f"{month // 12}-{month % 12 + 1:02}", months[month]) for month in every]
    return panel(Text("Over the years"), charts.columns(bars, LINES))


def _month_of(day: int) -> int:
    date = filters.date_of(day)
    return 12 * date.year + date.month - 1


def _speakers(view: View, days: range) -> list[Bar]:
    channel = view.channel
    fold = folding(view, channel)
    bots = [fold(nick) for nick in view.config[BOT_NICKS]]
    leaders = dict(
        activity_queries.ranking(view.db, channel.id, days, SPEAKERS_SHOWN, bots).leaders
    )
    nicks = activity_queries.spellings(view.db, channel.id, leaders)
    return [Bar(nicks[key], count) for key, count in leaders.items()]


PAGES = [Page("activity", Text("Activity"), _activity, CHANNEL_READER, of_channel=True)]
