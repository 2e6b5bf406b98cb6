"""Reads lengths of time in English and French: `2h30m`, `an hour and a half`, `trois jours`.

A number with no unit is never a length of time. Patterns are compiled when first used.
"""

import re
from typing import NamedTuple

from mediabot.text import DAY_SECONDS, fold_accents

MONTH_SECONDS = 30 * DAY_SECONDS  # For callers that have no calendar.
YEAR_SECONDS = 365 * DAY_SECONDS
WORD_END = r"(?![\w'/%]|[-.,:]\w)"

_UNITS = {
    YEAR_SECONDS: "y|yrs?|years?|ans?|annees?",
    MONTH_SECONDS: "mos?|months?|mois",
    14 * DAY_SECONDS: "fortnights?",
    7 * DAY_SECONDS: "w|wks?|weeks?|sem|semaines?",
    DAY_SECONDS: "d|j|jrs?|days?|jours?",
    3600: "h|hrs?|hours?|heures?",
    60: "m|mns?|mins?|minutes?",
    1: "s|secs?|seconds?|secondes?",
}
_ONE_TO_NINETEEN = (
    "one|une?,two|deux,three|trois,four|quatre,five|cinq,six,seven|sept,eight|huit,nine|neuf,"
    "ten|dix,eleven|onze,twelve|douze,thirteen|treize,fourteen|quatorze,fifteen|quinze,"
    "sixteen|seize,seventeen|dix[- ]sept,eighteen|dix[- ]huit,nineteen|dix[- ]neuf"
)
_TENS = (
    "twenty|vingt,thirty|trente,forty|quarante,fifty|cinquante,sixty|soixante,seventy,eighty,ninety"
)
_VALUES = {
    **{names: value for value, names in enumerate(_ONE_TO_NINETEEN.split(","), 1)},
    **{names: value * 10 for value, names in enumerate(_TENS.split(","), 2)},
}
_SMALL = "|".join(reversed(_ONE_TO_NINETEEN.split(",")))
NUMBER_IN_WORDS = (
    r"(?:(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:[- ](?:one|two|three|four|five|six|seven"
    r"|eight|nine))?|(?:vingt|trente|quarante|cinquante|soixante)(?:[- ](?:et[- ]une?|deux|trois"
    rf"|quatre|cinq|six|sept|huit|neuf))?|{_SMALL})"
)
_AMOUNTS = {
    "(?:a )?half(?:[- ]an?)?[- ]|(?:une? )?demie?[- ]|(?:une? )?(?:1/2|½) ?(?:an? )?": 0.5,
    "(?:a )?quarter(?: of)?(?: an)?[- ]|(?:un quart|1/4) d'": 0.25,
    "(?:three|3)[- ]quarters of an |(?:(?:trois|3) quarts?|3/4) d'": 0.75,
    "a couple(?: of)? ": 2,
    "an? ": 1,
}
_PART = (
    rf"(?:(?P<digits>[0-9]{{1,7}}(?:[.,][0-9]{{1,2}})?) ?|(?P<phrase>{'|'.join(_AMOUNTS)})"
    rf"|(?P<words>{NUMBER_IN_WORDS}) )(?P<half>and a half )?"
    rf"(?P<unit>{'|'.join(_UNITS.values())})(?:{WORD_END}|(?=[0-9]))"
)
_FRACTION = rf" (?:(and a half|et demie?)|and a quarter|et quart){WORD_END}"
_BARE_MINUTES = (
    r"(?:(?<=h)|(?<=hr)|(?:(?<= h)|(?<=heure)|(?<=heures)) )"
    rf"([0-5][0-9]|(?=cinq|dix|qu|vingt|trente){NUMBER_IN_WORDS}){WORD_END}"
)


class Duration(NamedTuple):
    """Whole months are kept apart, since their length depends on the date."""

    months: int = 0
    seconds: int = 0

    @property
    def total_seconds(self) -> int:
        years, months = divmod(self.months, 12)
        return years * YEAR_SECONDS + months * MONTH_SECONDS + self.seconds


def parse_duration(text: str) -> int:
    """Return the seconds in a text that is a length of time and no more, or raise `ValueError`."""
    seconds, rest = split_duration(text)
    if seconds is None or rest:
        raise ValueError(text)
    return seconds


def split_duration(text: str) -> tuple[int | None, str]:
    """Return the seconds that a text starts with, if any, and the text after them."""
    found = match_duration(fold_in_place(text), 0)
    return (found[0].total_seconds, text[found[1] :].lstrip()) if found else (None, text)


def match_duration(folded: str, start: int) -> tuple[Duration, int] | None:
    """Return the length of time at a position of folded text, and where it ends."""
    months, seconds, end, last_unit = 0.0, 0.0, start, 0
    pattern = re.compile(rf"(?P<joint>,? (?:and |et )?)?{_PART}")
    while part := pattern.match(folded, end):
        unit = next(size for size, names in _UNITS.items() if re.fullmatch(names, part["unit"]))
        is_aside = part["phrase"] and part["joint"] in {" ", ", "}  # "in 2h a second coat"
        if last_unit and (unit >= last_unit or is_aside):  # "in 2h 3d printing"
            break
        amount, end, last_unit = _amount(part), part.end(), unit
        if fraction := re.compile(_FRACTION).match(folded, end):
            amount, end = amount + (0.5 if fraction[1] else 0.25), fraction.end()
        if unit >= MONTH_SECONDS:
            months += amount * (unit // MONTH_SECONDS)
        else:
            seconds += amount * unit
    if last_unit == 3600 and (minutes := re.compile(_BARE_MINUTES).match(folded, end)):
        seconds, end = seconds + number(minutes[1]) * 60, minutes.end()
    if end == start or folded[end : end + 1].isdigit():
        return None
    return Duration(int(months), round(seconds + months % 1 * MONTH_SECONDS)), end


def _amount(part: re.Match[str]) -> float:
    if phrase := part["phrase"]:
        amount = next(value for form, value in _AMOUNTS.items() if re.fullmatch(form, phrase))
    else:
        amount = number(part["words"]) if part["words"] else float(part["digits"].replace(",", "."))
    return amount + (0.5 if part["half"] else 0)


def number(text: str) -> int:
    """Read digits, or a match of `NUMBER_IN_WORDS`, whose words' values are added up."""
    if text.isdecimal():
        return int(text)
    words = re.split("[- ]", text)
    return sum(
        value for word in words for names, value in _VALUES.items() if re.fullmatch(names, word)
    )


def fold_in_place(text: str) -> str:
    """Drop case and accents, and keep every character at its position."""
    folded = (fold_accents(each) for each in text.replace("’", "'"))
    return "".join(new if len(new) == 1 else old for new, old in zip(folded, text, strict=True))
