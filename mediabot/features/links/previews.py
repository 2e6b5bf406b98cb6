"""Answers pasted links, in their order. A link that cannot be described gets silence.

Every line starts with a label of ours, so a title is never a command for another bot.
"""

from mediabot.plugin import (
    Bot,
    Future,
    IrcCall,
    Language,
    RateLimit,
    Recent,
    Text,
    Unavailable,
    Visit,
    any_done,
    events,
    format_number,
    plain,
    render,
    shorten,
)
from mediabot.services.markup import fetch

from . import URL_TITLE, YOUTUBE, feature, youtube
from .urls import find_urls, host_of, video_id

LINKS_PER_LINE = 3
LINKS_PER_MINUTE = 10  # In one channel. More are passed over.
LOOK_UPS_AT_ONCE = 12  # In all. More are passed over.
REPEAT_SECONDS = 300  # Before the same link is answered again in a channel.
CACHE_ENTRIES = 500
CACHE_SECONDS = 3600
FAILURE_CACHE_SECONDS = 300
TITLE_MAX_BYTES = 300
LABEL_MAX_BYTES = 60

_SIZES = (Text("B"), Text("KiB"), Text("MiB"), Text("GiB"))


class Previews:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._scope = bot.scope(feature.name)
        # Separate, so that a flood of links cannot evict the bot's other limits.
        self._limits = RateLimit(bot.loop.clock)
        self._cache: Recent[tuple[str, str, Language], tuple[float, Future[str]]]
        self._cache = Recent(CACHE_ENTRIES)
        self._looking = 0

    def hear(self, said: events.Said) -> None:
        room, limits = said.room, self._limits
        wanted: dict[str, str] = {}  # The video's id or "", by link.
        for url in find_urls(said.text):
            video = video_id(url) if room.has(YOUTUBE) else ""
            if video or room.has(URL_TITLE):
                wanted[youtube.link(video) if video else url] = video
        first = list(wanted)[:LINKS_PER_LINE]
        urls = [url for url in first if not limits.wait((room.id, url), 1, REPEAT_SECONDS)]
        if not urls or not self._bot.dispatcher.admit(IrcCall(room.network, said.user, room)):
            return
        answers = []
        for url in urls:
            if self._looking < LOOK_UPS_AT_ONCE and limits.take(room.id, LINKS_PER_MINUTE, 60):
                limits.take((room.id, url), 1, REPEAT_SECONDS)
                visit = Visit(room, YOUTUBE if wanted[url] else URL_TITLE)
                answers.append((visit, self._cached(url, wanted[url], room.language)))
        said.claimed = bool(answers) and not said.addressed  # A question still wants its answer.
        self._scope.spawn(self._answer(answers))

    async def _answer(self, answers: list[tuple[Visit, Future[str]]]) -> None:
        for visit, line in answers:
            await any_done([line])
            if not line.error and line.result():
                visit.say(line.result())

    def _cached(self, url: str, video: str, language: Language) -> Future[str]:
        now = self._bot.loop.clock.monotonic()
        if entry := self._cache.get((url, video, language)):
            since, line = entry
            good = line.done and not line.error and line.result()
            if now - since < (CACHE_SECONDS if good else FAILURE_CACHE_SECONDS):
                return line
        line = self._scope.spawn(self._look_up(url, video, language))
        self._cache[url, video, language] = (now, line)
        return line

    async def _look_up(self, url: str, video: str, language: Language) -> str:
        self._looking += 1
        try:
            if video:
                return await youtube.describe(self._bot, video, language)
            return await self._describe_page(url, language)
        except Unavailable as error:
            self._bot.diagnose("links", kind="video" if video else "page", outcome=error.reason)
            return ""
        finally:
            self._looking -= 1

    async def _describe_page(self, url: str, language: Language) -> str:
        response, title = await fetch.read_title(self._bot.world, self._bot.config, url, language)
        if host_of(response.url).startswith("consent."):
            return ""
        if title is None:
            kind = fetch.media_type(response)
            # The length of a compressed answer is not the size of the file.
            zipped = "content-encoding" in response.headers
            size = "" if zipped else _size(response.headers.get("content-length", ""), language)
            title = ", ".join(filter(None, [shorten(plain(kind), LABEL_MAX_BYTES), size]))
        # The end of a long name is the part that tells whose site it is.
        host = host_of(response.url).removeprefix("www.")[-LABEL_MAX_BYTES:]
        return f"[{host}] {shorten(title, TITLE_MAX_BYTES)}" if title else ""


def _size(length: str, language: Language) -> str:
    if not length.isdecimal() or len(length) > 15:
        return ""
    power = min(max(0, int(length).bit_length() - 1) // 10, len(_SIZES) - 1)
    size = round(int(length) / 1024**power, 1)
    number = format_number(int(size) if size.is_integer() else size, language, grouped=False)
    return f"{number} {render(_SIZES[power], language)}"


def hear(bot: Bot, said: events.Said) -> None:
    bot.service(Previews).hear(said)
