"""Chooses, from whole pages, the sentences most likely to answer a question.

A sentence scores by the rare query terms in it, in its paragraph and in the paragraphs beside
that. Only the best paragraphs are cut into sentences, so the cost is one scan of each page.
"""

import heapq
import itertools
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from mediabot.plugin import cut, fold_accents

from .words import holds, stems

PAGE_MAX_CHARS = 200_000  # The rest of a longer page is not read.
PARAGRAPH_MAX_CHARS = 2000  # A longer one is read as several.
SHORT_LINE_CHARS = 60  # Runs of such lines are menus or tables, and are read together.
SHORT_SENTENCE_CHARS = 25
PASSAGE_MIN_CHARS = 40  # A shorter sentence joins the next.
PASSAGE_MAX_CHARS = 450
CONTEXT_MIN_CHARS = 250
PARAGRAPHS_READ = 30  # Paragraphs cut into sentences, per 3,000 characters of passages wanted.
HINT_WEIGHT = 0.7  # The weight of a term that is in a provider's query but not in the question.
PARAGRAPH_WEIGHT = 1.5
NEIGHBOUR_WEIGHT = 0.4
HEADING_WEIGHT = 0.4
MENU_WEIGHT = 0.4
MENUS_MAX = 2  # Menu-like paragraphs that are still read, since a list may be the answer.
FIGURE_BONUS = 2.0

# Not after an initial or a common abbreviation.
_SENTENCE_END = re.compile(
    r"[.!?…](?<!\b[A-Z]\.)(?<!\b(?:Mr|Dr|St|No|av|vs)\.)[\"»”)]? (?=[^a-z])|。"
)
_WANTS_FIGURE = re.compile(
    r"\b(when|how (many|much|long|old|far)|years?|date|percent\w*|price|cost|hours"
    r"|quand|combien|annee|age|prix|cout\w*|pourcentage|horaires?)\b"
)
_DIGIT = re.compile(r"\d")


class Paragraph(NamedTuple):
    text: str
    terms: frozenset[str]  # Those of the query that it holds.
    is_menu: bool
    heading_terms: frozenset[str] = frozenset()  # Counted for every sentence of the paragraph.
    bonus: float = 0  # From a search that knows how rare the terms are in a whole folder.


class Choice(NamedTuple):
    page: int
    position: tuple[int, int]  # The paragraph's number, and the sentence's.
    text: str
    context: str  # Its paragraph, with those beside it when it is short.


class Query:
    def __init__(self, question: str, hints: Sequence[str] = ()) -> None:
        self.weights = dict.fromkeys(stems(" ".join(hints)), HINT_WEIGHT)
        self.weights |= dict.fromkeys(stems(question), 1.0)
        self.wants_figure = bool(_WANTS_FIGURE.search(fold_accents(question)))

    def terms_in(self, text: str) -> frozenset[str]:
        folded = fold_accents(text)
        return frozenset(term for term in self.weights if term in folded and holds(folded, term))

    def scan(self, page: str, heading: str = "") -> list[Paragraph]:
        """In an FAQ, a section's heading may be all that has the question's words."""
        above = self.terms_in(heading)
        return [
            Paragraph(text, self.terms_in(text) | above, menu, above)
            for text, menu in _paragraphs(page)
        ]


def choose(query: Query, pages: Sequence[Sequence[Paragraph]], max_chars: int) -> list[Choice]:
    """Return passages of `max_chars` in all, the best first."""
    rarity = _rarity(query, [paragraph for page in pages for paragraph in page])
    contexts = (
        (-_context(page, number, rarity), number, which)
        for which, page in enumerate(pages)
        for number in range(len(page))
    )
    scored = []
    most = math.ceil(PARAGRAPHS_READ * max_chars / 3000)
    menus = itertools.count()
    for lack, number, which in heapq.nsmallest(most, contexts):
        paragraph, before = pages[which][number], 0.0
        if paragraph.is_menu and next(menus) >= MENUS_MAX:
            continue
        context = _surroundings(pages[which], number)
        for place, text in enumerate(sentences(paragraph.text)):
            terms = query.terms_in(text)
            above = HEADING_WEIGHT * _weight(paragraph.heading_terms - terms, rarity)
            own = (_weight(terms, rarity) + above) * (MENU_WEIGHT if paragraph.is_menu else 1)
            figure = FIGURE_BONUS if query.wants_figure and _DIGIT.search(text) else 0
            # The sentence after a match often goes on with "it" or "he".
            score = own - lack + NEIGHBOUR_WEIGHT * before + figure
            scored.append((-score, number, Choice(which, (number, place), text, context)))
            before = own
    chosen: dict[str, Choice] = {}
    for _, _, choice in sorted(scored):
        if len(choice.text) <= max_chars and choice.text not in chosen:
            chosen[choice.text] = choice
            max_chars -= len(choice.text)
    return list(chosen.values())


