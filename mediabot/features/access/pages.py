"""The console's page of the levels on a channel."""

from mediabot.plugin import Text, channel_queries
from mediabot.services.console import forms
from mediabot.services.console.html import Node
from mediabot.services.console.view import Field, Form, Page, View
from mediabot.services.console.widgets import ACCOUNT, LEVEL, panel

_HOLDER = Field("name", ACCOUNT, example="ben, $a:ben")
_GRANT = Form(
    "grant",
    "add",
    Text("Give the level"),
    [_HOLDER, Field("level", LEVEL, example="0-500", pattern="[0-9]+")],
    ["{name}", "{level}"],
)
_REVOKE = Form(
    "revoke",
    "del",
    Text("Take away"),
    [_HOLDER],
    ["{name}"],
    lambda values: Text("Take away the level of {name}?", name=values["name"]),
)


def _levels(view: View) -> Node:
    accounts = {account.id: account for account in view.snapshot.accounts}
    held = [
        (channel_queries.holder_name(accounts, holder), level)
        for holder, level in view.channel.levels.items()
    ]
    held.sort(key=lambda each: (-each[1], each[0].lower()))
    rows = forms.table_with_buttons(
        view,
        [ACCOUNT, LEVEL],
        lambda count, skip: held[skip:][:count],
        lambda each: each,
        lambda each: [forms.button(view, _REVOKE, name=each[0])],
    )
    return [forms.editor(view, _GRANT), panel(None, rows)]


PAGES: list[Page] = [
    Page("levels", Text("Levels"), _levels, of_channel=True, forms=[_GRANT, _REVOKE])
]
