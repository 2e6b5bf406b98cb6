"""How items, feeds and failures read on IRC."""

from mediabot.plugin import Text, shorten, span
from mediabot.services.markup.fetch import FEED_MAX_BYTES

from .feed_queue import Pace
from .queries import Feed

LINE_MAX_BYTES = 391  # 400 with the marks of an ACTION.
NAME_MAX_BYTES = 80
TITLE_MIN_BYTES = 20  # A link that leaves less room is left out: cut, it would lead nowhere.

_MIB = FEED_MAX_BYTES >> 20
_CAUSES = {
    "bad_url": Text("that URL is not allowed"),
    "private_address": Text("its address is not public"),
    "transport": Text("the connection failed"),
    "tls": Text("its TLS or certificate is faulty"),
    "timeout": Text("the server is too slow"),
    "too_large": Text("it is over {most} MiB", most=_MIB),
    "too_many_redirects": Text("too many redirects"),
    "not_a_feed": Text("it is not RSS, RDF or Atom"),
    "malformed": Text("it is cut short or malformed"),
    "entities": Text("it declares XML entities"),
    "bad_encoding": Text("its encoding is unknown"),
    "too_complex": Text("it is too costly to parse"),
    "busy": Text("I am too busy"),
}


def cause(reason: str) -> Text | str:
    code = reason.replace("http_", "HTTP ").replace("_", " ")
    return _CAUSES.get(reason) or code


def headline(name: str, title: str, link: str, start: str = "") -> str:
    head = f"{start}\x0313[{shorten(name, NAME_MAX_BYTES)}]\x036 "
    tail = f" \x0313\x02-\x02\x0314 {link}" if link else ""
    room = LINE_MAX_BYTES - len(head.encode())
    if room - len(tail.encode()) < TITLE_MIN_BYTES:
        tail = ""
    return head + shorten(title or "…", room - len(tail.encode())) + tail


def announcement(name: str, title: str, link: str) -> str:
    return headline(name, title, link, "- news \x02:\x02 ")


def listed(feed: Feed) -> Text | str:
    if not feed.enabled:
        return Text("{feed} (off)", feed=feed.name)
    if feed.failures:
        return Text("{feed} (failing)", feed=feed.name)
    return feed.name


def settings(feed: Feed) -> Text:
    every, most = f"{feed.interval_minutes} min", feed.max_items
    if not feed.enabled:
        return Text("off (every {every}, max {most})", every=every, most=most)
    return Text("every {every}, max {most}", every=every, most=most)


def health(feed: Feed, now: float) -> list[Text]:
    ago, due, why = span(now - feed.polled_at), span(feed.due_at - now), cause(feed.error)
    parts = [Text("last poll {duration} ago", duration=ago)] if feed.polled_at else []
    if count := feed.failures:
        parts.append(Text("failed ({count} in a row): {cause}", count=count, cause=why))
    if feed.enabled:
        parts.append(Text("next in {duration}", duration=due))
    return parts


def limit(pace: Pace, now: float) -> list[Text]:
    if not pace.limited:
        return [Text("no limit")]
    gap, daily, wait = span(pace.gap_minutes * 60), pace.daily, span(pace.wait(now))
    parts = []
    if pace.gap_minutes:
        parts.append(Text("{duration} between items", duration=gap))
    if daily:
        parts.append(Text("{count} in 24 h at most", count=daily))
    parts.append(Text("{count} waiting", count=pace.waiting))
    if pace.wait(now):
        parts.append(Text("next slot in {duration}", duration=wait))
    return parts
