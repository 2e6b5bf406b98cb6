"""Short links. After any fault the full URL is used, and the service is left alone a while."""

import re
from collections.abc import Sequence

from mediabot.plugin import Bot, Recent, Task
from mediabot.services.ai import wire
from mediabot.services.ai.wire import Failure, dig, text_at

from . import settings
from .search import host_of

CALL_SECONDS = 2
CACHE_MAX = 1000
PAUSE_SECONDS = {"access": 6 * 3600, "rate": 900, "service": 600, "transport": 300}
OTHER_PAUSE_SECONDS = 3600
ASKED_PAUSE_SECONDS = (60, 86400)

_API_PATH = re.compile(r"/(api/v1/links|rest/v\d+/short-urls)$")
_OWN_ID = re.compile(r"[2-9A-HJ-NP-Za-km-z]{8,16}")
_SHLINK_CODE = re.compile(r"[\w-]{1,64}", re.ASCII)


class Shortener:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._config = bot.config
        self._known: Recent[str, str] = Recent(CACHE_MAX)
        self._paused_until = 0.0

    async def shorten_all(self, urls: Sequence[str]) -> list[str]:
        if self._config is not self._bot.config:
            self._config, self._paused_until = self._bot.config, 0.0
            self._known.clear()
        tasks = [Task(self._bot.loop, self._shorten(url)) for url in urls]
        try:
            return [await task for task in tasks]
        finally:
            for task in tasks:
                task.cancel()

    async def _shorten(self, url: str) -> str:
        config, clock = self._config, self._bot.loop.clock
        is_long_link = host_of(url) and len(url) >= config[settings.SHORTEN_FROM]
        wanted = config[settings.SHORTENER_URL] and is_long_link
        if not wanted or url in self._known or clock.monotonic() < self._paused_until:
            return self._known.get(url, url)
        try:
            self._known[url] = short = await self._ask(url)
        except Failure as failure:
            pause: float = PAUSE_SECONDS.get(failure.reason, OTHER_PAUSE_SECONDS)
            if failure.delay:
                pause = sorted([failure.delay, *ASKED_PAUSE_SECONDS])[1]
            self._paused_until = clock.monotonic() + pause
            self._bot.diagnose(
                "shortener", outcome=failure.reason, status=failure.status, code=failure.code
            )
            return url
        return short

    async def _ask(self, url: str) -> str:
        config = self._config
        api, key = config[settings.SHORTENER_URL], config[settings.SHORTENER_KEY]
        is_shlink = config[settings.SHORTENER] == "shlink"
        if is_shlink:  # Without a title, it would fetch the page first.
            body = {"longUrl": url, "findIfExists": True, "title": url[:200]}
            request = wire.post(api, {"X-Api-Key": key}, body, CALL_SECONDS)
        else:
            request = wire.post(api, {"Authorization": f"Bearer {key}"}, {"url": url}, CALL_SECONDS)
        reply = await wire.exchange(self._bot.world, request, lambda code, _: wire.by_status(code))
        names = ("longUrl", "shortCode", "shortUrl") if is_shlink else ("url", "id", "short_url")
        destination, code, short = (text_at(reply, name) for name in names)
        base = config[settings.SHORT_BASE] or _API_PATH.sub("", api)
        well_formed = (_SHLINK_CODE if is_shlink else _OWN_ID).fullmatch(code)
        speaks_our_protocol = is_shlink or dig(reply, "protocol") == 1
        if not (well_formed and speaks_our_protocol) or (destination, short) != (
            url,
            f"{base}/{code}",
        ):
            raise Failure("unusable", "wrong_destination", 200)
        return short
