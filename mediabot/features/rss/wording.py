"""How items, feeds and failures read on IRC."""

import re

from mediabot.plugin import Language, Series, Text, render, shorten, span
from mediabot.services.links import without_tracking
from mediabot.services.markup.fetch import FEED_MAX_BYTES

from . import filters
from .arguments import PLACEHOLDER
from .feed_queue import News, Pace
from .queries import Feed

LINE_MAX_BYTES = 391  # 400 with the marks of an ACTION.
NAME_MAX_BYTES = 80
TITLE_MIN_BYTES = 20  # A link that leaves less room for the title is left out, never cut.

_LINK = " \x0313\x02-\x02\x0314 {link}"
_HEADLINE = "\x0313[{feed}]\x036 {title}" + _LINK
_ANNOUNCEMENT = "- news \x02:\x02 " + _HEADLINE
_MIB = FEED_MAX_BYTES >> 20
_CAUSES = {
    "bad_url": Text("that URL is not allowed"),
    "private_address": Text("its address is not public"),
    "transport": Text("the connection failed"),
    "tls": Text("its TLS or certificate is faulty"),
    "timeout": Text("the server is too slow"),
    "too_large": Text("it is over {most} MiB", most=_MIB),
    "too_many_redirects": Text("too many redirects"),
    "not_a_feed": Text("it is not RSS, RDF, Atom or JSON Feed, and links to no feed"),
    "malformed": Text("it is cut short or malformed"),
    "entities": Text("it declares XML entities"),
    "bad_encoding": Text("its encoding is unknown"),
    "wrong_encoding": Text(
        "its text is not in the encoding that it declares, or UTF-8; name one, such as "
        "encoding=latin-1"
    ),
    "too_complex": Text("it is too costly to parse"),
    "busy": Text("I am too busy"),
}


def cause(reason: str) -> Text | str:
    code = reason.replace("http_", "HTTP ").replace("_", " ")
    return _CAUSES.get(reason) or code


def headline(name: str, title: str, link: str, template: str = _HEADLINE, end: str = "") -> str:
    """Fill in a format. What a title holds is never taken for a placeholder."""
    values = {"feed": shorten(name, NAME_MAX_BYTES), "title": "…", "link": without_tracking(link)}

    def fill() -> str:
        form = template if values["link"] else template.removesuffix(_LINK)
        return re.sub(PLACEHOLDER, lambda found: values[found[1].lower()], form).rstrip() + end

    if LINE_MAX_BYTES - len(fill().encode()) < TITLE_MIN_BYTES:
        values["link"] = ""
    values["title"] = shorten(
        title or "…", LINE_MAX_BYTES - len(fill().encode()) + len("…".encode())
    )
    return fill()


def announcement(news: News, language: Language) -> str:
    more = render(Text("(and {count} more)", count=news.more), language)
    template, end = news.format or _ANNOUNCEMENT, f"\x0f {more}" if news.more else ""
    return headline(news.feed_name, news.title, news.link, template, end)


def listed(feed: Feed) -> Text | str:
    if not feed.enabled:
        return Text("{feed} (off)", feed=feed.name)
    if feed.failures:
        return Text("{feed} (failing)", feed=feed.name)
    return feed.name


def settings(feed: Feed) -> Text:
    every, most = f"{feed.interval_minutes} min", feed.max_items
    pace = Text("every {every}, max {most}", every=every, most=most)
    if not feed.enabled:
        pace = Text("off (every {every}, max {most})", every=every, most=most)
    word_filter = ", ".join(filters.terms(feed.word_filter))
    others = {"encoding": feed.encoding, "filter": word_filter, "format": feed.format}
    return Series([pace, *(f'{name} "{value}"' for name, value in others.items() if value)], ", ")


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
