"""The console's page of custom commands."""

from functools import partial

from mediabot.plugin import COMMAND_CHAR, Text, plain
from mediabot.services.console.html import Node, tag
from mediabot.services.console.view import Page, View
from mediabot.services.console.widgets import (
    BY,
    NAME,
    TEXT,
    paged_table,
    panel,
    prose,
    search_form,
    state,
)

from . import queries


def _custom_commands(view: View) -> Node:
    names = {account.id: account.name for account in view.snapshot.accounts}

    def cells(command: queries.CustomCommand) -> list[Node]:
        held = state("off", Text(" (on hold)")) if command.held else None
        return [
            [tag("code", view.config[COMMAND_CHAR], command.name), held],
            prose("/me " * command.is_action, plain(command.template)),
            command.category,
            names.get(command.owner_id or 0),
            command.hits,
        ]

    fetch = partial(queries.page, view.db, words=view.text("q"))
    headings = [NAME, TEXT, Text("Category"), BY, Text("Uses")]
    return panel(None, search_form(view), paged_table(view, headings, fetch, cells))


PAGES: list[Page] = [Page("custom", Text("Custom commands"), _custom_commands)]
