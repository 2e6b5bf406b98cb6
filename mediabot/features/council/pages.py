"""The console's page of what the AI providers have cost."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence

from mediabot.plugin import MASTER, Text, day_of
from mediabot.services.ai import spending
from mediabot.services.ai.spending import Spent
from mediabot.services.console import charts, filters, widgets
from mediabot.services.console.html import Node, tag
from mediabot.services.console.view import Page, View
from mediabot.services.console.widgets import day_label, panel

DEFAULT_DAYS = 30

_PROVIDER, _TOTAL = Text("Provider"), Text("Total")
_FIGURES = [Text("Calls"), Text("Failures"), Text("Tokens in"), Text("Tokens out")]
_STEPS = {"day": Text("Day"), "week": Text("Week"), "month": Text("Month")}
# What a day is counted under. A week is named by its Monday.
_STEP_NAMES: Mapping[str, Callable[[int], str]] = {
    "day": day_label,
    "week": lambda day: day_label(day - filters.date_of(day).weekday()),
    "month": lambda day: day_label(day)[:7],
}


def _spending(view: View) -> Node:
    today, asked = day_of(view.now), filters.days(view)
    last = min(asked[-1], today)
    first = asked.start if view.text("from") else last + 1 - DEFAULT_DAYS
    days = range(max(first, today - spending.KEPT_DAYS), last + 1)
    everything = spending.since(view.db, 0)
    providers: dict[str, Text | str] = {"": Text("any")}
    providers |= {name: name for name in sorted({each.provider for each in everything})}
    provider = filters.choice(view, "provider", providers)
    step = filters.choice(view, "by", _STEPS, "day")
    records = [each for each in everything if provider in {"", each.provider}]
    chosen = [each for each in records if each.day in days]
    form = filters.form(
        view,
        Text("Show"),
        filters.date_field("from", filters.FIRST, day_label(first)),
        filters.date_field("to", filters.LAST, day_label(last)),
        filters.choice_field("provider", _PROVIDER, providers, provider),
        filters.choice_field("by", Text("Totals by"), _STEPS, step),
    )
    return [
        _budget(view, today),
        panel(None, form),
        panel(Text("Recently"), _recently(view, records, today)),
        panel(Text("By model"), _by_model(view, chosen)),
        panel(Text("Over the period"), _by_step(view, chosen, days, step)),
    ]


def _budget(view: View, today: int) -> Node:
    purposes, budget = spending.requests_on(view.db, today), spending.budget_in(view.config)
    used: Node = [sum(purposes.values()), [" / ", budget.requests] if budget.requests else None]
    figures = [(Text("Requests today (UTC)"), used)]
    if budget.prices or budget.money:
        cost = _money(view, spending.cost_since(view.db, today, budget))
        most = [" / ", _money(view, budget.money)] if budget.money else None
        figures.append((Text("Cost today"), [cost, most]))
    uses = " · ".join(f"{purpose} {count}" for purpose, count in purposes.items())
    return panel(None, widgets.totals(figures), widgets.note(uses))


def _recently(view: View, records: Sequence[Spent], today: int) -> Node:
    spans = {Text("Today"): 1} | {
        Text("The last {count} days", count=count): count for count in (7, 30, 365)
    }
    groups = [
        (name, [each for each in records if each.day > today - count])
        for name, count in spans.items()
    ]
    return _table(view, Text("Period"), groups if records else [])


def _by_model(view: View, records: Sequence[Spent]) -> Node:
    groups = _grouped(records, lambda each: f"{each.provider} {each.model}")
    total = [(tag("b", _TOTAL), records)] if records else []
    return _table(view, Text("Model"), [*sorted(groups.items()), *total])


def _by_step(view: View, records: Sequence[Spent], days: range, step: str) -> Node:
    names = {day: _STEP_NAMES[step](day) for day in days}
    tokens = Counter(dict.fromkeys(names.values(), 0))
    for each in records:
        tokens[names[each.day]] += each.input_tokens + each.output_tokens
    groups = list(_grouped(records, lambda each: names[each.day]).items())
    bars = [charts.Bar(*each) for each in tokens.items()]
    chart = charts.columns(bars, Text("Tokens")) if tokens.total() else None
    return [chart, _table(view, _STEPS[step], groups)]


def _grouped(records: Sequence[Spent], key: Callable[[Spent], str]) -> dict[str, list[Spent]]:
    groups = defaultdict(list)
    for each in records:
        groups[key(each)].append(each)
    return groups


def _table(view: View, heading: Text, groups: Sequence[tuple[Node, Sequence[Spent]]]) -> Node:
    """Add up each group. Money is at the present prices, and is shown if there are any."""
    prices = spending.budget_in(view.config).prices

    def row(name: Node, records: Sequence[Spent]) -> list[Node]:
        sums = [sum(column) for column in zip((0, 0, 0, 0), *(r[3:] for r in records), strict=True)]
        priced = (each for each in records if each.provider in prices)
        cost = sum(prices[each.provider].of(*each[-2:]) for each in priced)
        return [widgets.prose(name), *sums, _money(view, cost)]

    headings = [heading, *_FIGURES, *([Text("Cost")] if prices else [])]
    return widgets.table(headings, (row(*group)[: len(headings)] for group in groups))


def _money(view: View, amount: float) -> str:
    return spending.money(amount, view.config, view.language)


PAGES: list[Page] = [Page("ai", Text("AI spending"), _spending, MASTER)]
