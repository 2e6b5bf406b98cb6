"""Literal search in a `folded` column. What users type is never a pattern."""

from mediabot.text import fold_accents, plain

WORDS_MAX = 12  # Further ones are ignored.


def fold(text: str) -> str:
    return fold_accents(plain(text))


def has_all(words: str) -> tuple[str, list[str]]:
    """Return the SQL condition that a row holds each of these words, and its parameters."""
    # The longest is likely the rarest, and most rows then fail the first test.
    wanted = sorted(dict.fromkeys(fold(words).split()), key=len, reverse=True)[:WORDS_MAX]
    # An empty search matches every row, but a search for colour codes alone matches none.
    if not wanted:
        return "FALSE" if words.strip() else "TRUE", []
    return " AND ".join(["instr(folded, ?)"] * len(wanted)), wanted


def containing(text: str) -> str:
    """Return the pattern for `LIKE ? ESCAPE '\\'` that finds this very text anywhere."""
    return "%" + "".join("\\" * (letter in "\\%_") + letter for letter in text) + "%"
