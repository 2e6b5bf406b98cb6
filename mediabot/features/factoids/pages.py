"""The console's page of a channel's factoids."""

from functools import partial

from mediabot.plugin import CHANNEL_READER, Text, plain
from mediabot.services.console.html import Node, tag
from mediabot.services.console.view import Page, View
from mediabot.services.console.widgets import (
    BY,
    HITS,
    TEXT,
    WHEN,
    moment,
    paged_table,
    panel,
    prose,
    search_form,
)

from . import queries


def _factoids(view: View) -> Node:
    def cells(fact: queries.Factoid) -> list[Node]:
        keyword = tag("code", plain(fact.keyword))
        return [keyword, prose(plain(fact.value)), fact.by.nick, moment(fact.learnt_at), fact.hits]

    fetch = partial(queries.page, view.db, view.channel.id, words=view.text("q"))
    headings = [Text("Keyword"), TEXT, BY, WHEN, HITS]
    return panel(None, search_form(view), paged_table(view, headings, fetch, cells))


PAGES: list[Page] = [Page("factoids", Text("Factoids"), _factoids, CHANNEL_READER, of_channel=True)]
