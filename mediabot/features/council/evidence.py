"""The catalogue of passages, and the checks on what a model makes of it.

The model returns short identifiers, never quotations or links, and only this code knows what each
stands for. The checks compare words: nothing here proves that an answer follows from a passage.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from mediabot.services.ai import wire
from mediabot.services.ai.cleaning import clean
from mediabot.services.ai.wire import dig, text_at

from . import claims
from .claims import Passage
from .exchanges import Citation
from .passages import Paragraph, Query, choose
from .question import Answer, Basis
from .search import Source
from .subject import Found, Subject

SUPPORT_MAX = 12
ANSWER_CHARS = 600
BRIEF_ANSWER_CHARS = 160  # For a model that runs on a CPU.

_BASES: tuple[Basis, ...] = ("supported", "partial", "insufficient")
_FATAL = frozenset({"unknown_passage", "wrong_source"})


class Fault(Exception):
    """A reply that may not be sent. Its message tells the model what to correct."""

    def __init__(self, reason: str, advice: str = "") -> None:
        super().__init__(advice)
        self.reason = reason
        self.can_be_corrected = reason not in _FATAL


def _whole_words(answer: str) -> str:
    """A server that enforces the schema stops an answer at its limit, even inside a word."""
    is_cut = len(answer) in {ANSWER_CHARS, BRIEF_ANSWER_CHARS} and answer[-1] not in ".!?"
    return f"{answer.rsplit(' ', 1)[0]} …" if is_cut else answer


class Catalogue:
    def __init__(
        self,
        query: Query,
        subject: Subject,
        scans: Mapping[Source, Sequence[Paragraph]],
        max_chars: int,
    ) -> None:
        """`passages` come best first. A source without any is left out."""
        self._query = query
        self._subject = subject
        sources, choices = list(scans), choose(query, list(scans.values()), max_chars)
        pages = sorted({choice.page for choice in choices})
        self.sources = {number: sources[page] for number, page in enumerate(pages, 1)}
        self.passages: dict[str, Passage] = {}
        for rank, choice in enumerate(choices, 1):
            source, number = sources[choice.page], pages.index(choice.page) + 1
            heading = f"{source.title}. {source.host}. {source.published or ''}"
            passage = Passage(number, choice.position, choice.text, choice.context, heading)
            self.passages[f"p{rank}"] = passage
        self._paragraph_counts = {
            number: Counter(term for each in scans[source] for term in each.terms)
            for number, source in self.sources.items()
        }

    def is_on_subject(self, passages: Sequence[Passage]) -> bool:
        text = " ".join(f"{each.heading} {each.context}" for each in passages)
        near = self._query.terms_in(text)
        pages = [self._paragraph_counts[each.source_id] for each in passages]
        recurring = self._query.terms_in(" ".join(each.heading for each in passages))
        recurring |= {term for page in pages for term, count in page.items() if count > 1}
        found = Found(text, near, near.union(*pages), recurring)
        return bool(passages) and self._subject.is_met(found)

    def best_on_subject(self) -> Passage | None:
        return next((each for each in self.passages.values() if self.is_on_subject([each])), None)

    def for_model(self, names: Collection[str] = ()) -> list[dict[str, object]]:
        """Show these passages, or all. Each paragraph keeps its sentences in their own order."""
        shown = [(name, self.passages[name]) for name in names or self.passages]
        paragraphs = [(each.source_id, each.position[0]) for each in self.passages.values()]
        places = dict(zip(self.passages, map(paragraphs.index, paragraphs), strict=True))
        in_order = sorted(shown, key=lambda item: (places[item[0]], item[1]))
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
            if any(passage.source_id == number for _, passage in shown)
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

    def bind(self, reply_text: str, question: str) -> Answer:
        """Return the answer in a synthesiser's reply, with its sources, or raise a `Fault`."""
        reply = wire.object_in(reply_text)
        support, answer = dig(reply, "support"), clean(_whole_words(text_at(reply, "answer")))
        entries = support[:SUPPORT_MAX] if isinstance(support, list) else []
        # An invented identifier is the first fault to report.
        resolved = [self._resolve(entry) for entry in entries]
        passages = [passage for passage in resolved if passage]
        basis = next((each for each in _BASES if each == dig(reply, "basis")), None)
        if basis == "insufficient":
            return Answer("", basis, self.cite(passages or list(self.passages.values())))
        if not basis or not answer or not passages or None in resolved:
            raise Fault(
                "malformed",
                "Give one JSON object with answer, basis and support. In support, list at least "
                "one passage_id from the sources.",
            )
        verdict = self._check(answer, question, passages)
        return Answer(answer, basis, self.cite(verdict.cited))

    def _check(self, answer: str, question: str, cited: Sequence[Passage]) -> claims.Verdict:
        pages = "\n".join(f"{each.title}\n{each.text}" for each in self.sources.values())
        verdict = claims.check(answer, question, cited, list(self.passages.values()), pages)
        if verdict.missing:
            raise Fault(
                "figure_or_name",
                f"The passages that you cited do not give: {', '.join(verdict.missing[:10])}. "
                "Copy figures and names from a passage and cite it, or leave them out.",
            )
        if not verdict.is_grounded:
            raise Fault("ungrounded", "Your answer does not say what the cited passages say.")
        if not self.is_on_subject(verdict.cited):
            raise Fault(
                "off_topic",
                "The passages that you cited are not about the question. If none is, the basis "
                "is insufficient.",
            )
        return verdict

    def _resolve(self, entry: object) -> Passage | None:
        """Return the passage that an entry names, or None if it is malformed.

        Where no schema is enforced, a model may give an object, as the catalogue does.
        """
        if not (name := text_at(entry) or text_at(entry, "passage_id")):
            return None
        if (passage := self.passages.get(name)) is None:
            raise Fault("unknown_passage")
        if str(dig(entry, "source_id") or passage.source_id) != str(passage.source_id):
            raise Fault("wrong_source")
        return passage
