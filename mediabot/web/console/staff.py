"""What Masters see of the whole bot."""

from collections import Counter
from functools import partial

from mediabot.config.sections.council import DAILY_LIMIT
from mediabot.core.rights import MASTER
from mediabot.i18n import Text
from mediabot.store import audit, spending
from mediabot.store.accounts import Account
from mediabot.text import plain
from mediabot.web.console import widgets
from mediabot.web.console.view import Page, View
from mediabot.web.console.widgets import ACCOUNT, CHANNEL, LEVEL, WHEN, panel, prose
from mediabot.web.markup import Node, tag

_SPENT = [
    Text("Provider", "Fournisseur"),
    Text("Model", "Modèle"),
    Text("Calls", "Appels"),
    Text("Failures", "Échecs"),
    Text("Tokens in", "Jetons envoyés"),
    Text("Tokens out", "Jetons reçus"),
]
_OUTCOMES = {
    "done": Text("done", "fait"),
    "refused": Text("refused", "refusé"),
    "failed": Text("failed", "échec"),
}


def _users(view: View) -> Node:
    wanted, channels = view.text("q").lower(), view.channels
    found = [account for account in view.snapshot.accounts if wanted in account.name.lower()]

    def cells(account: Account) -> list[Node]:
        unclaimed = widgets.state("off", Text(" (not yet claimed)", " (pas encore activé)"))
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
        until = Text(f" {record.times} times, until ", f" {record.times} fois, jusqu'au ")
        repeats: Node = [until, widgets.moment(record.last_at)] if record.times > 1 else None
        return [
            widgets.moment(record.at),
            record.actor,
            [record.channel, " ", widgets.state("off", record.network)],
            prose(tag("code", record.action), " ", plain(record.details)),
            [widgets.state("on" if record.outcome == "done" else "bad", outcome), repeats],
        ]

    headings = [WHEN, ACCOUNT, CHANNEL, Text("Action", "Action"), Text("Outcome", "Résultat")]
    return panel(None, widgets.paged_table(view, headings, partial(audit.newest, view.db), cells))


def _spending(view: View) -> Node:
    days = widgets.recent_days(view)
    records = spending.since(view.db, days[0])
    tokens: Counter[int] = Counter()
    by_model: dict[tuple[str, str], list[tuple[int, ...]]] = {}
    for each in records:
        tokens[each.day] += each.input_tokens + each.output_tokens
        by_model.setdefault((each.provider, each.model), []).append(each[3:])
    totals: list[list[Node]] = [
        [*model, *map(sum, zip(*figures, strict=True))]
        for model, figures in sorted(by_model.items())
    ]
    daily: list[list[Node]] = [[widgets.day_label(each.day), *each[1:]] for each in records]
    return [
        _budget(view, days[-1]),
        panel(
            Text(f"The last {len(days)} days", f"Les {len(days)} derniers jours"),
            widgets.daily_bars(tokens, days, Text("Tokens", "Jetons")),
            widgets.table(_SPENT, totals) if totals else None,
        ),
        panel(Text("By day", "Par jour"), widgets.table([Text("Day", "Jour"), *_SPENT], daily)),
    ]


def _budget(view: View, today: int) -> Node:
    purposes, limit = spending.requests_on(view.db, today), view.config[DAILY_LIMIT]
    used = sum(purposes.values())
    return panel(
        Text("Requests today (UTC)", "Requêtes du jour (UTC)"),
        tag("p", used, [" / ", limit] if limit else None, class_="figure"),
        widgets.note(" · ".join(f"{purpose} {count}" for purpose, count in purposes.items())),
    )


PAGES = [
    Page("users", Text("Users", "Utilisateurs"), _users, MASTER),
    Page("audit", Text("Audit trail", "Journal d'audit"), _audit, MASTER),
    Page("ai", Text("AI spending", "Dépenses d'IA"), _spending, MASTER),
]
