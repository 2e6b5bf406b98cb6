"""What a poll changes in the database. Each function is one transaction on the writer.

An item is marked as seen and queued together, so it is neither repeated nor lost.
"""

from collections.abc import Mapping
from sqlite3 import Connection

from mediabot.plugin import back_off
from mediabot.services.links import without_tracking
from mediabot.services.markup.runner import Contents

from . import feed_queue, filters, identity, queries
from .queries import Feed

BACK_OFF_MAX_SECONDS = 6 * 3600  # Or the feed's interval, if that is longer.
RETRY_AFTER_MAX_SECONDS = 86400
VALIDATOR_MAX_CHARS = 200

Headers = Mapping[str, str]


def record_success(
    db: Connection, feed_id: int, contents: Contents | None, headers: Headers, now: float
) -> bool:
    """Take in a feed, or None if it has not changed. Tell whether anything was queued."""
    feed = queries.by_id(db, feed_id)
    if feed is None or not feed.enabled:
        return False
    due_at = int(now) + feed.interval_minutes * 60
    queries.update(db, feed_id, polled_at=int(now), due_at=due_at, failures=0, error="", primed=1)
    if contents is None:
        return False
    etag, modified = _validator(headers, "etag"), _validator(headers, "last-modified")
    queries.update(db, feed_id, title=contents.title, etag=etag, last_modified=modified)
    fresh = identity.take_new(db, feed_id, contents, now)
    news = [
        (item.title, without_tracking(item.link))
        for item in fresh
        if feed.primed
        and (item.title or item.link)
        and filters.admits(feed.word_filter, item.title)
    ]
    if news:
        feed_queue.add(db, feed.channel_id, feed_id, reversed(news))
    return bool(news)


def record_failure(db: Connection, feed_id: int, reason: str, headers: Headers, now: float) -> None:
    if feed := queries.by_id(db, feed_id):
        interval, asked = feed.interval_minutes * 60, headers.get("retry-after", "")[:9]
        pause = max(
            back_off(feed.failures, interval, max(interval, BACK_OFF_MAX_SECONDS)),
            min(int(asked), RETRY_AFTER_MAX_SECONDS) if asked.isdecimal() else 0,
        )
        queries.update(db, feed_id, polled_at=int(now), due_at=int(now + pause))
        queries.update(db, feed_id, failures=feed.failures + 1, error=reason)


def change_setting(
    db: Connection, channel_id: int, name: str, setting: str, value: int | str
) -> Feed:
    feed = queries.named(db, channel_id, name)
    if setting == "interval":
        queries.update(db, feed.id, interval_minutes=value, due_at=feed.polled_at + int(value) * 60)
    elif setting == "encoding":
        # Poll again now. Titles that the new encoding changes are not announced.
        primed = feed.primed and feed.error == "wrong_encoding"
        queries.update(
            db, feed.id, encoding=value, primed=primed, due_at=0, etag="", last_modified=""
        )
    elif setting == "format":
        queries.update(db, feed.id, format=value)
    elif setting == "filter":
        queries.update(db, feed.id, word_filter=value)
    elif setting == "max":
        queries.update(db, feed.id, max_items=value)
    elif value != feed.enabled:  # Items that appear during a pause are not announced afterwards.
        queries.update(
            db, feed.id, enabled=value, primed=0, due_at=0, failures=0, skipped=0, error=""
        )
    feed_queue.trim(db, channel_id)
    return queries.named(db, channel_id, name)


def _validator(headers: Headers, name: str) -> str:
    """Return a cache header's value, or "" if sending it back would make later polls fail."""
    value = headers.get(name, "")
    usable = value.isascii() and value.isprintable() and len(value) <= VALIDATOR_MAX_CHARS
    return value if usable else ""
