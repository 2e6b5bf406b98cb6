"""Tells a feed's new items from its old ones.

No single field can be trusted: sites reuse ids and links, correct titles, and change every id when
they move. So each item gets several names, each made of two or more fields, such as id and title.
An item is old if any of its names was seen before. A name that two different items of the feed
share is not used for either.
"""

from collections import Counter
from hashlib import blake2b
from sqlite3 import Connection

from mediabot.services.links import without_tracking
from mediabot.services.markup.runner import Contents, Item

from . import queries

# A database of format 9 knows items by their id alone, and only this many per feed.
KNOWN_BY_ID_MAX = 200


def take_new(db: Connection, feed_id: int, contents: Contents, now: float) -> list[Item]:
    """Remember a feed's items, and return those not seen before, newest first."""
    items = contents.newest_first()
    marks = [tuple(map(_mark, _names(item))) for item in items]
    bearers = Counter(mark for own in set(marks) for mark in own)
    stored = queries.seen_marks(db, feed_id)
    by_id = stored.intersection(_mark(item.id) for item in items)
    places, known = [], set(stored)
    for place, (item, own) in enumerate(zip(items, marks, strict=True)):
        telling = (mark for mark in own if bearers[mark] == 1 or mark == own[0])
        is_backlog = by_id and (_mark(item.id) in by_id or place >= KNOWN_BY_ID_MAX)
        if known.isdisjoint(telling) and not is_backlog:
            places.append(place)
        known.update(own)
    queries.mark_seen(db, feed_id, set(bearers), stored, now)
    queries.forget_marks(db, feed_id, by_id)
    # Without dates, a feed that has grown at its end lists its oldest item first.
    grew_at_end = 0 < len(places) < len(items) and places[0] == len(items) - len(places)
    is_reversed = grew_at_end and any(item.date is None for item in items)
    return [items[place] for place in (reversed(places) if is_reversed else places)]


def _names(item: Item) -> list[str]:
    """Return the names by which an item is recognised.

    The first is its title, link and date. Links are compared without the host, in case the site
    moves.
    """
    link = without_tracking(item.link)
    path = link.partition("//")[2].partition("/")[2] or link
    key = without_tracking(item.id)
    names = [f"{item.title}\n{path}\n{item.date}" if item.title or link else f"id\n{key}"]
    if item.title:
        names.append(f"title\n{key}\n{item.title}")
    if item.date:
        names.append(f"date\n{key}\n{item.date}")
    if item.has_own_id and link:
        names.append(f"link\n{key}\n{path}")
    return names


def _mark(name: str) -> int:
    return int.from_bytes(blake2b(name.encode(), digest_size=8).digest(), signed=True)
