"""The console's page of a channel's bans."""

from functools import partial

from mediabot.plugin import Text, channel_level, plain, span
from mediabot.services.console.html import Node, tag
from mediabot.services.console.view import Page, View
from mediabot.services.console.widgets import (
    BY,
    LEVEL,
    WHEN,
    moment,
    paged_table,
    panel,
    prose,
)

from . import queries

BAN_READER = channel_level(75)  # As for `bans` on IRC.


def _bans(view: View) -> Node:
    def cells(ban: queries.Ban) -> list[Node]:
        left = (
            Text("for good", context="time left")
            if ban.ends_at is None
            else span(ban.ends_at - view.now)
        )
        target = tag("code", ban.mask or ban.target)
        return [
            target,
            ban.kind,
            prose(plain(ban.reason)),
            ban.level,
            ban.set_by,
            moment(ban.set_at),
            left,
        ]

    fetch = partial(queries.page, view.db, view.channel.id, view.now)
    headings = [Text("Target"), Text("Kind"), Text("Reason"), LEVEL]
    headings += [BY, WHEN, Text("Time left")]
    return panel(None, paged_table(view, headings, fetch, cells))


PAGES: list[Page] = [Page("bans", Text("Bans"), _bans, BAN_READER, of_channel=True)]
