"""Finds banned words, phrases and masks in a line.

Both sides are cut into tokens: a word, or any other single sign. Words and phrases are looked up
token by token in a tree, so their number costs nothing. A mask is tried only on a line that holds
the start of its longest fixed part.
"""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from mediabot.plugin import fold_accents, strip_formatting

CLUE_CHARS = 3

_INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u0640\u115f\u1160\u17b4\u17b5\u180b-\u180f"
    r"\u200b-\u200f\u202a-\u202e\u2060-\u206f\u2800\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff9-\ufffb"
    r"\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
# Letters with a stroke, which Unicode does not take apart, and Cyrillic and Greek letters that
# look Latin. Each pair is such a letter and its plain form.
_PAIRS = (
    "øo łl đd ħh \u0131i æae œoe \u2019' \u0430a \u0435e \u043eo \u0440p \u0441c \u0443y \u0445x "
    "\u0456i \u0458j \u0455s \u03bfo \u03b1a \u03b9i"
)
_PLAIN_LETTERS = {ord(pair[0]): pair[1:] for pair in _PAIRS.split()}
# Scripts that are written without spaces have a token for each character. Indian scripts have
# vowel signs, which are not `\w`.
_LETTER = r"[^\W_\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]|[\u0900-\u0963\u0970-\u0dff]"
_TOKEN = re.compile(rf"(?:{_LETTER})+|\S")
_MASK_TOKEN = re.compile(rf"(?:{_LETTER}|[*?])+|\S")
_MASK_PIECE = re.compile(r"[^*? ]+")


class Hit(NamedTuple):
    key: str
    start: int  # In tokens.
    end: int


def visible(text: str) -> str:
    """Drop formatting, and the characters that show nothing."""
    return _INVISIBLE.sub("", strip_formatting(text))


def _fold(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text.lower()
    # Styled capitals, such as the mathematical ones, get a case only once they are made plain.
    folded = fold_accents(visible(text)).lower()
    return folded.translate(_PLAIN_LETTERS)


def tokens_of(text: str) -> list[str]:
    return _TOKEN.findall(_fold(text))


def key_of(pattern: str) -> str:
    """Return a word, phrase or mask in the form in which it is compared."""
    return " ".join(_MASK_TOKEN.findall(re.sub(r"\*+", "*", _fold(pattern))))


def is_mask(key: str) -> bool:
    return "*" in key or "?" in key


def fixed_chars(key: str) -> int:
    return sum(map(len, _MASK_PIECE.findall(key)))


class _Mask:
    """A pattern with wildcards.

    A `*` matches within one word, as in `casino*`. It spans words if it stands alone, or if the
    mask both starts and ends with one.
    """

    def __init__(self, key: str) -> None:
        self.key = key
        self.clue = max(_MASK_PIECE.findall(key), key=len)[:CLUE_CHARS]
        if key[0] == key[-1] == "*":
            parts = [_fixed(part) for part in f" {key} ".split("*")[1:-1]]
        else:
            groups = itertools.groupby(key.split(), lambda word: word == "*")
            parts = [_whole(words) for is_gap, words in groups if not is_gap]
        self._parts = [re.compile(part) for part in parts]

    def spans(self, line: str) -> Iterator[tuple[int, int]]:
        """Take the earliest match of each part in turn, so nothing is ever tried twice."""
        end = 0
        while True:
            starts = []
            for part in self._parts:
                if (found := part.search(line, end)) is None:
                    return
                starts.append(found.start())
                end = found.end()
            yield starts[0], end


def _fixed(text: str) -> str:
    """Return a pattern for text with no `*`.

    A space at either end is matched but not consumed, since two parts may share it.
    """
    inner = r"\S".join(map(re.escape, text.strip().split("?")))
    before, after = r"(?<!\S)" * text.startswith(" "), r"(?!\S)" * text.endswith(" ")
    return before + inner + after if inner else ""


def _whole(words: Iterable[str]) -> str:
    def pattern(word: str) -> str:
        first, *others = map(_fixed, word.split("*"))
        middle = "".join(rf"(?>\S*?{piece})" for piece in others[:-1])
        return first + middle + "".join(rf"\S*{last}" for last in others[-1:])

    return r"(?<!\S)" + " ".join(map(pattern, words)) + r"(?!\S)"


class _Node(dict[str, "_Node"]):
    key = ""  # Of the word or phrase that ends here.


class Words:
    def __init__(self, keys: Iterable[str]) -> None:
        self._tree = _Node()
        self._masks: dict[str, list[_Mask]] = {}  # By `clue`, which a line must hold to match.
        for key in keys:
            if is_mask(key):
                mask = _Mask(key)
                self._masks.setdefault(mask.clue, []).append(mask)
            else:
                node = self._tree
                for token in key.split():
                    node = node.setdefault(token, _Node())
                node.key = key

    def find(self, text: str) -> list[Hit]:
        return self._hits(tokens_of(text))

    def censor(self, text: str) -> str:
        """Put stars in place of each word that has part in a hit."""
        if not self.find(text):
            return text
        words = strip_formatting(text).split()
        tokens = [(place, token) for place, word in enumerate(words) for token in tokens_of(word)]
        for hit in self._hits([token for _, token in tokens]):
            for place, _ in tokens[hit.start : hit.end]:
                words[place] = "***"
        return " ".join(words)

    def _hits(self, tokens: Sequence[str]) -> list[Hit]:
        hits = list(self._mask_hits(" ".join(tokens))) if self._masks else []
        if not self._tree.keys().isdisjoint(tokens):
            for start in range(len(tokens)):
                hits += self._phrases_at(tokens, start)
        return hits

    def _phrases_at(self, tokens: Sequence[str], start: int) -> Iterator[Hit]:
        """Punctuation between the words of a phrase does not hide it."""
        node = self._tree
        for place in range(start, len(tokens)):
            if (child := node.get(tokens[place])) is not None:
                node = child
                if node.key:
                    yield Hit(node.key, start, place + 1)
            elif tokens[place][0].isalnum() or not (node and tokens[start][0].isalnum()):
                return

    def _mask_hits(self, line: str) -> Iterator[Hit]:
        for clue in filter(line.__contains__, self._masks):
            for mask in self._masks[clue]:
                for start, end in mask.spans(line):
                    yield Hit(mask.key, line.count(" ", 0, start), line.count(" ", 0, end) + 1)
