"""Publication dates, and the dates that a question asks its sources to have.

The year of an event is not a year of publication. An unknown date stays unknown.
"""

import re
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from mediabot.services.timestamps import timestamp

from .words import words

_PUBLISHED_IN = re.compile(
    r"\b(?:(?:published|posted|publiee?s?|parue?s?|publications?) (?:in|during|en|from|de)"
    r"|(?:articles|papers|studies|reports|etudes|rapports) (?:from|dated|de|datant de))"
    r" ((?:19|20)\d\d)\b"
)
_DAYS_BACK = (
    (re.compile(r"\b(today|tonight|this morning|aujourd ?hui|ce matin|du jour)\b"), 0),
    (re.compile(r"\b(yesterday|hier)\b"), 1),
    (re.compile(r"\b(this week|cette semaine|de la semaine)\b"), 7),
    (re.compile(r"(?<!most )(?<!plus )\b(recent\w*|recemment|lately|this month|ce mois)\b"), 30),
    (re.compile(r"\b(latest news|dernieres (nouvelles|actualites|infos))\b"), 30),
)
# Questions about a lasting state, which an old reference page can answer as well as a new one.
_STANDING_FACT = re.compile(
    r"\b(open|opens|opening|closed?|closes|closing|hours|schedule|timetable|admission|tickets?"
    r"|prices?|costs?|fees?|population|still|how (tall|old|big|high)|ouverte?s?|ouvre|ouverture"
    r"|fermee?s?|horaires?|tarifs?|prix|coute|billets?|habitants|encore|toujours)\b"
)
_NEWS = re.compile(
    r"\b(news|announce\w*|happen\w*|incidents?|reports?|articles?|published|actualites?|annonce\w*"
    r"|publie\w*|rapports?|open source|recent\w*)\b"
)


class Window(NamedTuple):
    first: date
    last: date


def day_at(timestamp: float) -> date:
    return datetime.fromtimestamp(timestamp, UTC).date()


def window_of(question: str, today: date) -> Window | None:
    line = " ".join(words(question))
    if year := _PUBLISHED_IN.search(line):
        return Window(date(int(year[1]), 1, 1), date(int(year[1]), 12, 31))
    if _STANDING_FACT.search(line) and not _NEWS.search(line):
        return None
    days = max((days for pattern, days in _DAYS_BACK if pattern.search(line)), default=None)
    return None if days is None else Window(today - timedelta(days), today)


def admits(published: date | None, window: Window | None, today: date) -> bool:
    if published is None:
        return True
    return published <= today and (window is None or window.first <= published <= window.last)


def parse(text: str) -> date | None:
    at = timestamp(text)
    return None if at is None else day_at(at)
