"""Tells whether passages are about what was asked.

The question and each provider's query are phrasings of one subject, and any of them may match.
That is how an English page can be on the subject of a French question.
"""

from collections.abc import Sequence
from typing import NamedTuple

from .names import names_in
from .words import stems

PAGE_SHARE = 0.3  # Of a phrasing's terms, anywhere on the passages' pages.
COMBINED_SHARE = 0.6  # That share, added to the share in their paragraphs and titles.


class Phrasing(NamedTuple):
    terms: frozenset[str]
    name_terms: frozenset[str]

    @classmethod
    def of(cls, text: str) -> "Phrasing":
        names = " ".join(name.written for name in names_in(text) if not name.is_doubtful)
        return cls(frozenset(stems(text)), frozenset(stems(names)))

    def share(self, found: frozenset[str]) -> float:
        return len(self.terms & found) / len(self.terms)


class Subject:
    def __init__(self, phrasings: Sequence[str]) -> None:
        self._phrasings = [each for each in map(Phrasing.of, phrasings) if each.terms]

    def share(self, found: frozenset[str]) -> float:
        """Return how much of the best matched phrasing these terms cover."""
        return max((each.share(found) for each in self._phrasings), default=0.0)

    def is_met(self, near: frozenset[str], on_page: frozenset[str]) -> bool:
        """Judge by the query's terms that are near the passages, and those on their pages."""
        return not self._phrasings or any(
            each.share(on_page) >= PAGE_SHARE
            and each.share(on_page) + each.share(near) >= COMBINED_SHARE
            and not (each.name_terms and each.name_terms.isdisjoint(on_page))
            for each in self._phrasings
        )
