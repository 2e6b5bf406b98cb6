"""Finds the names in a text, and tells whether another text holds them.

A name is a run of capitalised words. Case and accents do not count, and a word's ending may differ:
"German" stands for "Germany". Across languages, "Moscou" also stands for "Moscow".
"""

import difflib
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from mediabot.plugin import fold_accents

from . import figures
from .words import key_words, word_set, words

SHARED_LETTERS = 5  # Two words that begin with this many of the same letters are one name.
TRANSLATED_LIKENESS = 0.7
MISTYPED_MIN_LETTERS = 6  # A shorter name with a letter more or less is often another name.

# Names that the rules above do not join: English, French and Spanish forms, and their adjectives.
_SAME = """
    us usa america american americain americaine united states etats unis estados unidos
    uk britain british britannique bretagne united kingdom royaume uni reino unido
    england english angleterre anglais anglaise inglaterra ingles
    scotland scottish ecosse ecossais escocia|wales welsh galles gallois gales
    ireland irish irlande irlandais irlanda|france french francais francaise francia
    germany german allemagne allemand allemande alemania aleman
    spain spanish espagne espagnol espana
    netherlands dutch holland pays bas neerlandais paises bajos|switzerland swiss suisse suiza
    sweden swedish suede suedois suecia|norway norwegian norvege noruega
    denmark danish danemark danois dinamarca|poland polish pologne polonais polonia
    greece greek grece grec grecque grecia|austria autriche autrichien|hungary hongrie hungria
    italy italian italie italia|turkey turkish turquie turc|china chinese chine chinois
    india indian inde|korea korean coree corea|morocco maroc marruecos|lebanon liban
    london londres|geneva geneve ginebra|warsaw varsovie varsovia|beijing pekin|cairo caire
    earth terre tierra|moon lune luna|sun soleil sol|god dieu dios
    north northern nord norte|south southern sud sur|east eastern orient|west western ouest oeste
    new nouveau nouvelle nueva|sea mer|lake lac|mount mont|king roi|queen reine|saint st
    world mondiale monde mundial|war guerre guerra|middle moyen|great grand grande
    un onu|eu ue|nato otan|dna adn|aids sida|hiv vih|ussr urss|ai ia
    monday lundi lunes|tuesday mardi martes|wednesday mercredi miercoles|thursday jeudi jueves
    friday vendredi viernes|saturday samedi sabado|sunday dimanche domingo
"""
_GROUPS = [frozenset(group.split()) for group in re.split(r"[|\n]", _SAME)]
# What kind of place or body a name is. A source may leave it out: "Kent" for "Kent County".
_KINDS = word_set("""
    borough city county district island islands prefecture province region river township
    co company corp corporation inc limited ltd
""")
_TOKEN = re.compile(r"[^\W_]+|[.!?:;,()]")
_OPENS_A_SENTENCE = frozenset(".!?:")


class Name(NamedTuple):
    written: str
    words: tuple[str, ...]  # Folded.
    is_doubtful: bool  # It is one word that opens a sentence, and so may be any word.
    place: tuple[str, ...]  # The word before it and the two after, to spot a swapped name.


def names_in(text: str) -> Iterator[Name]:
    tokens = [".", *_TOKEN.findall(text), ".", "."]
    start = 0
    for at, token in enumerate(tokens):
        if _is_capitalised(token):
            start = start or at
        elif start:
            run, opens = tokens[start:at], tokens[start - 1] in _OPENS_A_SENTENCE
            place = (tokens[start - 1], *tokens[at : at + 2])
            is_doubtful = opens and len(run) == 1 and run[0][1:].islower()
            yield Name(" ".join(run), tuple(map(fold_accents, run)), is_doubtful, place)
            start = 0


def _is_capitalised(token: str) -> bool:
    if len(token) < 2 or not token[0].isupper() or figures.is_figure_word(fold_accents(token)):
        return False
    return token.isupper() or bool(key_words(token))


def is_name_on(name: Name, page: str) -> bool:
    """Tell whether a page capitalises a doubtful word within a sentence, and never otherwise."""
    word = re.escape(name.written)
    is_inside = re.search(rf"{word}(?<=[\w,] {word})\b", page)
    return bool(is_inside) and not re.search(rf"{word.lower()}(?<!\w{word.lower()})\b", page)


def is_mistyped_in(written: str, text: str) -> bool:
    """Tell whether a word is a name of the text with a letter added, dropped or moved.

    A changed letter does not count: "Iceland" is no slip for "Ireland".
    """
    word = fold_accents(written)
    return len(word) >= MISTYPED_MIN_LETTERS and any(
        word in _shortened(other)
        or other in _shortened(word)
        or (sorted(word) == sorted(other) and _shortened(word) & _shortened(other))
        for name in names_in(text)
        for other in name.words
        if other[0] == word[0]
    )


def is_abbreviation_in(written: str, text: str) -> bool:
    """Tell whether capitals are the initials of a name in the text: "JO", "Jeux olympiques"."""
    if not (written.isupper() and written.isalpha()):
        return False
    rest = "".join(rf"\w{{2,}}[ -](?i:{letter})" for letter in written[1:])
    return bool(re.search(rf"\b{written[0]}{rest}\w{{3}}", text))


def _shortened(word: str) -> set[str]:
    return {word[:at] + word[at + 1 :] for at in range(len(word))}


class Vocabulary:
    """The words of a text, in which to look for names."""

    def __init__(self, texts: Sequence[str], *, is_translated: bool = False) -> None:
        self._text = " . ".join(texts)
        self._is_translated = is_translated
        self._words = set(words(self._text))
        self._starts = {word[:SHARED_LETTERS] for word in self._words}

    def holds(self, name: Name) -> bool:
        """A source may shorten a name: to its last word ("Tesla"), or to its initials."""
        if len(name.words) > 1 and "".join(word[0] for word in name.words) in self._acronyms:
            return True
        found = [self._holds_word(word) for word in name.words]
        if name.written.isupper() and not found[-1]:
            return name.words[-1] in self._initials
        if name.words[-1] in _KINDS and len(found) > 1:
            found.pop()
        return found[-1] or sum(found) * 2 > len(found)

    def _holds_word(self, word: str) -> bool:
        if word[:SHARED_LETTERS] in self._starts or {f"{word}s", word.rstrip("s")} & self._words:
            return True
        if any(word in group and not self._capitals.isdisjoint(group) for group in _GROUPS):
            return True
        return self._is_translated and bool(
            difflib.get_close_matches(word, self._capitals, 1, TRANSLATED_LIKENESS)
        )

    @cached_property
    def _capitals(self) -> set[str]:
        """Return the words that may be names: capitalised words, and any of four letters or more.

        A short word needs its capital, or "us" would stand for "America". A longer word does not,
        because French and Spanish use fewer capitals.
        """
        found = {word for name in self._names for word in name.words}
        return found | {word for word in self._words if len(word) > 3}

    @cached_property
    def _names(self) -> list[Name]:
        return list(names_in(self._text))

    @cached_property
    def _acronyms(self) -> set[str]:
        return {fold_accents(each) for each in re.findall(r"\b[A-Z]{2,6}\b", self._text)}

    @cached_property
    def _initials(self) -> str:
        phrases = re.split(r"[.,;:()]| (?!of |and |de |for )[a-z]", self._text)
        return " ".join("".join(re.findall(r"\b[A-Z]", each)) for each in phrases).lower()
