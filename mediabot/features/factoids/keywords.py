"""Reads keywords, and the sentences that teach and ask for them."""

import re

from mediabot.plugin import Refusal, UsageError, lazy_pattern, one_line, plain

KEYWORD_MAX_CHARS = 64
KEYWORD_MAX_WORDS = 8

_VERB = lazy_pattern(r"\s(?:is|are|as|est|sont|es)\s", re.IGNORECASE)
_FOR_SOMEBODY = lazy_pattern(r"(.+?)(?: ?[>|@] ?| )@?([^\s>|@]+?)[:,]?")


def as_keyword(text: str) -> str | None:
    import unicodedata

    keyword = unicodedata.normalize("NFC", plain(text).strip("? "))
    if len(keyword) > KEYWORD_MAX_CHARS or len(keyword.split()) > KEYWORD_MAX_WORDS:
        return None
    has_substance = any(each.isalnum() or unicodedata.category(each) == "So" for each in keyword)
    return keyword if has_substance and "=" not in keyword else None


def read_lesson(text: str) -> tuple[str, str]:
    """Return the keyword and the value of `x = y` or `x is y`."""
    before, sign, value = text.partition("=")
    # In `docs is https://example.org/?page=1`, the sign is part of the value.
    if (verb := _VERB.search(before)) and not (sign and before.endswith(" ")):
        before, value = text[: verb.start()], text[verb.end() :]
    if not plain(value):
        raise UsageError
    keyword = as_keyword(before)
    if keyword is None:
        raise Refusal(
            "A keyword has a letter or a digit, and at most {words} words and {most} characters.",
            words=KEYWORD_MAX_WORDS,
            most=KEYWORD_MAX_CHARS,
        )
    return keyword, one_line(value.strip())


def readings(question: str) -> list[tuple[str, str]]:
    """Return what a question may be: a keyword, or else a keyword and the nick that it is for."""
    words = plain(question).strip("? ")
    split = _FOR_SOMEBODY.fullmatch(words)
    pairs = [(words, ""), *([(split[1], split[2])] if split else [])]
    return [(keyword, nick) for text, nick in pairs if (keyword := as_keyword(text))]
