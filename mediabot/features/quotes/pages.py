"""The console's page of a channel's quotes."""

from functools import partial

from mediabot.plugin import CHANNEL_READER, Text, plain
from mediabot.services.console import forms
from mediabot.services.console.html import Node
from mediabot.services.console.view import Field, Form, Page, View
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
    fetch = partial(queries.page, view.db, view.channel.id, words=view.text("q"))
    headings = [_NUMBER, _QUOTE, BY, WHEN, HITS]
    rows = forms.table_with_buttons(view, headings, fetch, cells, buttons)
    return [forms.editor(view, _ADD), panel(None, search_form(view), rows)]


PAGES: list[Page] = [
    Page("quotes", Text("Quotes"), _quotes, CHANNEL_READER, of_channel=True, forms=[_ADD, _DELETE])
]
