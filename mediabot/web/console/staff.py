"""What Masters see of the whole bot."""

from functools import partial

from mediabot.core.rights import MASTER
from mediabot.i18n import Text
from mediabot.store import audit
from mediabot.store.accounts import Account
from mediabot.text import plain
from mediabot.web.console import widgets
from mediabot.web.console.view import Page, View
from mediabot.web.console.widgets import ACCOUNT, CHANNEL, LEVEL, WHEN, panel, prose
from mediabot.web.markup import Node, tag

_OUTCOMES = {
    "done": Text("done", "fait"),
    "refused": Text("refused", "refusé"),
    "failed": Text("failed", "échec"),
}


def _users(view: View) -> Node:
    wanted, channels = view.text("q").lower(), view.channels
    found = [account for account in view.snapshot.accounts if wanted in account.name.lower()]

    def cells(account: Account) -> list[Node]:
        unclaimed = tag("span", Text(" (not yet claimed)", " (pas encore réclamé)"), class_="off")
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

    services = Text("Services accounts", "Comptes de services")
    headings = [ACCOUNT, LEVEL, Text("Channels", "Salons"), services, Text("Created", "Création")]
    rows = widgets.paged_table(view, headings, lambda count, skip: found[skip:][:count], cells)
    return panel(None, widgets.search_form(view), rows)


def _audit(view: View) -> Node:
    def cells(record: audit.Record) -> list[Node]:
        outcome = _OUTCOMES.get(record.outcome, record.outcome)
        return [
            widgets.moment(record.at),
            record.actor,
            [record.channel, " ", tag("span", record.network, class_="off")],
            prose(tag("code", record.action), " ", plain(record.details)),
            tag("span", outcome, class_="on" if record.outcome == "done" else "bad"),
        ]

    headings = [WHEN, ACCOUNT, CHANNEL, Text("Action", "Action"), Text("Outcome", "Résultat")]
    return panel(None, widgets.paged_table(view, headings, partial(audit.newest, view.db), cells))


PAGES = [
    Page("users", Text("Users", "Utilisateurs"), _users, MASTER),
    Page("audit", Text("Audit trail", "Journal d'audit"), _audit, MASTER),
]
