"""Replies in English and French.

Both wordings stand side by side where they are used, so neither can be left out or drift.
"""

from typing import Literal, NamedTuple

Language = Literal["en", "fr"]


class Text(NamedTuple):
    """One message in both languages."""

    en: str
    fr: str


def render(message: Text | str, language: Language) -> str:
    """Pick a wording. A plain string is somebody's own text, and is not translated."""
    if isinstance(message, str):
        return message
    return message.fr if language == "fr" else message.en


def yes_no(value: bool) -> Text:
    return Text("yes", "oui") if value else Text("no", "non")


def counted(number: int, one: Text, many: Text) -> Text:
    """Put a number before its noun. Zero is plural in English and singular in French."""
    return Text(
        f"{number} {(one if number == 1 else many).en}",
        f"{number} {(one if abs(number) < 2 else many).fr}",
    )


_UNITS = ((86400, "d", "j"), (3600, "h", "h"), (60, "min", "min"), (1, "s", "s"))


def span(seconds: float) -> Text:
    """Word a length of time by its two largest units: `3 d 4 h`."""
    left = max(0, int(seconds))
    first = next((place for place, unit in enumerate(_UNITS) if left >= unit[0]), 3)
    english: list[str] = []
    french: list[str] = []
    for size, en, fr in _UNITS[first : first + 2]:
        count, left = divmod(left, size)
        if count or not english:
            english.append(f"{count} {en}")
            french.append(f"{count} {fr}")
    return Text(" ".join(english), " ".join(french))
