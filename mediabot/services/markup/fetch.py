"""Fetches the feeds and pages that users name: public addresses only, and within limits."""

import contextlib
from collections.abc import Mapping
from urllib.parse import urljoin

from mediabot.config.schema import Config
from mediabot.config.sections.main import ALLOW_HOSTS
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.ports import Request, Response, World
from mediabot.services.markup.runner import Contents, parse_feed

REDIRECTS_MAX = 5
FEED_SECONDS = 30
FEED_MAX_BYTES = 2 << 20  # A larger feed is refused.
PAGE_SECONDS = 10
PAGE_MAX_BYTES = 1 << 20  # The title is sought in that much.
PAGE_TYPES = ("text/html", "application/xhtml+xml")

_FEED_TYPES = "application/rss+xml, application/atom+xml, application/xml;q=0.9, */*;q=0.5"


def _request(config: Config, url: str, headers: Mapping[str, str]) -> Request:
    return Request(
        url,
        {"Accept-Encoding": "gzip", **headers},
        redirects=REDIRECTS_MAX,
        public_only=True,
        allow_hosts=config[ALLOW_HOSTS],
    )


async def get_page(world: World, config: Config, url: str, language: str) -> Response:
    """Get the head of a page. Of anything else, get only the headers."""
    headers = {"Accept": "text/html, */*;q=0.5", "Accept-Language": f"{language}, *;q=0.5"}
    request = _request(config, url, headers)._replace(
        seconds=PAGE_SECONDS,
        max_bytes=PAGE_MAX_BYTES,
        truncate=True,
        body_types=PAGE_TYPES,
        stop_after=(b"</title>", b"</head>"),
    )
    return await world.http.send(request)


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


async def read_feed(world: World, response: Response) -> Contents:
    check_status(response)
    base, headers = response.url, response.headers
    with contextlib.suppress(ValueError):
        base = urljoin(base, headers.get("content-location", ""))
    return await parse_feed(world.processes, response.body, base, headers.get("content-type", ""))
