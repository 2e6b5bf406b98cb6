"""The console's page of accounts."""

from mediabot.plugin import MASTER, Account, Text
from mediabot.services.console import widgets
from mediabot.services.console.html import Node, tag
from mediabot.services.console.view import Page, View
from mediabot.services.console.widgets import ACCOUNT, LEVEL, panel


def _users(view: View) -> Node:
    wanted, channels = view.text("q").lower(), view.channels
    found = [account for account in view.snapshot.accounts if wanted in account.name.lower()]

    def cells(account: Account) -> list[Node]:
        unclaimed = widgets.state("off", Text(" (not yet claimed)"))
        links = view.snapshot.links.items()
        levels = [
            widgets.channel_link(channel, f"{channel.name} {channel.levels[account.id]}")
            for channel in channels
            if account.id in channel.levels
        ]
        return [
            [account.name, None if account.password else unclaimed],
            account.level.label,
            tag("span", levels, class_="list"),
            ", ".join(f"{name} ({net})" for (net, name), held in links if held == account.id),
            widgets.moment(account.created_at),
        ]

    services = Text("Services accounts")
    headings = [ACCOUNT, LEVEL, Text("Channels"), services, Text("Created")]
    rows = widgets.paged_table(view, headings, lambda count, skip: found[skip:][:count], cells)
    return panel(None, widgets.search_form(view), rows)


PAGES: list[Page] = [Page("users", Text("Users"), _users, MASTER)]
