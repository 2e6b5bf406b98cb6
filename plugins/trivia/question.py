"""A question: how it is shown, its hints, and which lines answer it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from mediabot.plugin import fold_accents, plain

DIFFICULTIES = ("easy", "medium", "hard")
HINTS = 2
OTHER_WORDS_MAX = 3  # "I think it's Oslo" is an answer, and a list of capitals is not.
LETTERS = "ABCDEF"

_ARTICLES = {"the", "a", "an", "le", "la", "les", "l", "el", "los", "las"}
_THOUSANDS = re.compile(r"(?<=\d)[, ](?=\d{3}(?!\d))")
_CONTRACTION = re.compile(r"['\u2019](?=s\b)")
# A number keeps its sign and its decimals, and C, C# and C++ stay three words.
_WORD = re.compile(r"(?<!\w)-?\d+(?:[.,]\d+)*(?!\w)|[^\W_]+[+#]*")


class Question(NamedTuple):
    text: str
    answers: Sequence[str]  # The first is the one shown.
    category: str = ""
    difficulty: str = ""
    choices: Sequence[str] = ()  # If it has any, the first answer is among them.

    def judge(self, line: str) -> bool | None:
        """Tell whether a line is the right answer or a wrong choice. None is any other talk."""
        said = _words(line)
        if not self.choices:
            return any(_holds(said, _words(answer)) for answer in self.answers) or None
        labels = zip(LETTERS.lower(), self.choices, strict=False) if self._has_letters else ()
        chosen = (
            [choice for letter, choice in labels if said == [letter]]
            or [choice for choice in self.choices if choice.casefold() == plain(line).casefold()]
            or [choice for choice in self.choices if _words(choice) == said]
            or [choice for choice in self.choices if _holds(said, _words(choice))]
        )
        return chosen[0] == self.answers[0] if len(chosen) == 1 else None

    def hint(self, number: int) -> str:
        """Return the hint of that number, from 1, which never gives the answer away."""
        if self.choices:
            wrong = [choice for choice in self.choices if choice != self.answers[0]]
            return self.listed(without=sorted(wrong)[: min(number, len(wrong) - 1)])
        answer = self.answers[0]
        places = [place for place, mark in enumerate(answer) if mark.isalnum()]
        hidden = places[min(1, len(places) // 2) if number == 1 else len(places) // 2 :]
        hidden = hidden or list(range(len(answer)))
        return "".join("_" if place in hidden else mark for place, mark in enumerate(answer))

    def listed(self, without: Sequence[str] = ()) -> str:
        return " | ".join(
            f"{letter}) {choice}" if self._has_letters else choice
            for letter, choice in zip(LETTERS, self.choices, strict=False)
            if choice not in without
        )

    @property
    def _has_letters(self) -> bool:
        """Tell whether to label the choices A, B, C. With `B) C`, `c` would be ambiguous."""
        return not {*LETTERS}.intersection(choice.upper() for choice in self.choices)


def _words(text: str) -> list[str]:
    text = _CONTRACTION.sub("", _THOUSANDS.sub("", fold_accents(plain(text))))
    return [word.replace(",", ".") for word in _WORD.findall(text)] or [text]


def _holds(said: list[str], answer: list[str]) -> bool:
    if answer[0] in _ARTICLES and len("".join(answer[1:])) > 1:
        answer = answer[1:]
    spare = len(said) - len(answer)
    if spare > (OTHER_WORDS_MAX if len(answer[0]) > 1 or answer[0].isdigit() or answer[1:] else 0):
        return False  # A letter by itself, such as "I" or "a", is in too many sentences.
    for start in range(spare + 1):
        if said[start : start + len(answer)] == answer:
            others = said[:start] + said[start + len(answer) :]
            return not any(word[-1].isdigit() for word in others)
    return False
