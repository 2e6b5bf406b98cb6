"""The catalogue of passages, and the checks on what a model makes of it.

The model returns identifiers, never quotations or links. A passage that passes shows that the
text is in that source, and no more: nothing here proves that the answer follows from it.
"""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from mediabot.plugin import Loop
from mediabot.services.ai import wire
from mediabot.services.ai.cleaning import clean
from mediabot.services.ai.wire import dig, text_at

from . import figures
from .exchanges import Citation
from .passages import Choice
from .question import Answer, Basis
from .search import Source

SUPPORT_MAX = 12

_BASES: tuple[Basis, ...] = ("supported", "partial", "insufficient")
_FATAL = frozenset({"unknown_passage", "wrong_source", "source_changed"})


class Fault(Exception):
    """A reply that may not be sent. Its message tells the model what to correct."""

    def __init__(self, reason: str, advice: str = "") -> None:
        super().__init__(advice)
        self.reason = reason
        self.can_be_corrected = reason not in _FATAL


class Passage(NamedTuple):
    source_id: int
    position: tuple[int, int]
    text: str


def _seal(source: Source) -> str:
    return hashlib.sha256(f"{source.url}\n{source.text}".encode()).hexdigest()[:6]


class Catalogue:
    def __init__(self, sources: Sequence[Source], choices: Sequence[Choice]) -> None:
        """`choices` come best first, and so do `passages`. A source without any is left out."""
        pages = sorted({choice.page for choice in choices})
        self.sources = {number: sources[page] for number, page in enumerate(pages, 1)}
        self.passages: dict[str, Passage] = {}
        seals = {number: _seal(source) for number, source in self.sources.items()}
        for rank, choice in enumerate(choices, 1):
            number = pages.index(choice.page) + 1
            passage = Passage(number, choice.position, choice.text)
            self.passages[f"s{number}p{rank}-{seals[number]}"] = passage

    def for_model(self) -> list[dict[str, object]]:
        """The best paragraphs come first, and each keeps its sentences in their own order."""
        paragraphs = [(each.source_id, each.position[0]) for each in self.passages.values()]
        places = dict(zip(self.passages, map(paragraphs.index, paragraphs), strict=True))
        in_order = sorted(self.passages.items(), key=lambda item: (places[item[0]], item[1]))
        return [
            {
                "id": number,
                "url": source.url,
                "title": source.title,
                "date": source.published.isoformat() if source.published else None,
                "passages": [
                    {"passage_id": name, "text": passage.text}
                    for name, passage in in_order
                    if passage.source_id == number
                ],
            }
            for number, source in self.sources.items()
        ]

    def cite(self, passages: Sequence[Passage]) -> list[Citation]:
        """Return one citation for each of their sources, with its first passage."""
        firsts: dict[int, str] = {}
        for passage in passages:
            firsts.setdefault(passage.source_id, passage.text)
        return [
            Citation(self.sources[number].url, self.sources[number].title, text)
            for number, text in firsts.items()
        ]

    async def bind(self, loop: Loop, reply_text: str, question: str) -> Answer:
        """Return the answer in a synthesiser's reply, with its sources, or raise a `Fault`."""
        reply = wire.object_in(reply_text)
        support, answer = dig(reply, "support"), clean(text_at(reply, "answer"))
        entries = support[:SUPPORT_MAX] if isinstance(support, list) else []
        resolved = [self._resolve(entry) for entry in entries]  # Invention is judged first.
        passages = [passage for passage in resolved if passage]
        basis = next((each for each in _BASES if each == dig(reply, "basis")), None)
        if basis == "insufficient":
            return Answer("", basis, self.cite(passages or list(self.passages.values())))
        if not basis or not answer or not passages or None in resolved:
            raise Fault(
                "malformed",
                "Give one JSON object with answer, basis and support. Each entry of support needs "
                "a source_id and a passage_id from the catalogue, and there must be at least one.",
            )
        if unknown := await figures.unsupported(loop, answer, question, *self._evidence(passages)):
            raise Fault(
                "figure",
                f"These figures are not in the sources that you cited: {', '.join(unknown[:10])}. "
                "Copy figures as the passages give them, cite their source, or leave them out.",
            )
        return Answer(answer, basis, self.cite(passages))

    def _resolve(self, entry: object) -> Passage | None:
        """Return the passage that an entry names, or None if it is malformed."""
        name, number = text_at(entry, "passage_id"), str(dig(entry, "source_id"))
        if not name:
            return None
        if (passage := self.passages.get(name)) is None:
            places = {known.partition("-")[0] for known in self.passages}
            is_stale = "-" in name and name.partition("-")[0] in places
            raise Fault("source_changed" if is_stale else "unknown_passage")
        if not number.isdecimal():
            return None
        if number != str(passage.source_id):
            raise Fault("wrong_source")
        if not name.endswith(_seal(self.sources[passage.source_id])):
            raise Fault("source_changed")
        return passage

    def _evidence(self, passages: Sequence[Passage]) -> list[str]:
        """The cited sources, short texts first: a whole page is seldom needed."""
        numbers = {passage.source_id for passage in passages}
        shown = (each.text for each in self.passages.values() if each.source_id in numbers)
        cited = [self.sources[number] for number in numbers]
        headings = (f"{source.title}. {source.published or ''}" for source in cited)
        return [". ".join([*shown, *headings]), *(source.text for source in cited)]
