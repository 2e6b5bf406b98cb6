"""What the council is given, and what it gives back."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from mediabot.plugin import Language, Room

from .dates import Window
from .exchanges import Citation
from .folders import Manual

QUESTION_MAX_CHARS = 4000

# What an answer is based on. With the last four, no model wrote the text.
Basis = Literal[
    "conversation",
    "unsourced",
    "supported",
    "partial",
    "insufficient",
    "quotation",
    "nothing_found",
    "local",
]


class Question(NamedTuple):
    text: str
    language: Language
    asker: str = ""
    history: Sequence[Mapping[str, str]] = ()
    subject: str = ""  # Of the exchange that this one follows up.
    window: Window | None = None  # The publication dates that the earlier question asked for.
    manuals: Sequence[Manual] = ()  # The folders of documents that may answer it.
    room: Room | None = None  # The channel whose factoids may answer it.
    horizon: int = 0  # The asker may not see factoids that were taught up to this time.


class Answer(NamedTuple):
    text: str
    basis: Basis
    citations: Sequence[Citation] = ()
    subject: str = ""  # What was looked up, for the sake of a follow-up.
    catalogue: Sequence[Mapping[str, object]] = ()  # What the synthesiser was shown.

    @property
    def is_by_a_model(self) -> bool:
        return self.basis in {"conversation", "unsourced", "supported", "partial"}
