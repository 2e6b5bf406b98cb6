"""+UrlTitle, +Youtube and `yt`. Whatever fetches is loaded with the first link."""

from typing import TYPE_CHECKING

from mediabot.plugin import (
    Bot,
    Call,
    Chanset,
    Feature,
    LazyModule,
    Rest,
    Stage,
    Text,
    Where,
    events,
)

from .settings import SECTIONS

if TYPE_CHECKING:
    from . import previews, youtube
else:
    previews = LazyModule(".previews", __package__)
    youtube = LazyModule(".youtube", __package__)


QUERY_MAX_BYTES = 200
SEARCH_COOLDOWN_SECONDS = 10

URL_TITLE = Chanset("UrlTitle", Text("Give the titles of pasted links."))
YOUTUBE = Chanset("Youtube", Text("Describe YouTube links, and allow `yt`."))

feature = Feature(
    "links",
    Text("links and videos"),
    chansets=[URL_TITLE, YOUTUBE],
    settings=SECTIONS,
)


@feature.on(events.Said, chanset=URL_TITLE, stage=Stage.PREVIEW, holding="://")
def preview(bot: Bot, said: events.Said) -> None:
    if not (said.claimed or said.is_command or said.from_bot):
        previews.hear(bot, said)


@feature.on(events.Said, chanset=YOUTUBE, stage=Stage.PREVIEW, holding="://")
def preview_videos(bot: Bot, said: events.Said) -> None:
    if not said.room.has(URL_TITLE):
        preview(bot, said)


@feature.command(
    "yt",
    Text("Find a video on YouTube."),
    example="yt barn owl in flight",
    args=[Rest("query", max_bytes=QUERY_MAX_BYTES)],
    where=Where.HERE,
    chanset=YOUTUBE,
    cooldown=SEARCH_COOLDOWN_SECONDS,
)
async def find(call: Call, query: str) -> None:
    await youtube.find(call, query)


@feature.command(
    "yt search",
    Text("List several videos from YouTube."),
    example="yt search barn owl",
    args=[Rest("query", max_bytes=QUERY_MAX_BYTES)],
    where=Where.HERE,
    chanset=YOUTUBE,
    cooldown=SEARCH_COOLDOWN_SECONDS,
)
async def list_matches(call: Call, query: str) -> None:
    await youtube.list_matches(call, query)
