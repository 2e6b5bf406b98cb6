"""The console's page of a channel's log."""

from mediabot.plugin import (
    CHANNEL_READER,
    DEFAULT_CASEMAPPING,
    ISupport,
    LineKind,
    LogLine,
    Text,
    log_queries,
    plain,
)
from mediabot.services.console import widgets
from mediabot.services.console.html import Node, tag
from mediabot.services.console.view import Page, View
from mediabot.services.console.widgets import NICK, WHEN, panel, prose, table

LOG_ROWS = 100

_EVENTS = {
    LineKind.JOIN: Text("joined"),
    LineKind.PART: Text("left", context="channel"),
    LineKind.QUIT: Text("quit"),
    LineKind.KICKED: Text("was kicked by"),
    LineKind.RENAMED_TO: Text("is now"),
    LineKind.MODE: Text("set the modes"),
    LineKind.TOPIC: Text("set the topic"),
}


def _log(view: View) -> Node:
    channel = view.channel
    casemapping = view.snapshot.casemappings.get(channel.network, DEFAULT_CASEMAPPING)
    lines = log_queries.search(
        view.db,
        channel.id,
        LOG_ROWS + 1,
        words=view.text("q"),
        nick_key=ISupport(casemapping).fold(view.text("nick")),
        before_id=view.number("before", 1 << 62),
    )
    links = []
    if "before" in view.query:
        links.append(widgets.page_link(view, Text("Newest"), before=1 << 62))
    if len(lines) > LOG_ROWS:
        last = lines[LOG_ROWS - 1].id
        links.append(widgets.page_link(view, Text("Older"), before=last))
    rows = (_log_row(line) for line in lines[:LOG_ROWS])
    return panel(
        None,
        widgets.search_form(view, {"q": Text("Words"), "nick": NICK}),
        tag("div", table([WHEN, NICK, Text("Line")], rows), class_="log"),
        tag("p", links, class_="pager"),
    )


def _log_row(line: LogLine) -> list[Node]:
    text = plain(line.text)
    said: Node = prose(f"* {line.nick} {text}" if line.kind == LineKind.ACTION else text)
    if event := _EVENTS.get(line.kind):
        is_reason = text and line.kind in {LineKind.PART, LineKind.QUIT}
        said = widgets.state("off", prose(event, f" ({text})" if is_reason else f" {text}"))
    # The date leads to the line among its neighbours.
    context = f"?channel={line.channel_id}&before={line.id + 1}"
    return [tag("a", widgets.moment(line.at), href=context), line.nick, said]


PAGES: list[Page] = [Page("log", Text("Log"), _log, CHANNEL_READER, of_channel=True)]
