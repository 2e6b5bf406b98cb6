"""Collects a document's text as sections, each with a paragraph on a line. Child only."""

from mediabot.services.markup.document import tidy

HEADING_MAX_CHARS = 200
TEXT_MAX_CHARS = 1_500_000  # The rest of a longer document is left out.

Place = tuple[str, str]  # A heading, and the anchor that leads to it.
Rows = tuple[str, list[tuple[str, str, str]]]  # The title; each heading, anchor and text.


class Outline:
    def __init__(self) -> None:
        self.title = ""
        self.place: Place = ("", "")
        self._sections: dict[Place, list[str]] = {}
        self._pending: list[str] = []
        self._chars_left = TEXT_MAX_CHARS

    def write(self, text: str) -> None:
        self._pending.append(text)

    def end_paragraph(self) -> None:
        paragraph = tidy(" ".join("".join(self._pending).split()), self._chars_left)
        self._pending = []
        if any(map(str.isalnum, paragraph)):
            self._chars_left -= len(paragraph)
            self._sections.setdefault(self.place, []).append(paragraph)

    def begin_section(self, heading: str, anchor: str) -> None:
        self.end_paragraph()
        heading = tidy(" ".join(heading.split()), HEADING_MAX_CHARS)
        self.title = self.title or heading
        self.place = (heading, anchor[:HEADING_MAX_CHARS])

    def rows(self) -> Rows:
        self.end_paragraph()
        sections = [(*place, "\n".join(lines)) for place, lines in self._sections.items()]
        return tidy(self.title, HEADING_MAX_CHARS), sections
