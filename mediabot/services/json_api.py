"""Asks a web service that the operator has configured, and that answers in JSON."""

import contextlib
import json
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import urlencode

from mediabot.core.bot import Bot
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.ports import Request

ANSWER_SECONDS = 8
ANSWER_MAX_BYTES = 512 << 10


async def get(bot: Bot, url: str, query: Mapping[str, object] | None = None) -> bytes:
    """Return the body. Any status but 200 is `Unavailable`, with a reason such as `http_404`."""
    if query:
        url += ("&" if "?" in url else "?") + urlencode(query)
    request = Request(url, seconds=ANSWER_SECONDS, max_bytes=ANSWER_MAX_BYTES)
    response = await bot.world.http.send(request)
    if response.status != 200:
        raise Unavailable(f"http_{response.status}")
    return response.body


async def get_json(bot: Bot, url: str, query: Mapping[str, object] | None = None) -> Any:
    body = await get(bot, url, query)
    with expecting_format():
        return json.loads(body)


@contextlib.contextmanager
def expecting_format() -> Iterator[None]:
    """Within this block, an answer of an unexpected shape raises `Unavailable`."""
    try:
        yield
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        OverflowError,
        RecursionError,
    ) as error:
        raise Unavailable(
            "unexpected_answer", f"unexpected answer: {type(error).__name__}"
        ) from None
