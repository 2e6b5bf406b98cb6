"""Tells whether passages are about what was asked.

The question and each provider's query are phrasings of one subject, and any of them may match.
That is how an English page can be on the subject of a French question.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mediabot.plugin import fold_accents

from .names import is_abbreviation_in, is_mistyped_in, names_in
from .words import STEM_LETTERS, stem, stems

# The weight of a name or a number. Any other term is weighed by its length.
NAME_WEIGHT = 2 * STEM_LETTERS
NEAR_PART, PAGE_PART, RECURRING_PART = 0.35, 0.45, 0.2
SCORE_MIN = 0.27


class Found(NamedTuple):
    """Where the query's terms occur, for a set of passages."""

    text: str  # Their paragraphs and titles.
    near: frozenset[str]  # In that text.
    on_page: frozenset[str]
    recurring: frozenset[str]  # In a title or in several paragraphs, and so not there by chance.


class Phrasing(NamedTuple):
    weights: Mapping[str, int]  # Short terms weigh less, since they often match another word.
    names: Mapping[str, str]  # The words of its names as written, by their terms.

    @classmethod
    def of(cls, text: str) -> "Phrasing":
        weights = {
            term: NAME_WEIGHT if term.isdigit() else min(len(term), STEM_LETTERS)
            for term in stems(text)
        }
        names = {}
        for name in names_in(text):
            for word in () if name.is_doubtful else name.written.split():
                if (term := stem(fold_accents(word))) in weights:
                    names[term] = word
                    weights[term] = max(weights[term], NAME_WEIGHT // len(name.words))
        return cls(weights, names)

    def share(self, terms: frozenset[str]) -> float:
        return sum(self.weights.get(term, 0) for term in terms) / sum(self.weights.values())

    def is_met(self, found: Found) -> bool:
        respelt = {
            term
            for term, word in self.names.items()
            if term not in found.on_page
            and (is_mistyped_in(word, found.text) or is_abbreviation_in(word, found.text))
        }
        near, on_page = found.near | respelt, found.on_page | respelt
        if self.names and on_page.isdisjoint(self.names):
            return False
        score = NEAR_PART * self.share(near) + PAGE_PART * self.share(on_page)
        return score + RECURRING_PART * self.share(found.recurring) >= SCORE_MIN


class Subject:
    def __init__(self, phrasings: Sequence[str]) -> None:
        self._phrasings = [each for each in map(Phrasing.of, phrasings) if each.weights]

    def share(self, terms: frozenset[str]) -> float:
        """Return how much of the best matched phrasing these terms cover."""
        return max((each.share(terms) for each in self._phrasings), default=0.0)

    def is_met(self, found: Found) -> bool:
        return not self._phrasings or any(each.is_met(found) for each in self._phrasings)
