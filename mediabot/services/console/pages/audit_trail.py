"""The audit trail, for Masters."""

from functools import partial

from mediabot.core.accounts.rights import MASTER
from mediabot.i18n import Text
from mediabot.services.console import widgets
from mediabot.services.console.html import Node, tag
from mediabot.services.console.view import Page, View
from mediabot.services.console.widgets import ACCOUNT, CHANNEL, WHEN, panel, prose
from mediabot.store import audit
from mediabot.text import plain

_OUTCOMES = {
    "done": Text("done"),
    "refused": Text("refused"),
    "failed": Text("failed"),
}


def _audit(view: View) -> Node:
    def cells(record: audit.Record) -> list[Node]:
        outcome = _OUTCOMES.get(record.outcome, record.outcome)
        until = Text(" {count} times, until ", count=record.times)
        repeats: Node = [until, widgets.moment(record.last_at)] if record.times > 1 else None
        return [
            widgets.moment(record.at),
            record.actor,
            [record.channel, " ", widgets.state("off", record.network)],
            prose(tag("code", record.action), " ", plain(record.details)),
            [widgets.state("on" if record.outcome == "done" else "bad", outcome), repeats],
        ]

    headings = [WHEN, ACCOUNT, CHANNEL, Text("Action"), Text("Outcome")]
    return panel(None, widgets.paged_table(view, headings, partial(audit.newest, view.db), cells))


PAGES = [
    Page("audit", Text("Audit trail"), _audit, MASTER),
]
