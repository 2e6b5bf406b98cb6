"""Makes a new sentence from a brain's lines, by a Markov walk outward from one word.

A reply is never a learned line, a piece of a line that it was made from, or an echo of the prompt.
"""

from random import Random
from sqlite3 import Connection

from .emission import REPLY_MAX_BYTES, REPLY_MAX_CHARS
from .queries import Brain, fold_words

PROMPT_MAX_WORDS = 30  # Later ones are not looked up.
KEYWORDS_MAX = 3
HALF_MAX_WORDS = 20  # A walk that has not reached the end of a line by then is given up.
BEST_WORDS = 10
CANDIDATES = 3  # The best of these is said.
# Each round is the words of context, whether to start from a keyword, and the walks allowed.
# Two words read better; a young brain has too few shared pairs, and needs the later rounds.
ROUNDS = ((2, True, 8), (1, True, 8), (1, False, 8))


def compose(db: Connection, channel_id: int, prompt: str, random: Random) -> str | None:
    brain, asked = Brain(db, channel_id), fold_words(prompt)
    keywords = _keywords(brain, asked)
    for order, on_topic, walks in ROUNDS:
        found: list[str] = []
        for turn in range(walks):
            keyword = keywords[turn % len(keywords)] if on_topic and keywords else ""
            if reply := _Walk(brain, order, random).sentence(keyword, asked):
                found.append(reply)
            if len(found) == CANDIDATES:
                break
        if found:
            return max(found, key=lambda reply: _merit(fold_words(reply), keywords))
    return None


def _keywords(brain: Brain, asked: list[str]) -> list[str]:
    """Return the prompt's rarest known words. Among common ones, the longer says more."""
    counts = {word: brain.frequency(word) for word in asked[:PROMPT_MAX_WORDS] if len(word) > 2}
    known = [word for word, count in counts.items() if count]
    return sorted(known, key=lambda word: (counts[word], -len(word)))[:KEYWORDS_MAX]


def _merit(words: list[str], keywords: list[str]) -> float:
    topical = sum(KEYWORDS_MAX - rank for rank, word in enumerate(keywords) if word in words)
    repeats = len(words) - len(set(words))
    return topical - repeats / 2 - abs(len(words) - BEST_WORDS) / BEST_WORDS


def _places(words: list[str], run: list[str]) -> list[int]:
    return [place for place in range(len(words)) if words[place : place + len(run)] == run]


class _Walk:
    def __init__(self, brain: Brain, order: int, random: Random) -> None:
        self._brain = brain
        self._order = order
        self._random = random
        self._sources: set[str] = set()

    def sentence(self, keyword: str, asked: list[str]) -> str | None:
        brain, random = self._brain, self._random
        line = brain.line_with([keyword], random) if keyword else brain.any_line(random)
        tokens = line.split()
        if not tokens:
            return None
        self._sources.add(line)
        start = random.choice(_places(fold_words(line), [keyword]) or range(len(tokens)))
        start = min(start, len(tokens) - self._order)
        end = start + self._order
        core = tokens[start:end]
        after = self._extend(core, tokens[end:], 1)
        before = self._extend(core[::-1], tokens[:start][::-1], -1)
        if after is None or before is None:
            return None
        text = " ".join([*before[::-1], *core, *after])
        fits = len(text) <= REPLY_MAX_CHARS and len(text.encode()) <= REPLY_MAX_BYTES
        return text if fits and self._is_new(fold_words(text), asked) else None

    def _extend(self, core: list[str], ahead: list[str], way: int) -> list[str] | None:
        """Walk to the end of a line, or its start if `way` is -1. Lists are in walking order."""
        walked = list(core)
        for _ in range(HALF_MAX_WORDS):
            context = fold_words(" ".join(walked[-self._order :]))
            line = self._brain.line_with(context[::way], self._random)
            if places := _places(fold_words(line)[::way], context):
                self._sources.add(line)
                ahead = line.split()[::way][self._random.choice(places) + self._order :]
            if not ahead:
                return walked[len(core) :]
            walked.append(ahead.pop(0))
        return None

    def _is_new(self, words: list[str], asked: list[str]) -> bool:
        echoes = _places(asked, words) or (len(asked) > 2 and _places(words, asked))
        quotes = any(_places(fold_words(line), words) for line in self._sources)
        return not (echoes or quotes or self._brain.knows(words))
