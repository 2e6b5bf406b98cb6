"""The console's page of a channel's feeds."""

from mediabot.plugin import CHANNEL_READER, Text, plain, span
from mediabot.services.console import forms
from mediabot.services.console.html import Node, tag
from mediabot.services.console.view import Field, Form, Page, View
from mediabot.services.console.widgets import NAME, moment, panel, prose, state

from . import DEFAULT_ITEMS, DEFAULT_MINUTES, MANAGER, queries
from .arguments import TEXT_SETTINGS, WORD_SETTINGS

_NAME, _ADDRESS = Field("name", NAME), Text("Address")
_ADD = Form(
    "add",
    "rss add",
    forms.ADD,
    [
        _NAME,
        Field("url", _ADDRESS, example="https://example.org/news.xml", wide=True),
        Field("interval", Text("Minutes between polls"), pattern="[0-9]+"),
        Field("items", Text("Items at most"), pattern="[0-9]+"),
    ],
    ["{name}", "{url}", "interval={interval} max={items}"],
)
_SETTINGS = {name: name for name in (*WORD_SETTINGS, *TEXT_SETTINGS)}
_SET = Form(
    "set",
    "rss set",
    forms.SAVE,
    [
        _NAME,
        Field("setting", Text("Setting"), choices=_SETTINGS),
        Field("value", Text("Value"), wide=True),
    ],
    ["{name}", "{setting}", "{value}"],
)
_PAUSE = Form("pause", "rss set", Text("Suspend"), [_NAME], ["{name}", "enabled", "off"])
_RESUME = Form("resume", "rss set", Text("Resume"), [_NAME], ["{name}", "enabled", "on"])
_DELETE = Form(
    "delete",
    "rss del",
    forms.DELETE,
    [_NAME],
    ["{name}"],
    lambda values: Text("Delete the feed {name}?", name=values["name"]),
)


def _feeds(view: View) -> Node:
    is_manager, feeds = (
        view.has(MANAGER, view.channel),
        queries.of_channel(view.db, view.channel.id),
    )

    def cells(feed: queries.Feed) -> list[Node]:
        return [
            tag("bdi", plain(feed.name), class_="name"),
            prose(feed.url if is_manager else feed.site),  # A path or a query may hold a token.
            span(feed.interval_minutes * 60),
            moment(feed.polled_at) if feed.polled_at else None,
            _health(feed),
        ]

    def buttons(feed: queries.Feed) -> list[Node]:
        return [
            forms.edit_link(view, _SET, feed.name),
            forms.button(view, _PAUSE if feed.enabled else _RESUME, name=feed.name),
            forms.button(view, _DELETE, name=feed.name),
        ]

    headings = [NAME, _ADDRESS, Text("Every"), Text("Last poll (UTC)"), Text("State")]
    rows = forms.table_with_buttons(
        view, headings, lambda count, skip: feeds[skip:][:count], cells, buttons
    )
    if (edited := view.text("edit")) in [feed.name for feed in feeds]:
        editor = forms.editor(view, _SET, forms.EDIT, name=edited)
    else:
        editor = forms.editor(view, _ADD, interval=str(DEFAULT_MINUTES), items=str(DEFAULT_ITEMS))
    return [editor, panel(None, rows)]


def _health(feed: queries.Feed) -> Node:
    if not feed.enabled:
        return state("off", Text("off", context="feed"))
    if feed.failures:
        return state("bad", Text("failing"), f" ({feed.error} ×{feed.failures})")
    return state("on", Text("on"))


_FORMS = [_ADD, _SET, _PAUSE, _RESUME, _DELETE]
PAGES: list[Page] = [
    Page("feeds", Text("Feeds"), _feeds, CHANNEL_READER, of_channel=True, forms=_FORMS)
]
