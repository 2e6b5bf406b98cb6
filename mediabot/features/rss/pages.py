"""The console's page of a channel's feeds."""

from mediabot.plugin import CHANNEL_READER, Text, channel_level, plain, span
from mediabot.services.console.html import Node
from mediabot.services.console.view import Page, View
from mediabot.services.console.widgets import NAME, moment, panel, prose, state, table

from . import queries

FEED_MANAGER = channel_level(400)  # As for `rss info` on IRC.


def _feeds(view: View) -> Node:
    manager = view.has(FEED_MANAGER, view.channel)
    rows: list[list[Node]] = [
        [
            plain(feed.name),
            prose(feed.url if manager else feed.site),  # A path or a query may hold a token.
            span(feed.interval_minutes * 60),
            moment(feed.polled_at) if feed.polled_at else None,
            _health(feed),
        ]
        for feed in queries.of_channel(view.db, view.channel.id)
    ]
    headings = [NAME, Text("Address"), Text("Every")]
    headings += [Text("Last poll (UTC)"), Text("State")]
    return panel(None, table(headings, rows))


def _health(feed: queries.Feed) -> Node:
    if not feed.enabled:
        return state("off", Text("off", context="feed"))
    if feed.failures:
        return state("bad", Text("failing"), f" ({feed.error} ×{feed.failures})")
    return state("on", Text("on"))


PAGES: list[Page] = [Page("feeds", Text("Feeds"), _feeds, CHANNEL_READER, of_channel=True)]
