"""The audit trail, for Masters."""

from functools import partial

from mediabot.core.accounts.rights import MASTER
from mediabot.i18n import Text
from mediabot.services.console import filters, widgets
from mediabot.services.console.html import Node, tag
from mediabot.services.console.view import Page, View
from mediabot.services.console.widgets import ACCOUNT, CHANNEL, WHEN, panel, prose
from mediabot.store import audit
from mediabot.text import DAY_SECONDS, plain

_OUTCOMES = {
    "done": Text("done"),
    "refused": Text("refused"),
    "failed": Text("failed"),
}


_OUTCOME = Text("Outcome")
_OUTCOME_CHOICES = {"": Text("any"), **_OUTCOMES}


def _audit(view: View) -> Node:
    days = filters.days(view)
    wanted = audit.Filter(
        view.text("q"),
        view.text("account"),
        view.text("in"),
        filters.choice(view, "outcome", _OUTCOME_CHOICES),
        range(days.start * DAY_SECONDS, days.stop * DAY_SECONDS),
    )
    form = filters.form(
        view,
        widgets.SEARCH,
        filters.text_field(view, "q", Text("Words")),
        filters.text_field(view, "account", ACCOUNT),
        filters.text_field(view, "in", CHANNEL),
        filters.choice_field("outcome", _OUTCOME, _OUTCOME_CHOICES, wanted.outcome),
        filters.date_fields(view),
    )
    totals = audit.totals(view.db, wanted)
    figures = widgets.totals((_OUTCOMES[outcome], count) for outcome, count in totals.items())
    return [panel(None, form, figures), panel(None, _records(view, wanted, any(totals.values())))]


def _records(view: View, wanted: audit.Filter, any_match: bool) -> Node:
    if not any_match:
        return widgets.note(Text("No record matches."))

    def cells(record: audit.Record) -> list[Node]:
        outcome = _OUTCOMES.get(record.outcome, record.outcome)
        until = Text(" {count} times, until ", count=record.times)
        repeats: Node = [until, widgets.moment(record.last_at)] if record.times > 1 else None
        return [
            widgets.moment(record.at),
            record.actor,
            [record.channel, " ", widgets.state("off", record.network)] if record.channel else None,
            prose(tag("code", record.action), " ", plain(record.details)),
            [widgets.state("on" if record.outcome == "done" else "bad", outcome), repeats],
        ]

    headings = [WHEN, ACCOUNT, CHANNEL, Text("Action"), _OUTCOME]
    return widgets.paged_table(view, headings, partial(audit.newest, view.db, wanted=wanted), cells)


PAGES = [
    Page("audit", Text("Audit trail"), _audit, MASTER),
]
