"""The console's page of a channel's quotes."""

import re
from collections.abc import Callable
from functools import partial

from mediabot.plugin import CHANNEL_READER, Text, plain
from mediabot.services.console import forms, widgets
from mediabot.services.console.html import Node
from mediabot.services.console.view import Field, Form, Page, Publication, View
from mediabot.services.console.widgets import (
    BY,
    HITS,
    WHEN,
    moment,
    panel,
    prose,
    search_form,
)

from . import queries
from .commands import DELETES_ANY
from .declaration import PUBLIC

_NUMBER, _QUOTE = Text("No.", context="number"), Text("Quote")
_ADD = Form("add", "q add", forms.ADD, [Field("text", _QUOTE, wide=True)], ["{text}"])
_DELETE = Form(
    "delete",
    "q del",
    forms.DELETE,
    [Field("number", _NUMBER)],
    ["{number}"],
    lambda values: Text("Delete quote {number}?", number=values["number"]),
)


def _quotes(view: View) -> Node:
    def cells(quote: queries.Quote) -> list[Node]:
        return [
            str(quote.number),
            prose(plain(quote.text)),
            quote.by.nick,
            moment(quote.added_at),
            quote.hits,
        ]

    def buttons(quote: queries.Quote) -> list[Node]:
        may = deletes_any or quote.by.account_id == view.account.id
        return [forms.button(view, _DELETE, number=str(quote.number)) if may else None]

    deletes_any = view.has(DELETES_ANY, view.channel)
    fetch = _fetcher(view, view.channel.id, widgets.folding(view, view.channel)(view.text("q")))
    headings = [_NUMBER, _QUOTE, BY, WHEN, HITS]
    rows = forms.table_with_buttons(view, headings, fetch, cells, buttons)
    search = search_form(view, {"q": Text("Words, number or nick")})
    return [forms.editor(view, _ADD), panel(None, search, rows)]


def _published(view: View, channel_id: int) -> Node:
    """Strangers are not told who added a quote."""

    def cells(quote: queries.Quote) -> list[Node]:
        return [str(quote.number), prose(plain(quote.text)), moment(quote.added_at)]

    rows = widgets.paged_table(view, [_NUMBER, _QUOTE, WHEN], _fetcher(view, channel_id), cells)
    return panel(None, search_form(view), rows)


def _fetcher(
    view: View, channel_id: int, nick_key: str = ""
) -> Callable[[int, int], list[queries.Quote]]:
    words = view.text("q")
    number = int(found[1]) if (found := re.fullmatch(r"#?([0-9]{1,9})", words)) else 0
    return partial(queries.look_up, view.db, channel_id, words, nick_key, number)


PAGES: list[Page] = [
    Page(
        "quotes",
        Text("Quotes"),
        _quotes,
        CHANNEL_READER,
        of_channel=True,
        forms=[_ADD, _DELETE],
        public=Publication(PUBLIC, _published),
    )
]
