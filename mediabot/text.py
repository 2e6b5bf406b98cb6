"""Pure helpers for text that comes from, or goes to, IRC."""

import re
import time
from collections.abc import Iterable
from typing import Any, cast

ELLIPSIS = "…"
DAY_SECONDS = 86400


class _LazyPattern:
    def __init__(self, source: str, flags: int) -> None:
        self._given = source, flags

    def __getattr__(self, name: str) -> Any:
        found = self.__dict__[name] = getattr(re.compile(*self._given), name)
        return found


def lazy_pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """Compile a pattern at its first use. It is for the modules that every start loads."""
    return cast(re.Pattern[str], _LazyPattern(source, flags))


_FORMATTING = lazy_pattern(
    r"\x03(?:\d\d?(?:,\d\d?)?)?|\x04(?:[0-9a-fA-F]{6}(?:,[0-9a-fA-F]{6})?)?"
    r"|[\x02\x0f\x11\x16\x1d\x1e\x1f]"
)
_BREAKS = lazy_pattern(r"[\t\n\v\f\r\x85\u2028\u2029]+")
# A terminal's escape sequences, controls other than formatting codes, halves of surrogate pairs,
# and the invisible characters that stay in force until closed: direction embeddings, overrides,
# isolates, and annotations.
_UNSAFE = lazy_pattern(
    r"\x1b(?:\[[0-?]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|\(B)|"
    r"[\x00\x01\x05-\x08\x0e\x10\x12-\x15\x17-\x1c\x7f-\x9f\ud800-\udfff"
    r"\u202a-\u202e\u2066-\u206f\ufff9-\ufffb]"
)


def one_line(text: str) -> str:
    """Make text safe inside an IRC line: no line break, NUL or CTCP mark. Formatting stays."""
    return text if text.isprintable() else _UNSAFE.sub("", _BREAKS.sub(" ", text))


def strip_formatting(text: str) -> str:
    return text if text.isprintable() else _FORMATTING.sub("", text)


def plain(text: str) -> str:
    """Reduce text to its words: one line, no formatting, single spaces."""
    return " ".join(strip_formatting(one_line(text)).split())


def fold_accents(text: str) -> str:
    """Drop case and accents, to compare words as people type them."""
    if text.isascii():
        return text.lower()
    import unicodedata

    letters = unicodedata.normalize("NFKD", text.casefold())
    for mark in filter(unicodedata.combining, set(letters)):  # Few, however long the text.
        letters = letters.replace(mark, "")
    return letters


def cut(text: str, max_bytes: int, encoding: str = "utf-8") -> tuple[str, str]:
    """Return the start that fits in `max_bytes`, ending on a word if it can, and the rest."""
    encoded = text[: max_bytes + 1].encode(encoding, "replace")
    if len(encoded) <= max_bytes:
        return text, ""
    fits = max(1, len(encoded[:max_bytes].decode(encoding, "ignore")))
    space = text.rfind(" ", fits // 2, fits + 1)
    return (text[:space], text[space + 1 :]) if space > 0 else (text[:fits], text[fits:])


def shorten(text: str, max_bytes: int) -> str:
    """Fit text in `max_bytes` of UTF-8, marking what was left out."""
    if not cut(text, max_bytes)[1]:
        return text
    return cut(text, max_bytes - len(ELLIPSIS.encode()))[0].rstrip() + ELLIPSIS


def pack(items: Iterable[str], separator: str = ", ", max_bytes: int = 380) -> list[str]:
    """Join items into as few lines as fit, never splitting one."""
    lines: list[str] = []
    for item in items:
        if lines and len((joined := lines[-1] + separator + item).encode()) <= max_bytes:
            lines[-1] = joined
        else:
            lines.append(item)
    return lines


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """Return the choice that `word` is probably a mistyping of."""
    import difflib

    matches = difflib.get_close_matches(word[:64], list(choices), n=1, cutoff=0.75)
    return matches[0] if matches else None


def day_of(timestamp: float) -> int:
    """Return the UTC day, counted from 1970."""
    return int(timestamp // DAY_SECONDS)


def utc_minute(timestamp: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(timestamp))


def starts_command(text: str, prefixes: str) -> bool:
    """Tell whether text opens with one of these marks, and then a letter or a digit."""
    return text[1:2].isalnum() and text[0] in prefixes
