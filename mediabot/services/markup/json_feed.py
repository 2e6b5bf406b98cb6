"""Reads JSON Feed 1 and 1.1. Child only."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from mediabot.services.markup import document
from mediabot.services.markup.document import Unreadable


class Entry(NamedTuple):
    id: str
    title: str
    link: str
    date: str


def read(text: str) -> tuple[str, Iterator[Entry]]:
    try:
        feed = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        if "jsonfeed.org" in text:
            raise Unreadable("malformed", "the feed is cut short or malformed") from None
        feed = {}
    if "jsonfeed.org" not in _field(feed, "version") or not isinstance(feed.get("items"), list):
        raise Unreadable("not_a_feed", "it is JSON, but not a JSON Feed")
    return _field(feed, "title"), map(_entry, feed["items"])


def _entry(item: object) -> Entry:
    title = _field(item, "title", "summary", "content_text")
    return Entry(
        _field(item, "id"),
        title or document.parse(_field(item, "content_html")).text(),
        _field(item, "url", "external_url"),
        _field(item, "date_published", "date_modified"),
    )


def _field(holder: object, *names: str) -> str:
    """Return the first of the named fields that holds text or a number."""
    values = (holder.get(name) for name in names) if isinstance(holder, dict) else ()
    return next(
        filter(None, (str(each).strip() for each in values if isinstance(each, str | int))), ""
    )
