"""The console's page of a channel's factoids."""

from functools import partial

from mediabot.plugin import CHANNEL_READER, Text, plain
from mediabot.services.console import forms
from mediabot.services.console.html import Node, tag
from mediabot.services.console.view import Field, Form, Page, View
from mediabot.services.console.widgets import (
    BY,
    HITS,
    TEXT,
    WHEN,
    moment,
    panel,
    prose,
    search_form,
)

from . import queries

_KEYWORD = Field("keyword", Text("Keyword"), pattern="[^=]+")
_LEARN = Form(
    "learn", "learn", forms.SAVE, [_KEYWORD, Field("text", TEXT, wide=True)], ["{keyword} = {text}"]
)
_FORGET = Form(
    "forget",
    "forget",
    forms.DELETE,
    [_KEYWORD],
    ["{keyword}"],
    lambda values: Text("Delete the factoid {keyword}?", keyword=values["keyword"]),
)


def _factoids(view: View) -> Node:
    def cells(fact: queries.Factoid) -> list[Node]:
        keyword = tag("code", plain(fact.keyword), class_="name")
        return [keyword, prose(plain(fact.value)), fact.by.nick, moment(fact.learnt_at), fact.hits]

    def buttons(fact: queries.Factoid) -> list[Node]:
        edit = forms.edit_link(view, _LEARN, fact.keyword)
        return [edit, forms.button(view, _FORGET, keyword=fact.keyword)]

    edited = queries.get(view.db, view.channel.id, view.text("edit"))
    now = {"keyword": edited.keyword, "text": edited.value} if edited else {}
    fetch = partial(queries.page, view.db, view.channel.id, words=view.text("q"))
    headings = [_KEYWORD.label, TEXT, BY, WHEN, HITS]
    rows = forms.table_with_buttons(view, headings, fetch, cells, buttons)
    return [forms.editor(view, _LEARN, **now), panel(None, search_form(view), rows)]


PAGES: list[Page] = [
    Page(
        "factoids",
        Text("Factoids"),
        _factoids,
        CHANNEL_READER,
        of_channel=True,
        forms=[_LEARN, _FORGET],
    )
]
