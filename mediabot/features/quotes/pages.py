"""The console's page of a channel's quotes."""

from functools import partial

from mediabot.plugin import CHANNEL_READER, Text, plain
from mediabot.services.console.html import Node
from mediabot.services.console.view import Page, View
from mediabot.services.console.widgets import (
    BY,
    HITS,
    WHEN,
    moment,
    paged_table,
    panel,
    prose,
    search_form,
)

from . import queries


def _quotes(view: View) -> Node:
    def cells(quote: queries.Quote) -> list[Node]:
        return [
            str(quote.number),
            prose(plain(quote.text)),
            quote.by.nick,
            moment(quote.added_at),
            quote.hits,
        ]

    fetch = partial(queries.page, view.db, view.channel.id, words=view.text("q"))
    headings = [Text("No.", context="number"), Text("Quote"), BY, WHEN, HITS]
    return panel(None, search_form(view), paged_table(view, headings, fetch, cells))


PAGES: list[Page] = [Page("quotes", Text("Quotes"), _quotes, CHANNEL_READER, of_channel=True)]