def _surroundings(page: Sequence[Paragraph], number: int) -> str:
    reach = int(len(page[number].text) < CONTEXT_MIN_CHARS)
    near = page[max(0, number - reach) : number + reach + 1]
    return " ".join(word for paragraph in near for word in paragraph.text.split())


def _rarity(query: Query, paragraphs: Sequence[Paragraph]) -> dict[str, float]:
    """Weigh each term by BM25's inverse document frequency."""
    counts = Counter(term for paragraph in paragraphs for term in paragraph.terms)
    return {
        term: weight * math.log(1 + (len(paragraphs) - counts[term] + 0.5) / (counts[term] + 0.5))
        for term, weight in query.weights.items()
    }


def _weight(terms: frozenset[str], rarity: Mapping[str, float]) -> float:
    return math.fsum(rarity[term] for term in terms)  # The same in any order of the set.


def _context(page: Sequence[Paragraph], number: int, rarity: Mapping[str, float]) -> float:
    paragraph = page[number]
    beside = frozenset().union(*(each.terms for each in page[max(0, number - 1) : number + 2]))
    score = PARAGRAPH_WEIGHT * _weight(paragraph.terms, rarity) + paragraph.bonus
    score += PARAGRAPH_WEIGHT * NEIGHBOUR_WEIGHT * _weight(beside - paragraph.terms, rarity)
    return score * MENU_WEIGHT - 1 if paragraph.is_menu else score


def _paragraphs(page: str) -> Iterator[tuple[str, bool]]:
    """Yield each paragraph, and whether it looks like a menu. None crosses a search's `[...]`."""
    for fragment in page[:PAGE_MAX_CHARS].split("[...]"):
        run = ""
        for line in filter(None, map(str.strip, fragment.splitlines())):
            is_short = len(line) < (SHORT_SENTENCE_CHARS if line[-1] in ".!" else SHORT_LINE_CHARS)
            if run and (not is_short or len(run) + len(line) >= PASSAGE_MAX_CHARS):
                yield run, _is_menu(run)
                run = ""
            if is_short:
                run = f"{run} {line}" if run else line
            else:
                yield from ((part, _is_menu(part)) for part in _parts(line))
        if run:
            yield run, _is_menu(run)


def _is_menu(text: str) -> bool:
    """Prose has full stops, and a table worth reading has figures."""
    has_stop = ". " in text or "。" in text or text.rstrip('"»”) ')[-1:] in ".!"
    return not has_stop and len(_DIGIT.findall(text, 0, PASSAGE_MAX_CHARS)) * 40 < len(text)


def _parts(line: str) -> Iterator[str]:
    """Cut a long text after sentences or, failing that, between words."""
    start = 0
    while len(line) - start > PARAGRAPH_MAX_CHARS:
        least, most = start + PARAGRAPH_MAX_CHARS // 2, start + PARAGRAPH_MAX_CHARS
        end = line.rfind(". ", least, most) + 1 or line.rfind(" ", least, most) + 1 or most
        yield line[start:end]
        start = end
    yield line[start:]


def sentences(paragraph: str) -> Iterator[str]:
    paragraph, start = " ".join(paragraph.split()), 0
    for end in [*(found.end() for found in _SENTENCE_END.finditer(paragraph)), len(paragraph)]:
        if end - start >= PASSAGE_MIN_CHARS or end == len(paragraph):
            rest, start = paragraph[start:end].strip(), end
            while len(rest) > PASSAGE_MAX_CHARS:
                clause = rest.rfind(", ", PASSAGE_MAX_CHARS // 3, PASSAGE_MAX_CHARS) + 1
                head = rest[:clause] if clause else cut(rest, PASSAGE_MAX_CHARS)[0]
                yield head
                rest = rest[len(head) :].lstrip()
            if rest:
                yield rest
