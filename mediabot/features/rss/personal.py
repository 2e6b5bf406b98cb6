"""What feeds store. None of it is personal."""

from mediabot.plugin import ChannelRows, Noun, Table

_OF_ITS_FEEDS = ChannelRows("feed_id IN (SELECT id FROM feed WHERE channel_id = ?)")

TABLES = (
    Table(
        "feed",
        "Each channel's feeds, with their URLs in clear.",
        "Until `rss del`.",
        person=None,
        channel=ChannelRows(secret=("url", "error")),
        noun=Noun("feed", "feeds"),
    ),
    Table(
        "feed_seen",
        "Hashes of the items that a feed has shown.",
        "At most until `rss del`.",
        person=None,
        channel=_OF_ITS_FEEDS,
    ),
    Table(
        "feed_waiting",
        "The titles and links that are still to be announced.",
        "Until announced.",
        person=None,
        channel=_OF_ITS_FEEDS,
    ),
    Table(
        "feed_limit",
        "Each channel's limit on announcements.",
        "Until changed.",
        person=None,
        channel=ChannelRows(),
    ),
    Table(
        "feed_slot",
        "When the latest announcements under a limit were made.",
        "Until newer ones replace them.",
        person=None,
        channel=ChannelRows(),
    ),
)
