"""The grammar: each rule reads one piece of a time, such as a day, an hour or a zone.

Rules see text without case or accents. Where several match, the longest wins, and then the first.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from mediabot.plugin import DAY_SECONDS
from mediabot.services.durations import NUMBER_IN_WORDS, WORD_END, Duration, match_duration, number

from . import words
from .words import (
    ANY_WEEKDAY,
    DOUBTFUL_EN,
    FULL_WEEKDAY,
    MONTH,
    PART_OF_DAY,
    WEEKDAY,
)

WEEK = Duration(0, 7 * DAY_SECONDS)
DAY = Duration(0, DAY_SECONDS)

# Where `2030-01-15T18:00+02:00` has no space between its pieces.
ISO_JOINT = (
    r"(?:(?<=[0-9]t)(?=[0-9])|(?<=:[0-9]{2})(?=z\b|\+[0-9])"
    r"|(?:(?<=t[0-9]{2}:[0-9]{2})|(?<=:[0-9]{2}:00))(?=-[0-9]))"
)

Found = re.Match[str]
Facts = dict[str, Any]  # By the name of a field of `moments.Wanted`.


class Clock(NamedTuple):
    hour: int
    minute: int = 0  # Negative in "quarter to six".
    # "am" or "pm"; "24" for a 24-hour clock; "colon" for `5:30`; "bare" for `at 5`;
    # "hours" for `2h30`, which may also be a delay; "midnight".
    style: str = "24"


class Date(NamedTuple):
    day: int
    month: int | None = None
    year: int | None = None
    may_swap: bool = False  # In `03/04`, either number may be the month.


class Piece(NamedTuple):
    start: int
    end: int
    facts: Facts
    is_weak: bool  # It is a time only at the very start, or right after another piece.


_RULES: list[tuple[str, Callable[[Found], Facts], bool]] = []


def _rule(pattern: str, read: Callable[[Found], Facts], *, weak: bool = False) -> None:
    _RULES.append((rf"(?:{pattern})(?:{WORD_END}|{ISO_JOINT})", read, weak))


def piece_at(folded: str, start: int) -> Piece | None:
    found = [*_lengths(folded, start)]
    for pattern, read, is_weak in _RULES:
        if match := re.compile(pattern).match(folded, start):
            found.append(Piece(start, match.end(), read(match), is_weak))
    return max(found, key=lambda piece: piece.end, default=None)


def _lengths(folded: str, start: int) -> Iterator[Piece]:
    """Read a delay, or a repeat such as `every 3 days`."""
    lead = re.compile(
        r"(?:(in|dans|ds|d'ici|after) (?:about |around |like |environ |exactly |another )?|(\+)"
        r"|(every|each|tou(?:te)?s les|chaque) )?"
    ).match(folded, start)
    if not lead or not (found := match_duration(folded, lead.end())):
        return
    length, end = found
    tail = re.compile(r" (?:from now|later|plus tard)\b|('? time)\b| from(?= to(?:day|morrow)\b)")
    after = tail.match(folded, end)
    if lead[3]:
        yield Piece(start, end, {"every": length}, False)
    elif lead[0] or (after and not after[1]):
        yield Piece(start, after.end() if after else end, {"delay": length}, False)
    elif start == 0 and re.match(r"[0-9]", folded) and not re.fullmatch(_HOURS, folded[:end]):
        yield Piece(start, end, {"delay": length}, True)


# Days.
_FROM = r"(?:(?P<start>starting(?: on| from)?|a partir d[eu]|des) )?"
_ON = rf"{_FROM}(?:(?:on|le) )?"
_TOMORROW = r"tomm?orr?ow|tmrw?|tmw|2morrow|demain"
_DAY_NUMBER = r"(?P<day>[0-9]{1,2}|first|premier)(?:st|nd|rd|th|er)?"
_NO_HOUR = r"(?! ?(?:[ap]\.?m|h|heures?)\b)"
_YEAR = rf"(?:,? (?P<year>(?:19|2[01])[0-9]{{2}}){_NO_HOUR})?"


def _day(found: Found, **facts: object) -> Facts:
    return facts | ({"is_start": True} if found["start"] else {})


def _weekday(found: Found) -> Facts:
    which = re.search(r"\b(?:(next|prochain)|this(?! coming)|ce)\b", found[0])
    facts = _day(found, weekday=words.weekday(found["name"]))
    if not which and re.match(f"le {FULL_WEEKDAY}", found[0]):
        return facts | {"which": "le"}
    return facts | ({"which": "next" if which[1] else "this"} if which else {})


def _date(found: Found) -> Facts:
    parts = found.groupdict()
    name, year = parts.get("month"), parts.get("year")
    month = (int(name) if name.isdecimal() else words.month(name)) if name else None
    full_year = int(year) + (2000 if len(year) == 2 else 0) if year else None
    day = int(found["day"]) if found["day"].isdecimal() else 1
    return _day(found, date=Date(day, month, full_year, "mark" in parts))


_rule(rf"{_FROM}(?:later )?(?:today|aujourd'? ?hui|auj|ajd)", lambda found: _day(found, ahead=0))
_rule(rf"{_FROM}(?:{_TOMORROW})", lambda found: _day(found, ahead=1))
_rule(
    rf"{_FROM}(?:(?:the )?day after (?:{_TOMORROW})|apres[- ]demain)",
    lambda found: _day(found, ahead=2),
)
_rule(rf"{_ON}(?:(?:this coming|this|next|ce) )?(?P<name>{WEEKDAY})(?: prochain)?", _weekday)
_rule(rf"{_FROM}(?:on|this|next) (?P<name>{DOUBTFUL_EN})", _weekday)
_rule(
    rf"{_FROM}(?P<name>{ANY_WEEKDAY})(?=,? (?:(?:at |a |@ ?)?(?:[0-9]|noon|midi)"
    rf"|{PART_OF_DAY}\b|{MONTH} [0-9]))(?<!mar(?= [0-9]{{2}} ))(?<!mar(?= [0-9] ))",
    _weekday,
    weak=True,
)
_rule(r"(?:of )?next week|(?:de )?(?:la )?semaine prochaine", lambda _: {"next_period": WEEK})
_rule(r"(?:of )?next month|(?:le |du )?mois prochain", lambda _: {"next_period": Duration(1)})
_rule(r"next year|l'an prochain|l'annee prochaine", lambda _: {"next_period": Duration(12)})
_rule(rf"{_ON}(?P<year>[0-9]{{4}})[-/.](?P<month>[0-9]{{1,2}})[-/.](?P<day>[0-9]{{1,2}})t?", _date)
_rule(rf"{_ON}(?:the )?{_DAY_NUMBER}(?: of | |-)?(?P<month>{MONTH})(?:\.(?= ))?{_YEAR}", _date)
_rule(rf"{_ON}(?P<month>{MONTH})\.? ?(?:the )?{_DAY_NUMBER}{_NO_HOUR}{_YEAR}", _date)
_NUMERIC = r"(?P<day>[0-9]{1,2})(?P<mark>[-/.])(?P<month>[0-9]{1,2})"
_rule(rf"{_ON}{_NUMERIC}(?P=mark)(?P<year>[0-9]{{4}}|(?<=/)[0-9]{{2}})", _date)
_rule(rf"{_FROM}(?:(?:on|le) |(?=[0-9]{{2}}/[0-9]{{2}}))(?=[0-9]+/){_NUMERIC}", _date)
_rule(rf"{_FROM}(?=[0-9]+/(?!7\b)){_NUMERIC}", _date, weak=True)
_rule(
    rf"{_FROM}(?:on the(?= [0-9]+[a-z])|le(?= [0-9])) {_DAY_NUMBER}(?! floor| etage)",
    _date,
)
_rule(
    rf"{_FROM}the (?P<day>[0-9]{{1,2}})(?:st|nd|rd|th)(?=$|,| (?:at|of|to|[0-9]))", _date, weak=True
)

_rule(rf"{_FROM}(?<=di |he |ay ){_DAY_NUMBER}(?= (?:a|at) [0-9])", _date, weak=True)

# Times of day.
_AT = r"(?:(?:at|a|vers|around|at around|at about) |@ ?)"
_HOUR = rf"(?P<hour>[0-9]{{1,2}}|{NUMBER_IN_WORDS})"
_HOURS = r"([0-9]|1[0-9]|2[0-3]|0[0-9])h([0-9]{2})?"
_HALF_DAY = r"(?P<half>[ap])(?:\.m\.?|m)"
_SHARP = r"(?: sharp| pile)?"
_FRENCH_MINUTES = {"et demie?": 30, "et quart": 15, "moins (?:le )?quart": -15}
_AFTER_HOUR = (
    rf"(?: (?P<fraction>{'|'.join(_FRENCH_MINUTES)})"
    rf"| moins (?P<less>[0-9]{{1,2}}|{NUMBER_IN_WORDS}))?"
)


def _clock(found: Found, style: str) -> Facts:
    parts = found.groupdict()
    hour = {"midi": 12, "noon": 12, "midday": 12}.get(found["hour"]) or number(found["hour"])
    minute = number(parts.get("minute") or "0") - number(parts.get("less") or "0")
    for form, minutes in _FRENCH_MINUTES.items():
        minute += minutes if re.fullmatch(form, parts.get("fraction") or "") else 0
    if offset := parts.get("offset"):
        minute = {"half": 30, "quarter": 15}.get(offset) or number(offset)
        minute *= -1 if parts["way"] == "to" else 1
    if parts.get("half"):
        style = f"{parts['half']}m"
    elif found["hour"] in {"midnight", "minuit"}:
        style = "midnight"
    elif "heure" in found[0] and not re.search("[0-9]{2}$|^0| 0", found[0]):
        style = "colon"  # "À 3 heures" is as often said of the afternoon.
    elif found["hour"].startswith("0") or (style != "hours" and re.match("a |vers ", found[0])):
        style = "24"
    return {"clock": Clock(hour, minute, style)}


def _clock_rule(pattern: str, style: str = "24", *, weak: bool = False) -> None:
    _rule(pattern + _SHARP, lambda found: _clock(found, style), weak=weak)


_MINUTE = r"(?P<minute>[0-9]{2})"
_SPOKEN_MINUTE = (
    rf"(?P<minute>[0-5][0-9]|(?=\w+ty|fifteen|trente|vingt|qu|cinq|dix){NUMBER_IN_WORDS})"
)
_clock_rule(rf"{_AT}?{_HOUR}(?:[:. ]?{_MINUTE})? ?{_HALF_DAY}")
_clock_rule(rf"{_AT}?(?P<hour>[0-9]{{1,2}}):{_MINUTE}(?::00)?h?", "colon")
_clock_rule(rf"{_AT}(?P<hour>[0-9]{{1,2}})\.{_MINUTE}", "colon")
_clock_rule(rf"{_AT}(?P<hour>[01][0-9]|2[0-3]){_MINUTE}(?: ?(?:h|hrs|hours))?")
_clock_rule(rf"{_AT}(?P<hour>[0-9]{{1,2}})h{_MINUTE}?{_AFTER_HOUR}")
_clock_rule(rf"(?P<hour>[5-9]|[01][0-9]|2[0-3])h{_MINUTE}?{_AFTER_HOUR}", "hours")
_clock_rule(rf"(?P<hour>[0-4])h{_MINUTE}?", "hours", weak=True)
_clock_rule(rf"{_AT}{_HOUR} ?(?:heures?|(?<= )h)(?: {_SPOKEN_MINUTE})?{_AFTER_HOUR}")
_clock_rule(rf"{_HOUR} (?:heures?|h)(?: {_SPOKEN_MINUTE})?{_AFTER_HOUR}", weak=True)
_clock_rule(rf"{_AT}?(?:12 )?(?P<hour>noon|midday|midnight|minuit){_AFTER_HOUR}")
_clock_rule(rf"{_AT}(?P<hour>midi)(?: {_SPOKEN_MINUTE})?{_AFTER_HOUR}")
_clock_rule(rf"(?P<hour>midi){_AFTER_HOUR}", weak=True)
_clock_rule(rf"{_AT}?{_HOUR} ?o'? ?clock(?: {_HALF_DAY})?", "bare")
_clock_rule(rf"(?:at |@ ?){_HOUR}(?: (?=[a-z]){_SPOKEN_MINUTE})?(?: {_HALF_DAY})?", "bare")
_clock_rule(rf"{_HOUR}(?= in the {PART_OF_DAY}| at night| tonight)", "bare", weak=True)
_clock_rule(
    rf"{_AT}?(?:a )?(?P<offset>half|quarter|(?:five|ten|twenty|5|10|20|25)(?= past)) "
    rf"(?P<way>past|to) {_HOUR}(?: ?{_HALF_DAY})?",
    "bare",
)

_rule(
    rf"(?:this|ce|cet|cette) (?P<part>{PART_OF_DAY})",
    lambda found: {"ahead": 0, "part": words.part_of_day(found["part"])},
)
_rule(r"(?:later )?(?:tonight|tonite)", lambda _: {"ahead": 0, "part": "night"})
_rule(r"ce midi", lambda _: {"ahead": 0, "clock": Clock(12)})
_rule(
    rf"(?:in the |at (?=night)|le |dans la |dans l'|l')(?P<part>{PART_OF_DAY})",
    lambda found: {"part": words.part_of_day(found["part"])},
)
_rule(
    rf"(?:du |au |de l'|de la |en )?(?P<part>{PART_OF_DAY})",
    lambda found: {"part": words.part_of_day(found["part"])},
    weak=True,
)

# Repeats.
_EVERY = r"(?:every|each|chaque|tou(?:te)?s les)"
_MORE_DAYS = rf"(?:(?:,? (?:and|et|&|to|through) |, ?|[-/]| ){ANY_WEEKDAY}s?(?![\w']))"
_PERIODS = {
    "day|jours?|daily|everyday|quotidiennement": DAY,
    "week|semaines?|weekly": WEEK,
    "month|mois|monthly": Duration(1),
    "year|ans?|annees?|yearly|annually": Duration(12),
    "hour|heures?|hourly|minutes?": Duration(0, 3600),
}


def _every(found: Found) -> Facts:
    period = next(each for names, each in _PERIODS.items() if re.fullmatch(names, found["period"]))
    times = 2 if " other " in found[0] else 1
    return {"every": Duration(period.months * times, period.seconds * times)}


def _on_weekdays(days: tuple[int, ...], weeks: int = 1) -> Facts:
    return {"every": Duration(0, weeks * WEEK.seconds), "weekdays": days}


_rule(rf"(?:of |de )?{_EVERY} (?:other )?(?P<period>{'|'.join(_PERIODS)})", _every)
# Before a noun, as in "daily stand-up", such a word may belong to the text.
_rule(
    r"(?P<period>(?:dai|week|month|year|annual|hour)ly|everyday|quotidiennement)"
    r"(?=$|[,:.!]| (?:at|a|on|to|de|starting)\b| [0-9@])",
    _every,
)
_rule(
    rf"{_EVERY} (?P<other>other )?(?P<days>{ANY_WEEKDAY}s?(?:(?! mon [a-z]{{4}}){_MORE_DAYS})*)",
    lambda found: _on_weekdays(words.weekdays(found["days"]), 2 if found["other"] else 1),
)
_rule(
    rf"(?:on |les )?{FULL_WEEKDAY}s{_MORE_DAYS}*|du {FULL_WEEKDAY} au {FULL_WEEKDAY}",
    lambda found: _on_weekdays(words.weekdays(found[0])),
)
_rule(
    rf"{_EVERY} (?:week ?day|work(?:ing)? ?day|jours? (?:de (?:la )?semaine|ouvres?))"
    r"|(?:on )?weekdays|en semaine",
    lambda _: _on_weekdays((0, 1, 2, 3, 4)),
)
_rule(
    rf"{_FROM}{_EVERY} {_DAY_NUMBER} (?:of the month|du mois)",
    lambda found: _date(found) | {"every": Duration(1)},
)
_rule(rf"{_EVERY} week-?ends?|(?:on )?weekends", lambda _: _on_weekdays((5, 6)))
_rule(
    rf"{_EVERY} (?P<part>{PART_OF_DAY})",
    lambda found: {"every": DAY, "part": words.part_of_day(found["part"])},
)
