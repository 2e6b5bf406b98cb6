"""The names of days and months, as patterns for text without case or accents."""

import re

from ..zones import DAYS_EN, DAYS_FR

MONTHS = (
    "january|janvier|janv?",
    "february|fevrier|feb|fevr?",
    "march|mars?",
    "april|avril|apr|avr",
    "may|mai",
    "june?|juin",
    "july?|juillet|juil",
    "august|aout|aug",
    "september|septembre|sept?",
    "october|octobre|oct",
    "november|novembre|nov",
    "december|decembre|dec",
)
MONTH = f"(?:{'|'.join(MONTHS)})"
FULL_WEEKDAY = f"(?:{'|'.join(DAYS_EN + DAYS_FR)})"
WEEKDAY = rf"(?:{FULL_WEEKDAY}|(?:tues?|weds?|thu|thurs?|fri|lun|ven)\.?)"
# These short names of days are also ordinary words, or people's names.
DOUBTFUL_EN = "mon|sat|sun"
DOUBTFUL_FR = "mar|mer|jeu|sam|dim"
ANY_WEEKDAY = rf"(?:{WEEKDAY}|(?:{DOUBTFUL_EN}|{DOUBTFUL_FR})\.?)"
PARTS_OF_DAY = {
    "morning": "mornings?|matins?|matinee|mat",
    "afternoon": "afternoons?|apres[- ]midis?|aprem",
    "evening": "evenings?|soirs?|soiree",
    "night": "nights?|nuits?",
}
PART_OF_DAY = f"(?:{'|'.join(PARTS_OF_DAY.values())})"


def month(word: str) -> int:
    return next(place for place, names in enumerate(MONTHS, 1) if re.fullmatch(names, word))


def weekday(word: str) -> int | None:
    """Return the day that three letters or more stand for. Monday is 0."""
    word = word.lower().removesuffix(".").removesuffix("s")
    names = enumerate(DAYS_EN + DAYS_FR)
    return next((day % 7 for day, name in names if len(word) > 2 and name.startswith(word)), None)


def weekdays(text: str) -> tuple[int, ...]:
    """Return the days in a list such as `mon, wed and fri`, or a range such as `mon-fri`."""
    days: list[int] = []
    is_range = False
    for word in re.findall(r"[a-z]+|-", text):
        if (day := weekday(word)) is None:
            is_range = word in {"-", "to", "through", "au"}
        elif is_range and days:
            days += [(days[-1] + step) % 7 for step in range(1, (day - days[-1]) % 7 + 1)]
        else:
            days.append(day)
    return tuple(sorted(set(days)))


def part_of_day(word: str) -> str:
    return next(part for part, names in PARTS_OF_DAY.items() if re.fullmatch(names, word))
