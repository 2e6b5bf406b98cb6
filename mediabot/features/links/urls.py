"""Finds links in a line as people write them, and tells which are YouTube videos."""

import re
from urllib.parse import parse_qs, urlsplit

from mediabot.plugin import strip_formatting
from mediabot.services.links import find_links

VIDEO_ID = re.compile(r"[A-Za-z0-9_-]{11}")

_YOUTUBE_HOST = re.compile(r"(?:www\.|m\.|music\.)?youtube(?:-nocookie)?\.com")


def find_urls(text: str) -> list[str]:
    """Return each link once, in order, without its fragment or the punctuation around it."""
    found = (
        link.text.partition("#")[0] for link in find_links(strip_formatting(text)) if link.is_web
    )
    return [url for url in dict.fromkeys(found) if host_of(url)]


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
