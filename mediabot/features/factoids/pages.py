"""The console's page of a channel's factoids."""

from functools import partial

from mediabot.plugin import CHANNEL_READER, Text, plain
from mediabot.services.console import forms, widgets
from mediabot.services.console.html import Node, tag
from mediabot.services.console.view import Field, Form, Page, Publication, View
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
from .declaration import PUBLIC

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


def _wording(fact: queries.Factoid) -> list[Node]:
    return [tag("code", plain(fact.keyword), class_="name"), prose(plain(fact.value))]


def _factoids(view: View) -> Node:
    def cells(fact: queries.Factoid) -> list[Node]:
        return [*_wording(fact), fact.by.nick, moment(fact.learnt_at), fact.hits]

    def buttons(fact: queries.Factoid) -> list[Node]:
        edit = forms.edit_link(view, _LEARN, fact.keyword)
        return [edit, forms.button(view, _FORGET, keyword=fact.keyword)]

    edited = queries.get(view.db, view.channel.id, view.text("edit"))
    now = {"keyword": edited.keyword, "text": edited.value} if edited else {}
    fetch = partial(queries.page, view.db, view.channel.id, words=view.text("q"))
    headings = [_KEYWORD.label, TEXT, BY, WHEN, HITS]
    rows = forms.table_with_buttons(view, headings, fetch, cells, buttons)
    return [forms.editor(view, _LEARN, **now), panel(None, search_form(view), rows)]


def _published(view: View, channel_id: int) -> Node:
    fetch = partial(queries.page, view.db, channel_id, words=view.text("q"))
    rows = widgets.paged_table(view, [_KEYWORD.label, TEXT], fetch, _wording)
    return panel(None, search_form(view), rows)


PAGES: list[Page] = [
    Page(
        "factoids",
        Text("Factoids"),
        _factoids,
        CHANNEL_READER,
        of_channel=True,
        forms=[_LEARN, _FORGET],
        public=Publication(PUBLIC, _published),
    )
]
