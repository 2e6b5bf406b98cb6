"""+UrlTitle, +Youtube and `yt`. Whatever fetches is loaded with the first link."""

from functools import partial

from mediabot.core.arguments import Rest
from mediabot.core.bot import Bot
from mediabot.core.commands import Where
from mediabot.core.events import Said
from mediabot.core.feature import Feature
from mediabot.core.rooms import Chanset
from mediabot.i18n import Text
from mediabot.runtime.discovery import Deferred

AFTER_THE_COUNCIL = 15  # A question that holds a link is the council's.
QUERY_MAX_BYTES = 200
SEARCH_COOLDOWN_SECONDS = 10

URL_TITLE = Chanset(
    "UrlTitle", Text("Give the titles of pasted links.", "Donner le titre des liens collés.")
)
YOUTUBE = Chanset(
    "Youtube",
    Text(
        "Describe YouTube links, and allow `yt`.", "Décrire les liens YouTube, et permettre `yt`."
    ),
)

feature = Feature(
    "links", Text("links and videos", "liens et vidéos"), chansets=[URL_TITLE, YOUTUBE]
)
_code = partial(Deferred, __name__)
_hear_links = _code("previews.hear")


@feature.on(Said, chanset=URL_TITLE, order=AFTER_THE_COUNCIL)
def preview(bot: Bot, said: Said) -> None:
    if "://" in said.text and not (said.claimed or said.is_command or said.from_bot):
        _hear_links(bot, said)


@feature.on(Said, chanset=YOUTUBE, order=AFTER_THE_COUNCIL)
def preview_videos(bot: Bot, said: Said) -> None:
    if "://" in said.text and not said.room.has(URL_TITLE):
        preview(bot, said)


feature.command(
    "yt",
    Text("Find a video on YouTube.", "Trouver une vidéo sur YouTube."),
    example="yt barn owl in flight",
    args=[Rest("query", max_bytes=QUERY_MAX_BYTES)],
    where=Where.HERE,
    chanset=YOUTUBE,
    cooldown=SEARCH_COOLDOWN_SECONDS,
)(_code("youtube.find"))
feature.command(
    "yt search",
    Text("List several videos from YouTube.", "Lister plusieurs vidéos de YouTube."),
    example="yt search barn owl",
    args=[Rest("query", max_bytes=QUERY_MAX_BYTES)],
    where=Where.HERE,
    chanset=YOUTUBE,
    cooldown=SEARCH_COOLDOWN_SECONDS,
)(_code("youtube.list_matches"))
