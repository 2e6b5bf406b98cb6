"""Tells what in a text is a link: whatever a client makes clickable, or a reader would type in.

That is a URL, a host such as `t.me/owls` or `example.com`, or a mail address.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mediabot.text import strip_formatting

# Before a path, any two letters count as a country's domain, except these file extensions.
_NO_COUNTRY = "js|ts|py|rb|md|cs|db|gz|xz|so|go|hs|kt"
_USUAL_ENDINGS = "com|net|org|info|io|dev|app|xyz|gg|eu|fr|uk|ru|biz|gov|edu"
_OTHER_ENDINGS = (
    "example|online|site|top|club|shop|store|link|click|live|chat|tech|blog|news|wiki|page|social"
    "|cloud|space|website|fun|pro|vip|win|icu|onion|art|one|world|life|today|gle|int|mobi|tel"
)
_REST = r"[^\s<>\"`\x00-\x1f\u3000-\u3002\u300c-\u3011\uff01\uff08\uff09\uff0c]"
_HOST = r"(?<![\w.@-])(?:[\w-]{1,63}\.){1,8}"
_LINK = re.compile(
    rf"(?P<web>https?://{_REST}+)"
    rf"|(?<![a-z])(?:[a-z]{{2,12}}://|www\.|mailto:|magnet:){_REST}+"
    rf"|{_HOST}(?:(?!{_NO_COUNTRY})[a-z]{{2}}|{_USUAL_ENDINGS}|{_OTHER_ENDINGS})(?::\d+)?/{_REST}*"
    rf"|(?<![a-z0-9.])\d{{1,3}}(?:\.\d{{1,3}}){{3}}(?::\d+)?/(?!\d\d?\b){_REST}+"
    rf"|(?P<name>{_HOST}(?:{_USUAL_ENDINGS})\b|(?<![\w.+-])[\w.+-]{{1,64}}@[\w-]{{1,63}}\.[\w.-]+)",
    re.IGNORECASE,
)
_TRACKING = re.compile(
    r"(?:utm_\w+|[fg]b?clid|dclid|gbraid|wbraid|msclkid|yclid|twclid|igshid|mc_[ce]id|mkt_tok|_ga"
    r"|_hsenc|_hsmi|[pm]t?[km]_(?:campaign|source|medium|kwd)|xtor|at_(?:medium|campaign)"
    r"|ns_(?:campaign|mchannel|source)|wt\.mc_id|wt_mc)(?:=.*)?",
    re.IGNORECASE,
)
_SENTENCE_MARKS = ".,;:!?'*»”’…"
_OPENERS = {")": "(", "]": "[", "}": "{"}


class Link(NamedTuple):
    text: str  # Without the punctuation that follows it.
    start: int
    is_web: bool  # It starts with http:// or https://.
    is_name: bool  # A bare host or a mail address, which may be a mention and not a link.


def find_links(text: str) -> Iterator[Link]:
    """Yield the links of a text that has no formatting codes."""
    for found in _LINK.finditer(text):
        yield Link(_trim(found[0]), found.start(), bool(found["web"]), bool(found["name"]))


def has_link(text: str) -> bool:
    return ("." in text or ":" in text) and _LINK.search(strip_formatting(text)) is not None


def remove_links(text: str) -> str:
    """Remove each link that leads to a page, and the brackets around it. `Amazon.com` stays."""
    for link in reversed([each for each in find_links(text) if not each.is_name]):
        before, after = text[: link.start], text[link.start + len(link.text) :]
        if before[-1:] + after[:1] in {"()", "<>"}:
            before, after = before[:-1], after[1:]
        text = before.removesuffix(" ") + after
    return text


def without_tracking(url: str) -> str:
    """Drop the parameters that only tell a site where its reader came from."""
    address, _, fragment = url.partition("#")
    page, _, query = address.partition("?")
    kept = "&".join(each for each in query.split("&") if not _TRACKING.fullmatch(each))
    is_tracked = "=" in fragment and _TRACKING.fullmatch(fragment)
    if kept == query and not is_tracked:
        return url
    return page + (kept and f"?{kept}") + ("" if is_tracked else fragment and f"#{fragment}")


def _trim(link: str) -> str:
    # A bracket that the link itself opened is part of it, as in Wikipedia's.
    unopened = {close: link.count(close) - link.count(opener) for close, opener in _OPENERS.items()}
    end = len(link)
    while (last := link[end - 1]) in _SENTENCE_MARKS or unopened.get(last, 0) > 0:
        unopened[last] = unopened.get(last, 0) - 1
        end -= 1
    return link[:end]
