"""The console's page of a channel's alerts."""

from functools import partial

from mediabot.plugin import Text
from mediabot.services import alerts
from mediabot.services.console.html import Node
from mediabot.services.console.view import Page, View
from mediabot.services.console.widgets import BY, WHEN, moment, paged_table, panel, prose

from . import STAFF


def _alerts(view: View) -> Node:
    def cells(alert: alerts.Alert) -> list[Node]:
        action = alerts.action_name(alert.action)
        return [moment(alert.at), action, prose(alert.people), alert.author, prose(alert.why)]

    headings = [WHEN, Text("Action"), Text("Target"), BY, Text("Reason")]
    return panel(
        None, paged_table(view, headings, partial(alerts.recent, view.db, [view.channel.id]), cells)
    )


PAGES: list[Page] = [Page("alerts", Text("Alerts"), _alerts, STAFF, of_channel=True)]
