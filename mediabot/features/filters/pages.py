"""The console's page of a channel's filters."""

from mediabot.plugin import CHANNEL_MANAGER, Text
from mediabot.services.console import forms
from mediabot.services.console.html import Node, tag
from mediabot.services.console.view import Field, Form, Page, View
from mediabot.services.console.widgets import panel, prose
from mediabot.services.enforcement import ACTIONS

from . import DEFAULT_ACTION, queries
from .commands import DEFAULT_PERCENT

_ACTION = Field("action", Text("Action"), choices={action: action for action in ACTIONS})
_ACTION_OR_OFF = _ACTION._replace(choices={"off": "off", **_ACTION.choices})
# No final comma, or the action that follows would be read as one more word to ban.
_WORDS = Field("words", Text("Words"), example="casino*, free money", pattern=".*[^,]", wide=True)
_PERCENT = Field("percent", Text("Percent"), pattern="[0-9]+")

_ADD = Form("add", "filter add", Text("Ban these words"), [_WORDS, _ACTION], ["{words} {action}"])
_DELETE = Form(
    "delete",
    "filter del",
    forms.DELETE,
    [_WORDS],
    ["{words}"],
    lambda values: Text("Stop banning {words}?", words=values["words"]),
)
_SWITCHES = {
    Text("Strangers' links"): Form(
        queries.LINKS, "filter links", forms.SAVE, [_ACTION_OR_OFF], ["{action}"]
    ),
    Text("Capitals"): Form(
        queries.CAPS,
        "filter caps",
        forms.SAVE,
        [_ACTION_OR_OFF, _PERCENT],
        ["{action}", "{percent}"],
    ),
    Text("Colours"): Form(
        queries.COLOURS, "filter colours", forms.SAVE, [_ACTION_OR_OFF], ["{action}"]
    ),
}


def _filters(view: View) -> Node:
    held = queries.of(view.db, view.channel.id)
    words = [each for each in held if each.kind == queries.WORD]
    by_kind = {each.kind: each for each in held}

    def switch(title: Text, form: Form) -> Node:
        now = by_kind.get(form.name, queries.Filter(form.name, "", str(DEFAULT_PERCENT), "off"))
        return forms.editor(view, form, title, action=now.action, percent=now.value)

    rows = forms.table_with_buttons(
        view,
        [_WORDS.label, _ACTION.label],
        lambda count, skip: words[skip:][:count],
        lambda each: [prose(each.value), each.action],
        lambda each: [forms.button(view, _DELETE, words=each.value)],
    )
    return [
        tag("div", [switch(*each) for each in _SWITCHES.items()], class_="pair"),
        forms.editor(view, _ADD, action=DEFAULT_ACTION),
        panel(Text("Banned words"), rows),
    ]


_FORMS = [_ADD, _DELETE, *_SWITCHES.values()]
PAGES: list[Page] = [
    Page("filters", Text("Filters"), _filters, CHANNEL_MANAGER, of_channel=True, forms=_FORMS)
]
