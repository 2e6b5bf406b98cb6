"""A feed's word filter: `linux, open source, -sponsored`."""

import re

from mediabot.plugin import fold_accents

# Chinese, Japanese and Thai put no space between words, so there a word may start anywhere.
_LETTER = r"[^\W\u0e00-\u0e7f\u3040-\u9fff]"


def terms(word_filter: str) -> list[str]:
    """Split a filter at its commas or, if it has none, at the spaces outside double quotes."""
    found = (
        word_filter.split(",") if "," in word_filter else re.findall(r'-?"[^"]*"|\S+', word_filter)
    )
    return [term for each in found if (term := each.replace('"', "").strip()).strip("- ")]


def admits(word_filter: str, title: str) -> bool:
    """A title needs one of the wanted terms, if there are any, and none of those with a `-`."""
    title, all_terms = fold_accents(title), terms(fold_accents(word_filter))

    def holds(term: str) -> bool:
        return bool(re.search(f"(?<!{_LETTER}){re.escape(term)}(?!{_LETTER})", title))

    wanted = [term for term in all_terms if not term.startswith("-")]
    unwanted = (term[1:].strip() for term in all_terms if term.startswith("-"))
    return (not wanted or any(map(holds, wanted))) and not any(map(holds, unwanted))
