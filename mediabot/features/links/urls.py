"""Finds links in a line as people write them, and tells which are YouTube videos."""

import re
from urllib.parse import parse_qs, urlsplit

from mediabot.plugin import strip_formatting

VIDEO_ID = re.compile(r"[A-Za-z0-9_-]{11}")

_URL = re.compile(r'\bhttps?://[^\s<>"`\x00-\x1f]+', re.I)
_SENTENCE_MARKS = ".,;:!?'*»”’…"
_OPENERS = {")": "(", "]": "[", "}": "{"}
_YOUTUBE_HOST = re.compile(r"(?:www\.|m\.|music\.)?youtube(?:-nocookie)?\.com")


def find_urls(text: str) -> list[str]:
    """Return each link once, in order, without its fragment or the punctuation around it."""
    found = (_trim(url).partition("#")[0] for url in _URL.findall(strip_formatting(text)))
    return [url for url in dict.fromkeys(found) if host_of(url)]


def _trim(url: str) -> str:
    # A bracket that the link itself opened is part of it, as in Wikipedia's.
    unopened = {close: url.count(close) - url.count(opener) for close, opener in _OPENERS.items()}
    end = len(url)
    while (last := url[end - 1]) in _SENTENCE_MARKS or unopened.get(last, 0) > 0:
        unopened[last] = unopened.get(last, 0) - 1
        end -= 1
    return url[:end]


def host_of(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def video_id(url: str) -> str:
    parts, host = urlsplit(url), host_of(url)
    first, _, rest = parts.path.strip("/").partition("/")
    if host in {"youtu.be", "www.youtu.be"}:
        found = first
    elif not _YOUTUBE_HOST.fullmatch(host):
        found = ""
    elif first == "watch":
        found = parse_qs(parts.query).get("v", [""])[0]
    else:
        found = rest if first in {"shorts", "live", "embed", "v"} else ""
    return found if VIDEO_ID.fullmatch(found) else ""
