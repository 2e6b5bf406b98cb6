"""The keys of `[main]` that concern YouTube."""

from mediabot.plugin import MAIN, Setting, kinds

IN_MAIN = MAIN.part()

API_KEY = Setting(
    IN_MAIN,
    "YOUTUBE_APIKEY",
    kinds.TEXT,
    "",
    "A YouTube Data API key. It adds duration and views to +Youtube, and enables `yt`.",
    secret=True,
)
SEARCH_RESULTS = Setting(
    IN_MAIN, "YT_SEARCH_RESULTS", kinds.integer(1, 10), "3", "How many videos `yt search` lists."
)
API_URL = Setting(
    IN_MAIN,
    "YOUTUBE_API_URL",
    kinds.SERVICE_URL,
    "https://www.googleapis.com/youtube/v3",
    "Where the Data API is.",
)
OEMBED_URL = Setting(
    IN_MAIN,
    "YOUTUBE_OEMBED_URL",
    kinds.SERVICE_URL,
    "https://www.youtube.com/oembed",
    "Where a video's title and author are asked for without a key.",
)


SECTIONS = [IN_MAIN]
