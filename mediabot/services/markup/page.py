"""Finds a web page's title. Child only.

Comments, scripts and drawings are passed over: a `<title>` in them is not the page's.
"""

import html
import re
from collections.abc import Iterator

from mediabot.services.markup import document

TITLE_MAX_CHARS = 400

_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|svg|template|textarea)(?:\s[^<>]*+)?(?<!/)>.*?(?:</\1|\Z)"
    r"|<title(?:\s[^<>]*+)?>(?P<title>.*?)(?:</title|(?P<unfinished>\Z))"
    r"""|<meta\s(?P<meta>(?:[^<>"']++|"[^"]*+"|'[^']*+')*+)>""",
    re.I | re.S,
)


def read(body: bytes, content_type: str) -> str:
    """Return the title, else the one given for social networks, else ""."""
    encoding = document.charset(content_type) or _own_charset(body)
    text = document.decode(body, encoding)
    titles = (tag["title"] for tag in _TAG.finditer(text) if tag["unfinished"] is None)
    title = document.tidy(html.unescape(next(filter(None, titles), "")), TITLE_MAX_CHARS)
    social = (meta.get("content", "") for meta in _metas(text) if "og:title" in meta.values())
    return title or document.tidy(next(social, ""), TITLE_MAX_CHARS)


def _metas(text: str) -> Iterator[dict[str, str]]:
    tags = (tag["meta"] for tag in _TAG.finditer(text))
    return (document.attributes(tag.removesuffix("/")) for tag in tags if tag)


def _own_charset(body: bytes) -> str:
    for meta in _metas(body.decode("latin-1")):
        equivalent = meta.get("content", "") if "http-equiv" in meta else ""
        if name := meta.get("charset", "").strip()[:40] or document.charset(equivalent):
            return "" if name.lower().startswith("utf-16") else name  # It was just read as ASCII.
    return ""
