"""Reads the public status of an Icecast server, from version 2.4 on."""

import json
import re
from html import unescape
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from mediabot.plugin import Bot, plain, shorten
from mediabot.services.json_api import expecting_format, get

from .settings import STATUS_URL

FRESH_SECONDS = 5
TITLE_MAX_BYTES = 250
STATUS_PAGE = "/status-json.xsl"

_STRING_OR_BARE_VALUE = re.compile(r'"(?:\\.|[^"\\])*+"?|([^\s"{}\[\],:]+)', re.DOTALL)
_NUMBERED_CHARACTER = re.compile(r"&#\d{2,6};")


class Stream(NamedTuple):
    mount: str
    title: str
    listeners: int


class Icecast:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._streams: list[Stream] = []
        self._fresh_until = 0.0

    async def streams(self) -> list[Stream]:
        """Return those that are on the air, the one with the most listeners first."""
        clock = self._bot.loop.clock
        if clock.monotonic() >= self._fresh_until:
            server = self._bot.config[STATUS_URL].removesuffix(STATUS_PAGE).rstrip("/")
            self._streams = parse(await get(self._bot, server + STATUS_PAGE))
            self._fresh_until = clock.monotonic() + FRESH_SECONDS
        return self._streams


def parse(body: bytes) -> list[Stream]:
    # Icecast leaves the quotes off any title that resembles a number. With `-` or `.5`, the
    # result is not JSON. So every bare value is quoted first.
    text = _STRING_OR_BARE_VALUE.sub(_quoted, body.decode(errors="replace"))
    with expecting_format():
        found = json.loads(text, strict=False)["icestats"].get("source") or []
        sources = found if isinstance(found, list) else [found]
        # A mount that is only configured is listed too, but has no start.
        streams = [_stream(source) for source in sources if "stream_start" in source]
    return sorted(streams, key=lambda stream: (-stream.listeners, stream.mount))


def _quoted(token: re.Match[str]) -> str:
    return json.dumps(token[1]) if token[1] and token[1] != "null" else token[0]


def _stream(source: dict[str, Any]) -> Stream:
    # An Ogg stream names its artist apart. Some encoders send `&#233;` for an accented letter.
    names = (plain(source.get(key) or "").strip(" -") for key in ("artist", "title"))
    title = " - ".join(filter(None, names))
    title = plain(_NUMBERED_CHARACTER.sub(lambda found: unescape(found[0]), title))
    mount = plain(urlsplit(source["listenurl"]).path)
    return Stream(mount, shorten(title, TITLE_MAX_BYTES), int(source.get("listeners") or 0))
