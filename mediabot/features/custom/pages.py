"""The console's pages of custom commands: the whole bot's, and a channel's."""

from functools import partial

from mediabot.plugin import CHANNEL_READER, COMMAND_CHAR, Text, plain, rule_queries
from mediabot.services.console import forms, widgets
from mediabot.services.console.html import Node, tag
from mediabot.services.console.view import Field, Form, Page, Publication, View
from mediabot.services.console.widgets import BY, NAME, TEXT, panel, prose, search_form, state

from . import queries
from .declaration import PUBLIC

_NAME, _CATEGORY = Field("name", NAME), Text("Category")
_FIELDS = [
    _NAME,
    Field("kind", Text("Kind"), choices={"message": Text("Message"), "action": "/me"}),
    Field("category", _CATEGORY, pattern=r"\S+"),
    Field("text", TEXT, wide=True),
]
_WORDS = ["{name}", "{kind} {category} {text}"]
_ADD = Form("add", "addcmd", forms.ADD, _FIELDS, _WORDS)
_MODIFY = Form("modify", "modcmd", forms.SAVE, _FIELDS, _WORDS)
_HOLD = Form("hold", "holdcmd", Text("Suspend"), [_NAME], ["{name}", "on"])
_RESUME = Form("resume", "holdcmd", Text("Resume"), [_NAME], ["{name}", "off"])
_DELETE = Form(
    "delete",
    "remcmd",
    forms.DELETE,
    [_NAME],
    ["{name}"],
    lambda values: Text("Delete the command {name}?", name=values["name"]),
)


def _editor(view: View, channel_id: int | None) -> Node:
    edited = queries.get(view.db, view.text("edit"), channel_id)
    if edited is None or edited.is_alias:
        return forms.editor(view, _ADD, category=queries.GENERAL)
    kind = "action" if edited.is_action else "message"
    now = {"name": edited.name, "kind": kind, "category": edited.category, "text": edited.template}
    return forms.editor(view, _MODIFY, forms.EDIT, (), **now)


def _wording(view: View, channel_id: int | None, command: queries.CustomCommand) -> list[Node]:
    options = view.snapshot.channel_options.get(channel_id or 0, {})
    prefix = options.get(rule_queries.PREFIX) or view.config[COMMAND_CHAR]
    held = state("off", Text(" (on hold)")) if command.held else None
    start = prefix if command.is_alias else "/me " * command.is_action
    return [
        tag("span", tag("code", prefix, command.name), held, class_="name"),
        prose(start, plain(command.template)),
    ]


def _commands(view: View, channel_id: int | None = None) -> Node:
    names = {account.id: account.name for account in view.snapshot.accounts}

    def cells(command: queries.CustomCommand) -> list[Node]:
        return [
            *_wording(view, channel_id, command),
            "alias" if command.is_alias else command.category,
            names.get(command.owner_id or 0),
            command.hits,
        ]

    def buttons(command: queries.CustomCommand) -> list[Node]:
        if command.channel_id != channel_id:
            return [state("off", Text("for every channel"))]
        return [
            None if command.is_alias else forms.edit_link(view, _MODIFY, command.name),
            forms.button(view, _RESUME if command.held else _HOLD, name=command.name),
            forms.button(view, _DELETE, name=command.name),
        ]

    fetch = partial(queries.page, view.db, words=view.text("q"), channel_id=channel_id)
    headings = [NAME, TEXT, _CATEGORY, BY, Text("Uses")]
    rows = forms.table_with_buttons(view, headings, fetch, cells, buttons)
    return [_editor(view, channel_id), panel(None, search_form(view), rows)]


def _of_channel(view: View) -> Node:
    return _commands(view, view.channel.id)


def _published(view: View, channel_id: int) -> Node:
    """List only the channel's own commands. It may not publish those of the whole bot."""
    fetch = partial(queries.own_in_force, view.db, channel_id, view.text("q"))
    rows = widgets.paged_table(view, [NAME, TEXT], fetch, partial(_wording, view, channel_id))
    return panel(None, search_form(view), rows)


_TITLE, _FORMS = Text("Custom commands"), [_ADD, _MODIFY, _HOLD, _RESUME, _DELETE]
PAGES: list[Page] = [
    Page("custom", _TITLE, _commands, forms=_FORMS),
    Page(
        "channel-commands",
        _TITLE,
        _of_channel,
        CHANNEL_READER,
        of_channel=True,
        forms=_FORMS,
        public=Publication(PUBLIC, _published),
    ),
]
