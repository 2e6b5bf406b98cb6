"""The console's page of accounts."""

from mediabot.plugin import MASTER, Account, Level, Text, outranks
from mediabot.services.console import forms, widgets
from mediabot.services.console.html import Node, tag
from mediabot.services.console.view import Field, Form, Page, Registration, View
from mediabot.services.console.widgets import ACCOUNT, LEVEL, panel

CHANNELS_SHOWN = 10  # For one account. The others are counted.

_NAME = Field("name", ACCOUNT)
_LEVEL = Field("level", LEVEL, choices={level.label: level.label for level in Level})
_ADD = Form(
    "add", "adduser", Text("Create the account"), [_NAME, _LEVEL], ["{name}", "", "{level}"]
)
_SET_LEVEL = Form("level", "moduser", forms.SAVE, [_NAME, _LEVEL], ["{name}", "level", "{level}"])
_RESET = Form(
    "reset",
    "moduser",
    Text("Reset the password"),
    [_NAME],
    ["{name}", "reset"],
    lambda values: Text("Erase the password of {name}, and end its logins?", name=values["name"]),
)
_DELETE = Form(
    "delete",
    "deluser",
    forms.DELETE,
    [_NAME],
    ["{name}"],
    lambda values: Text("Delete the account {name}, with its levels?", name=values["name"]),
)


def _editor(view: View) -> Node:
    for account in view.snapshot.accounts:
        if account.name == view.text("edit"):
            return forms.editor(
                view, _SET_LEVEL, forms.EDIT, name=account.name, level=account.level.label
            )
    return forms.editor(view, _ADD, level=Level.USER.label)


def _users(view: View) -> Node:
    channels_of: dict[int | str, list[Registration]] = {}
    for channel in view.channels:
        for holder in channel.levels:
            channels_of.setdefault(holder, []).append(channel)
    links_of: dict[int, list[str]] = {}
    for (network, name), account_id in view.snapshot.links.items():
        links_of.setdefault(account_id, []).append(f"{name} ({network})")
    wanted = view.text("q").lower()
    found = [account for account in view.snapshot.accounts if wanted in account.name.lower()]

    def cells(account: Account) -> list[Node]:
        unclaimed = widgets.state("off", Text(" (not yet claimed)"))
        held = channels_of.get(account.id, [])
        levels: list[Node] = [
            widgets.channel_link(channel, f"{channel.name} {channel.levels[account.id]}", "levels")
            for channel in held[:CHANNELS_SHOWN]
        ]
        if (left_out := len(held) - CHANNELS_SHOWN) > 0:
            levels.append(Text("({count} more left out)", count=left_out))
        return [
            [account.name, None if account.password else unclaimed],
            account.level.label,
            tag("span", levels, class_="list name"),
            ", ".join(links_of.get(account.id, [])),
            widgets.moment(account.created_at),
        ]

    def buttons(account: Account) -> list[Node]:
        if not outranks(view.account, account.level):
            return []
        return [
            forms.edit_link(view, _SET_LEVEL, account.name),
            forms.button(view, _RESET, name=account.name),
            forms.button(view, _DELETE, name=account.name),
        ]

    services = Text("Services accounts")
    headings = [ACCOUNT, LEVEL, Text("Channels"), services, Text("Created")]
    rows = forms.table_with_buttons(
        view, headings, lambda count, skip: found[skip:][:count], cells, buttons
    )
    return [_editor(view), panel(None, widgets.search_form(view), rows)]


PAGES: list[Page] = [
    Page("users", Text("Users"), _users, MASTER, forms=[_ADD, _SET_LEVEL, _RESET, _DELETE])
]
