"""The console's page of what the AI providers have cost."""

from collections import Counter

from mediabot.plugin import MASTER, Text
from mediabot.services.ai import spending
from mediabot.services.ai.settings import DAILY_LIMIT
from mediabot.services.console import widgets
from mediabot.services.console.html import Node, tag
from mediabot.services.console.view import Page, View
from mediabot.services.console.widgets import panel

_SPENT = [
    Text("Provider"),
    Text("Model"),
    Text("Calls"),
    Text("Failures"),
    Text("Tokens in"),
    Text("Tokens out"),
]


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
            Text("The last {count} days", count=len(days)),
            widgets.daily_bars(tokens, days, Text("Tokens")),
            widgets.table(_SPENT, totals) if totals else None,
        ),
        panel(Text("By day"), widgets.table([Text("Day"), *_SPENT], daily)),
    ]


def _budget(view: View, today: int) -> Node:
    purposes, limit = spending.requests_on(view.db, today), view.config[DAILY_LIMIT]
    used = sum(purposes.values())
    return panel(
        Text("Requests today (UTC)"),
        tag("p", used, [" / ", limit] if limit else None, class_="figure"),
        widgets.note(" · ".join(f"{purpose} {count}" for purpose, count in purposes.items())),
    )


PAGES: list[Page] = [Page("ai", Text("AI spending"), _spending, MASTER)]
