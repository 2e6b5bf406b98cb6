"""Reads a batch of documents, each by its media type. Child only."""

import json

from mediabot.services.markup import article, document, prose
from mediabot.services.markup.outline import Rows

_PROSE = {
    "text/markdown": prose.read_markdown,
    "text/x-rst": prose.read_rst,
    "text/plain": prose.read_text,
}


def read_all(job: bytes) -> list[Rows | str]:
    """Read a job: a line of JSON with each document's content type and size, then the bodies.

    The result has each document's rows, or the reason why it cannot be read.
    """
    head, _, bodies = job.partition(b"\n")
    results: list[Rows | str] = []
    start = 0
    for content_type, size in json.loads(head):
        try:
            results.append(_read(bodies[start : start + size], content_type))
        except document.Unreadable as error:
            results.append(error.args[1])
        start += size
    return results


def _read(body: bytes, content_type: str) -> Rows:
    read = _PROSE.get(content_type.partition(";")[0].strip().lower())
    if read is None:
        return article.read(body, content_type)
    text = document.decode(body, document.charset(content_type))
    if document.GARBLED in text or "\0" in text:
        raise document.Unreadable("bad_encoding", "it is not UTF-8 text")
    return read(text)
