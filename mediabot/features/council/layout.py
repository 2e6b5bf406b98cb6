"""Fits an answer into two lines, and its sources into a third. A URL is never cut."""

import re
from collections.abc import Sequence

from mediabot.plugin import Language, Text, cut, render, shorten
from mediabot.services.ai.cleaning import without_links

from .exchanges import Citation
from .search import host_of

LINE_MAX_BYTES = 400
SHORT_LINE_BYTES = 60  # A shorter second line takes some words from the first.
BALANCED_BYTES = 140
LABEL_MAX_CHARS = 48
QUOTE_MIN_BYTES = 40

_SENTENCE_END = re.compile(r"(?<=[.!?…]) (?=[^a-z])")


def _size(text: str) -> int:
    return len(text.encode())


def quoted(text: str, language: Language, max_bytes: int) -> str:
    text = shorten(without_links(text), max_bytes - _size("«  »"))
    return render(Text("“{text}”", text=text), language)


def answer_lines(text: str, max_bytes: int) -> list[str]:
    first, second = cut(text, max_bytes)
    if not second:
        return [first]
    if _size(second) > max_bytes:
        ends = [end.start() for end in _SENTENCE_END.finditer(cut(second, max_bytes - 4)[0])]
        whole_sentences = ends and ends[-1] >= SHORT_LINE_BYTES
        return [first, f"{second[: ends[-1]]} …" if whole_sentences else shorten(second, max_bytes)]
    for end in reversed(list(_SENTENCE_END.finditer(text, 0, len(first) + 2))):
        head, tail = text[: end.start()], text[end.end() :]
        if SHORT_LINE_BYTES <= _size(tail) <= max_bytes and _size(head) >= SHORT_LINE_BYTES:
            return [head, tail]
    if _size(second) < SHORT_LINE_BYTES:
        head, tail = cut(text, max(max_bytes // 2, min(max_bytes, _size(text) - BALANCED_BYTES)))
        if _size(tail) <= max_bytes:
            return [head, tail]
    return [first, second]


def sources_line(links: Sequence[tuple[str, str]], language: Language, max_bytes: int) -> str:
    """Each link is a source's URL and the URL to show. A link too long is shown as its host."""
    line = render(Text("Sources: "), language)
    entries: list[str] = []
    for url, shown in links:
        forms = [f"{_label(url)} {_link(shown)}", _link(shown), _label(url)]
        if not host_of(url):
            forms = [_label(url)]
        fitting = (f for f in forms if _size(line + " | ".join([*entries, f])) <= max_bytes)
        if entry := next(fitting, None):
            entries.append(entry)
    return line + " | ".join(entries)


def citation_line(citation: Citation, language: Language, max_bytes: int) -> str:
    link = _link(citation.url) if host_of(citation.url) else _label(citation.url)
    line = link if _size(link) <= max_bytes else _label(citation.url)
    left = max_bytes - _size(line) - 1
    words = citation.passage and quoted(citation.passage, language, max(left, QUOTE_MIN_BYTES))
    return f"{line} {words}" if words and left >= QUOTE_MIN_BYTES else line


def _label(url: str) -> str:
    host = host_of(url) or url
    return "\x0314" + (host if len(host) <= LABEL_MAX_CHARS else f"...{host[-45:]}") + "\x0f"


def _link(url: str) -> str:
    return f"\x0312\x1f{url}\x0f"  # Light blue, underlined.
