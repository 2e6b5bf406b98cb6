"""The keys of `[main]` that concern YouTube."""

from mediabot.config.kinds import SERVICE_URL, TEXT, integer
from mediabot.config.schema import Setting
from mediabot.config.sections.main import MAIN

API_KEY = Setting(
    MAIN,
    "YOUTUBE_APIKEY",
    TEXT,
    "",
    "A YouTube Data API key. It adds duration and views to +Youtube, and enables `yt`.",
    secret=True,
)
SEARCH_RESULTS = Setting(
    MAIN, "YT_SEARCH_RESULTS", integer(1, 10), "3", "How many videos `yt search` lists."
)
API_URL = Setting(
    MAIN,
    "YOUTUBE_API_URL",
    SERVICE_URL,
    "https://www.googleapis.com/youtube/v3",
    "Where the Data API is.",
)
OEMBED_URL = Setting(
    MAIN,
    "YOUTUBE_OEMBED_URL",
    SERVICE_URL,
    "https://www.youtube.com/oembed",
    "Where a video's title and author are asked for without a key.",
)
