"""YouTube's oEmbed, which needs no key, and its Data API, which does.

The key travels in a header, to the configured URL alone. No field of a reply is trusted.
"""

import json
import re
from typing import Any
from urllib.parse import urlencode

from mediabot.plugin import (
    Bot,
    Call,
    Language,
    Plural,
    Refusal,
    Request,
    Text,
    Unavailable,
    format_number,
    plain,
    render,
    shorten,
)
from mediabot.services.markup.fetch import check_status

from .settings import API_KEY, API_URL, OEMBED_URL, SEARCH_RESULTS
from .urls import VIDEO_ID

REQUEST_SECONDS = 10
REPLY_MAX_BYTES = 256 << 10
TITLE_MAX_BYTES = 200
AUTHOR_MAX_BYTES = 60

_VIDEO_FIELDS = (
    "items(id,snippet(title,channelTitle,liveBroadcastContent),"
    "contentDetails/duration,statistics/viewCount)"
)
_DURATION = re.compile(r"P(?:(\d{1,5})D)?T?(?:(\d{1,5})H)?(?:(\d{1,5})M)?(?:(\d{1,5})S)?")
_STATES = {"live": Text("live", context="video"), "upcoming": Text("upcoming")}
_CAUSES = {
    "quota": Text("today's quota is used up"),
    "key_refused": Text("the API key is refused"),
    "bad_reply": Text("its reply is not the expected JSON"),
    "timeout": Text("it is too slow"),
    "transport": Text("the connection failed"),
}


def link(video: str) -> str:
    return f"https://youtu.be/{video}"


async def describe(bot: Bot, video: str, language: Language) -> str:
    """Describe a video, or return "" if there is none. A failing key costs only the figures."""
    if bot.config[API_KEY]:
        try:
            return (await _details(bot, [video], language)).get(video, "")
        except Unavailable as error:
            bot.diagnose("links", kind="video_details", outcome=error.reason)
    query = urlencode({"url": f"https://www.youtube.com/watch?v={video}", "format": "json"})
    reply = await _get(bot, f"{bot.config[OEMBED_URL]}?{query}", {})
    return _line(_text(reply, "title"), _text(reply, "author_name"))


async def find(call: Call, query: str) -> None:
    call.reply((await search(call.bot, query, call.language))[0])


async def list_matches(call: Call, query: str) -> None:
    call.page(await search(call.bot, query, call.language))


async def search(bot: Bot, query: str, language: Language) -> list[str]:
    """Return a line for each of the best matches, at least one."""
    if not bot.config[API_KEY]:
        raise Refusal("Searching needs a key: my operator can set YOUTUBE_APIKEY.")
    try:
        most = str(bot.config[SEARCH_RESULTS])
        hits = await _list(bot, "search", part="id", type="video", q=plain(query), maxResults=most)
        videos = [each for hit in hits if VIDEO_ID.fullmatch(each := _text(hit, "id", "videoId"))]
        lines = await _details(bot, videos, language) if videos else {}
    except Unavailable as error:
        bot.diagnose("links", kind="search", outcome=error.reason)
        code = error.reason.replace("http_", "HTTP ")
        why = _CAUSES.get(error.reason, code)
        raise Refusal("YouTube failed: {cause}.", cause=why) from error
    if found := [f"{lines[video]} | {link(video)}" for video in videos if lines.get(video)]:
        return found
    raise Refusal("No video matches.")


async def _details(bot: Bot, videos: list[str], language: Language) -> dict[str, str]:
    parts = "snippet,contentDetails,statistics"
    items = await _list(bot, "videos", part=parts, id=",".join(videos), fields=_VIDEO_FIELDS)
    lines = {}
    for item in items:
        state = _STATES.get(_text(item, "snippet", "liveBroadcastContent"))
        length = state or _clock(_text(item, "contentDetails", "duration"))
        lines[_text(item, "id")] = _line(
            _text(item, "snippet", "title"),
            _text(item, "snippet", "channelTitle"),
            render(length, language),
            _views(_text(item, "statistics", "viewCount"), language),
        )
    return lines


async def _list(bot: Bot, resource: str, **parameters: str) -> list[object]:
    url = f"{bot.config[API_URL]}/{resource}?{urlencode(parameters)}"
    items = (await _get(bot, url, {"X-Goog-Api-Key": bot.config[API_KEY]})).get("items", [])
    if not isinstance(items, list):
        raise Unavailable("bad_reply")
    return items


async def _get(bot: Bot, url: str, headers: dict[str, str]) -> dict[str, Any]:
    request = Request(url, headers, seconds=REQUEST_SECONDS, max_bytes=REPLY_MAX_BYTES)
    response = await bot.world.http.send(request)
    if headers and response.status in {400, 403, 429}:
        if b"quotaExceeded" in response.body or b"rateLimitExceeded" in response.body:
            raise Unavailable("quota")
        if response.status == 403 or b"API key" in response.body:
            raise Unavailable("key_refused")
    check_status(response)
    try:
        reply = json.loads(response.body)
    except (ValueError, RecursionError) as error:
        raise Unavailable("bad_reply") from error
    if not isinstance(reply, dict):
        raise Unavailable("bad_reply")
    return reply


def _text(value: object, *path: str) -> str:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return plain(value[:1000]) if isinstance(value, str) else ""


def _line(title: str, author: str, *figures: str) -> str:
    parts = [shorten(title, TITLE_MAX_BYTES), shorten(author, AUTHOR_MAX_BYTES), *figures]
    return "[YouTube] " + " | ".join(filter(None, parts)) if title else ""


def _clock(duration: str) -> str:
    if not (found := _DURATION.fullmatch(duration)):
        return ""
    days, hours, minutes, seconds = map(int, found.groups("0"))
    hours += 24 * days
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


def _views(count: str, language: Language) -> str:
    if not count.isdecimal() or len(count) > 15:
        return ""
    number = int(count)
    # Some IRC clients have no glyph for a narrow space.
    grouped = format_number(number, language).replace("\u202f", " ")
    return render(Plural("{views} view", "{views} views", count=number, views=grouped), language)
