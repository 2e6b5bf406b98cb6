"""Fetches the feeds and pages that users name: public addresses only, and within limits."""

import re
from collections.abc import Mapping
from urllib.parse import urljoin

from mediabot.config.schema import Config
from mediabot.config.sections.main import ALLOW_HOSTS
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.ports import Request, Response, World
from mediabot.services.markup.runner import (
    Contents,
    Document,
    parse_documents,
    parse_feed,
    parse_feed_link,
    parse_page,
)
from mediabot.text import one_line

REDIRECTS_MAX = 5
REFRESHES_MAX = 2  # Pages that send their reader on by a meta refresh.
FEED_SECONDS = 30
FEED_MAX_BYTES = 8 << 20  # A larger feed is refused.
PAGE_SECONDS = 10
PAGE_MAX_BYTES = 1 << 20  # Only this much of a page is searched for its title.
PAGE_TYPES = ("text/html", "application/xhtml+xml", "")  # "" is for an answer with no type.
DOCUMENT_MAX_BYTES = 2 << 20  # The rest of a longer page is not read.
DOCUMENT_TYPES = (*PAGE_TYPES, "text/plain", "text/markdown", "text/x-rst")

_FEED_TYPES = (
    "application/rss+xml, application/atom+xml, application/xml;q=0.9, application/feed+json;q=0.8,"
    " */*;q=0.5"
)


def _request(config: Config, url: str, headers: Mapping[str, str]) -> Request:
    return Request(
        url,
        {"Accept-Encoding": "gzip", **headers},
        redirects=REDIRECTS_MAX,
        public_only=True,
        allow_hosts=config[ALLOW_HOSTS],
    )


async def read_title(
    world: World, config: Config, url: str, language: str
) -> tuple[Response, str | None]:
    """Return the last answer and its title, which is None if it is not a page."""
    for _ in range(REFRESHES_MAX + 1):
        response = await _get_page(world, config, url, language)
        check_status(response)
        if media_type(response) not in PAGE_TYPES:
            return response, None
        content_type = response.headers.get("content-type", "")
        title, target = await parse_page(world.processes, response.body, content_type)
        url = _resolve(response.url, target).partition("#")[0]
        if url == response.url or not url.lower().startswith(("http://", "https://")):
            is_page = content_type or re.match(rb"\W*<", response.body)
            return response, title if title or is_page else None
    raise Unavailable("too_many_redirects")


def media_type(response: Response) -> str:
    return response.headers.get("content-type", "").partition(";")[0].strip().lower()


async def _get_page(world: World, config: Config, url: str, language: str) -> Response:
    """Get the head of a page. Of anything else, get only the headers."""
    request = _page_request(config, url, language)._replace(stop_after=(b"</title>", b"</head>"))
    return await world.http.send(request)


async def read_document(world: World, config: Config, url: str, language: str) -> Document:
    """Return what a page says, by section."""
    request = _page_request(config, url, language)
    response = await world.http.send(
        request._replace(max_bytes=DOCUMENT_MAX_BYTES, body_types=DOCUMENT_TYPES)
    )
    check_status(response)
    if media_type(response) not in DOCUMENT_TYPES:
        raise Unavailable("not_a_page")
    body = (response.headers.get("content-type", ""), response.body)
    [document] = await parse_documents(world.processes, [body])
    if not document.sections:
        raise Unavailable("not_a_page", document.fault or "it has no text")
    return document


def _page_request(config: Config, url: str, language: str) -> Request:
    headers = {"Accept": "text/html, */*;q=0.5", "Accept-Language": f"{language}, *;q=0.5"}
    return _request(config, url, headers)._replace(
        seconds=PAGE_SECONDS, max_bytes=PAGE_MAX_BYTES, truncate=True, body_types=PAGE_TYPES
    )


async def get_feed(
    world: World, config: Config, url: str, etag: str = "", last_modified: str = ""
) -> Response:
    conditions = {"If-None-Match": etag, "If-Modified-Since": last_modified}
    headers = {"Accept": _FEED_TYPES} | {name: value for name, value in conditions.items() if value}
    request = _request(config, url, headers)
    return await world.http.send(request._replace(seconds=FEED_SECONDS, max_bytes=FEED_MAX_BYTES))


def check_status(response: Response) -> None:
    if not 200 <= response.status < 300:
        raise Unavailable(f"http_{response.status}", f"the server answered HTTP {response.status}")


async def read_feed(world: World, response: Response, encoding: str = "") -> Contents:
    check_status(response)
    base = _resolve(response.url, response.headers.get("content-location", ""))
    content_type = response.headers.get("content-type", "")
    return await parse_feed(world.processes, response.body, base, content_type, encoding)


async def find_feed(
    world: World, config: Config, url: str, encoding: str = ""
) -> tuple[str, Contents, Mapping[str, str]]:
    """Read a feed, or the one that a page links to. Return its URL, contents and headers."""
    response = await get_feed(world, config, url)
    try:
        return url, await read_feed(world, response, encoding), response.headers
    except Unavailable as error:
        if error.reason != "not_a_feed":
            raise
        content_type = response.headers.get("content-type", "")
        if not (link := await parse_feed_link(world.processes, response.body, content_type)):
            raise
    url = _resolve(response.url, link)
    response = await get_feed(world, config, url)
    return url, await read_feed(world, response, encoding), response.headers


def _resolve(base: str, reference: str) -> str:
    try:
        return urljoin(base, one_line(reference))
    except ValueError:
        return base
