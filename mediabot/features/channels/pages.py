"""The console's page of a channel's flags and description."""

from mediabot.plugin import CHANNEL_MANAGER, Chanset, Text, plain, yes_no
from mediabot.services.console import forms
from mediabot.services.console.html import Node, tag
from mediabot.services.console.view import Field, Form, Page, View
from mediabot.services.console.widgets import panel, prose, state, table, with_code

_FLAG, _DESCRIPTION = Text("Flag"), Text("Description")
_SWITCH = Form(
    "flag", "chanset", Text("Turn on"), [Field("flag", _FLAG, pattern=r"[-+]\S+")], ["{flag}"]
)
_DESCRIBE = Form(
    "describe",
    "chanset",
    forms.SAVE,
    [Field("text", _DESCRIPTION, optional=True, wide=True)],
    ["description", "{text}"],
)


def _flags(view: View) -> Node:
    channel = view.channel

    def cells(chanset: Chanset) -> list[Node]:
        name, is_on = chanset.name, channel.flags.get(chanset.name, chanset.default)
        label, change = (Text("Turn off"), f"-{name}") if is_on else (None, f"+{name}")
        return [
            tag("code", name),
            state("on" if is_on else "off", yes_no(is_on)),
            prose(with_code(view, chanset.description)),
            forms.button(view, _SWITCH, label, flag=change),
        ]

    declared = (chanset for feature in view.features for chanset in feature.chansets)
    rows = map(cells, sorted(declared, key=lambda each: each.name.lower()))
    headings: list[Text | str] = [_FLAG, Text("On", context="flag"), _DESCRIPTION, ""]
    return [
        panel(None, table(headings, rows)),
        forms.editor(view, _DESCRIBE, text=plain(channel.description)),
    ]


PAGES: list[Page] = [
    Page(
        "flags", Text("Flags"), _flags, CHANNEL_MANAGER, of_channel=True, forms=[_SWITCH, _DESCRIBE]
    )
]
