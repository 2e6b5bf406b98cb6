"""The page of one's own account."""

from mediabot.i18n import Text
from mediabot.services.console import forms
from mediabot.services.console.html import Node
from mediabot.services.console.view import Field, Form, Page, View
from mediabot.services.console.widgets import note

_PASSWORD = Form(
    "password",
    "pass",
    Text("Change the password"),
    [
        Field("old", Text("Current password"), password="current-password"),
        Field("new", Text("New password"), password="new-password", pattern=r"\S+"),
        Field("again", Text("New password, again"), password="new-password", repeats="new"),
    ],
    ["{old}", "{new}"],
)


def _account(view: View) -> Node:
    warning = Text("A new password ends all your logins, this one included.")
    return [forms.editor(view, _PASSWORD), note(warning)]


PAGES = [Page("account", Text("Your account"), _account, forms=[_PASSWORD])]
