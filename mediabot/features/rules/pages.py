"""The console's page of the commands that a channel has switched off or given another level."""

from mediabot.plugin import CHANNEL_MANAGER, Text, rule_queries
from mediabot.services.console import forms
from mediabot.services.console.html import Node, tag
from mediabot.services.console.view import Field, Form, Page, View
from mediabot.services.console.widgets import panel

from .commands import who_may

_WHAT = Field("what", Text("Command or topic"), example="8ball, topic games")
_WHO = Text("Who may use it")
_DISABLE = Form("disable", "disable", Text("Switch off"), [_WHAT], ["{what}"])
_ENABLE = Form("enable", "enable", Text("Back to usual"), [_WHAT], ["{what}"])
_LIMIT = Form(
    "limit",
    "cmdlevel",
    forms.SAVE,
    [_WHAT, Field("level", _WHO, example="anyone, login, 0-500", pattern=r"\w+")],
    ["{what} {level}"],
)


def _rules(view: View) -> Node:
    rules = [
        (name.replace(rule_queries.TOPIC_MARK, "topic "), level)
        for name, level in sorted(view.snapshot.command_rules.get(view.channel.id, {}).items())
    ]
    rows = forms.table_with_buttons(
        view,
        [_WHAT.label, _WHO],
        lambda count, skip: rules[skip:][:count],
        lambda rule: [tag("code", rule[0]), who_may(rule[1])],
        lambda rule: [forms.button(view, _ENABLE, what=rule[0])],
    )
    return [forms.editor(view, _DISABLE), forms.editor(view, _LIMIT), panel(None, rows)]


_FORMS = [_DISABLE, _ENABLE, _LIMIT]
PAGES: list[Page] = [
    Page("rules", Text("Rules"), _rules, CHANNEL_MANAGER, of_channel=True, forms=_FORMS)
]
