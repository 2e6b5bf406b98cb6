"""Checks each sentence of an answer against the passages that the answer cites.

A figure must be in a cited passage. A name may also be in the paragraph around it, since a passage
often says "he" or "it". Both may come from the source's title or from the question.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from mediabot.plugin import ENGLISH

from . import figures, passages
from .names import Name, Vocabulary, is_name_on, names_in
from .words import key_words, language_of, stem

# Another passage is cited for a sentence if it supports this many more of its words.
ADDED_WORDS_MIN = 2
# A passage that holds this many of a sentence's names is on its subject, even in other words.
JOINED_NAMES_MIN = 3
ADDED_PASSAGES_MAX = 3  # For one sentence.
# The share of an answer's key words, not counting one, that must be in the catalogue. It applies
# only when both are in the same language.
SHARED_WORDS_MIN = 0.5
DISTINCT_WORDS_MIN = 0.4  # An answer with fewer is a model repeating itself.

_YEAR = re.compile(r"\b[12]\d{3}\b")


class Passage(NamedTuple):
    source_id: int
    position: tuple[int, int]
    text: str
    context: str  # Its paragraph, with those beside it when it is short.
    heading: str  # Its source's title, host and date.


class Verdict(NamedTuple):
    cited: list[Passage]  # Includes any passages that were found to support the answer better.
    missing: list[str]  # The answer's figures and names that the cited passages lack.
    is_grounded: bool  # The answer's wording comes from the cited passages.


def check(
    answer: str, question: str, cited: Sequence[Passage], catalogue: Sequence[Passage], pages: str
) -> Verdict:
    """`pages` is the sources' whole text. It only serves to tell names from other words."""
    cited, missing = list(cited), list[str]()
    for text in passages.sentences(answer):
        sentence = _Sentence(text, question, pages)
        for _ in range(ADDED_PASSAGES_MAX):
            if not (better := sentence.better_support(cited, catalogue)):
                break
            cited.append(better)
        missing += sentence.missing_from(cited)
    used = [each for each in cited if _stems(each.text) & _stems(answer)]
    if _is_translated(answer, cited) or not used:
        used = cited
    is_grounded = _is_grounded(answer, question, used, catalogue)
    return Verdict(used, list(dict.fromkeys(missing)), is_grounded)


class _Sentence:
    def __init__(self, text: str, question: str, pages: str) -> None:
        self._text = text
        self._question = question
        self._pages = pages
        self._capitalised = list(names_in(text))
        self._names = [name for name in self._capitalised if self._is_name(name)]
        named = _stems(" ".join(name.written for name in self._names))
        self._plain_words = {
            word for word in _stems(text) - named if word.isalpha()
        } - figures.STEMS

    def missing_from(self, cited: Sequence[Passage]) -> list[str]:
        given = [self._question, *(each.heading for each in cited)]
        texts = [*given, *(each.text for each in cited)]
        translated = _is_translated(self._text, cited)
        around = Vocabulary([*given, *(each.context for each in cited)], is_translated=translated)
        names = [name for name in self._names if not around.holds(name)] + self._replaced(cited)
        missing = figures.unsupported(self._text, *texts) + [name.written for name in names]
        return list(dict.fromkeys(missing))

    def better_support(
        self, cited: Sequence[Passage], catalogue: Sequence[Passage]
    ) -> Passage | None:
        """Return a passage that says what the cited ones do not.

        It is not enough that it holds a missing figure or name, since a swapped one is on the
        page too. It must also hold other words of the sentence that the cited passages lack.
        """
        lacking = self._plain_words.difference(*(_stems(each.text) for each in cited))
        missing = len(self.missing_from(cited))
        if not missing and len(lacking) * 2 <= len(self._plain_words):
            return None
        added = {each: len(lacking & _stems(each.text)) for each in catalogue}
        for passage in sorted(catalogue, key=lambda each: -added[each]):
            is_enough = added[passage] >= ADDED_WORDS_MIN
            if missing and lacking and any(passage.source_id == each.source_id for each in cited):
                is_enough = (
                    bool(added[passage]) or _is_header(passage, cited) or self._joins_names(passage)
                )
            if is_enough and (not missing or len(self.missing_from([*cited, passage])) < missing):
                return passage
        return None

    def _joins_names(self, passage: Passage) -> bool:
        """Tell whether a passage holds at least `JOINED_NAMES_MIN` of the sentence's names."""
        own = Vocabulary([passage.text])
        return len({name.words for name in self._names if own.holds(name)}) >= JOINED_NAMES_MIN

    def _is_name(self, name: Name) -> bool:
        return not name.is_doubtful or is_name_on(name, self._pages)

    def _replaced(self, cited: Sequence[Passage]) -> list[Name]:
        """Return the names that replace another name in a cited passage's wording."""
        own = Vocabulary([each.text for each in cited])
        kept = Vocabulary([self._text])
        places = {
            name.place
            for each in cited
            for name in names_in(each.text)
            if not kept.holds(name) and self._is_name(name)
        }
        return [name for name in self._capitalised if name.place in places and not own.holds(name)]


def _is_header(passage: Passage, cited: Sequence[Passage]) -> bool:
    """Tell whether a passage can supply the source's author or year.

    An article gives those once, and not in each sentence that relies on them.
    """
    gives_the_year = _YEAR.search(passage.text) and not any(_YEAR.search(p.text) for p in cited)
    return bool(gives_the_year) or not passage.text.rstrip('"”»)').endswith(".")


def _stems(text: str) -> set[str]:
    return set(map(stem, key_words(text)))


def _is_translated(text: str, cited: Sequence[Passage]) -> bool:
    """Tell whether a cited passage may be in another language than the text."""
    theirs = {language_of(each.context, ENGLISH) for each in cited}
    return any(language_of(text, language) != language for language in theirs)


def _is_grounded(
    answer: str, question: str, cited: Sequence[Passage], catalogue: Sequence[Passage]
) -> bool:
    said = key_words(answer)
    if not said or len(set(said)) < len(said) * DISTINCT_WORDS_MIN:
        return False
    if _is_translated(answer, cited):
        return True
    own = {each for each in _stems(answer) if each.isalpha()} - figures.STEMS
    has_figure = figures.has_any(answer)  # Figures have already been checked by value.
    if not has_figure and own.isdisjoint(_stems(" ".join(each.context for each in cited))):
        return False
    known = _stems(" ".join({question, *(f"{p.heading} {p.context}" for p in catalogue)}))
    return len(own & known) + has_figure >= (len(own) + has_figure - 1) * SHARED_WORDS_MIN
