"""The console's page of a channel's log: the conversation, and the results of a search."""

import itertools
import re
import zlib
from collections.abc import Sequence
from urllib.parse import urlencode

from mediabot.plugin import (
    CHANNEL_READER,
    DAY_SECONDS,
    LOG,
    LineKind,
    LogLine,
    Text,
    day_of,
    log_queries,
    plain,
    utc_minute,
)
from mediabot.services.console import filters, widgets
from mediabot.services.console.html import Element, Node, tag
from mediabot.services.console.view import Denial, Page, View
from mediabot.services.console.widgets import NICK, SEARCH, day_label, folding, note, panel, prose

from . import reading

LOG_ROWS = 100
ROWS_BEFORE_MARKED = 30
NICK_COLOURS = 6  # As in reading.css.

_AROUND_A_NICK = "<>@+%~&:,"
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
    fields = [filters.text_field(view, "q", Text("Words")), filters.text_field(view, "nick", NICK)]
    is_search = any(view.text(name) for name in ("q", "nick", "from", "to"))
    is_logged = view.channel.flags.get(LOG.name, LOG.default)
    return [
        panel(None, filters.form(view, SEARCH, fields, filters.date_fields(view))),
        None if is_logged else note(Text("This channel has -Log, so new lines are not kept.")),
        panel(None, _results(view) if is_search else _conversation(view)),
    ]


def _conversation(view: View) -> Node:
    db, channel_id, day = view.db, view.channel.id, filters.day(view, "day")
    marked = view.number("line")
    if marked:
        lines = reading.before(db, channel_id, marked, ROWS_BEFORE_MARKED)
        lines += reading.starting_at(db, channel_id, marked, LOG_ROWS - len(lines))
    elif day is not None:
        lines = reading.starting_at(db, channel_id, _start_of(view, day), LOG_ROWS)
    elif after := view.number("after"):
        lines = reading.starting_at(db, channel_id, after + 1, LOG_ROWS)
    else:
        lines = reading.before(db, channel_id, view.number("before", reading.END), LOG_ROWS)
    if not (lines := lines or reading.before(db, channel_id, reading.END, LOG_ROWS)):
        return note(Text("Nothing has been logged here."))
    remark = None
    if marked and marked not in (line.id for line in lines):
        remark = Text("That line is not in this log. These are the nearest.")
    elif day is not None and day != day_of(lines[0].at):
        remark = Text(
            "Nothing was logged on {day}. These are the nearest lines.", day=day_label(day)
        )
    earlier, later = [], []
    newest = _link(view, Text("Newest"), "#end")
    if reading.before(db, channel_id, lines[0].id, 1):
        earlier = [_link(view, Text("Earlier"), "#end", before=lines[0].id)]
    if reading.starting_at(db, channel_id, lines[-1].id + 1, 1):
        later = [_link(view, Text("Later"), after=lines[-1].id), newest]
    shown = next((line for line in lines if line.id == marked), lines[0])
    return [
        _day_picker(view, day_of(shown.at) if day is None else day),
        tag("p", remark, role="status", class_="warn") if remark else None,
        tag("p", earlier, newest, class_="pager"),
        _lines(lines, marked),
        tag("p", later, class_="pager"),
        tag("div", id="end"),
    ]


def _day_picker(view: View, day: int) -> Element:
    def step(label: Text, to: int) -> Node:
        return _link(view, label, day=day_label(to)) if 0 <= to <= day_of(view.now) else None

    field = filters.date_field("day", Text("Day (UTC)"), day_label(day))
    steps = tag("p", step(Text("Previous day"), day - 1), step(Text("Next day"), day + 1))
    return tag("div", filters.form(view, Text("Go"), field), steps, class_="days")


def _link(view: View, label: Text, fragment: str = "", **place: int | str) -> Element:
    address = f"?{urlencode({'channel': view.channel.id, **place})}{fragment}"
    return tag("a", label, href=address, class_="button")


def _start_of(view: View, day: int) -> int:
    return log_queries.first_id_since(view.db, day * DAY_SECONDS)


def _wanted(view: View) -> reading.Wanted:
    channel, days, typed = view.channel, filters.days(view), view.text("q").split()
    if len(typed) > (most := log_queries.SEARCH_WORDS_MAX):
        raise Denial(400, Text("Search for at most {most} words.", most=most))
    fold = folding(view, channel)
    # People put a phrase in quotes, and paste a nick as their client shows it.
    texts = [text.strip('"') or text for text in typed]
    words = [reading.Word(text, fold(text.strip(_AROUND_A_NICK))) for text in texts]
    nick = view.text("nick")
    stop = min(view.number("before", reading.END), _start_of(view, days.stop))
    ids = range(_start_of(view, days.start), stop)
    return reading.Wanted(channel.id, words, fold(nick.strip(_AROUND_A_NICK) or nick), ids)


def _results(view: View) -> Node:
    wanted = _wanted(view)
    found = reading.search(view.db, wanted, LOG_ROWS + 1, thorough=bool(view.number("thorough")))
    lines, remarks, links = found.lines[:LOG_ROWS], [], []

    def time_of(line_id: int) -> str:
        nearest = reading.before(view.db, wanted.channel_id, line_id + 1, 1)
        return utc_minute(nearest[0].at) if nearest else ""

    if "before" in view.query:
        links.append(widgets.page_link(view, Text("Newest"), before=None))
    if len(found.lines) > LOG_ROWS:
        links.append(widgets.page_link(view, Text("Older"), before=lines[-1].id))
    elif found.searched_to > wanted.ids.start:
        remarks.append(Text("The search stopped at {time}.", time=time_of(found.searched_to)))
        links.append(widgets.page_link(view, Text("Older"), before=found.searched_to))
    if found.searched_to < found.read_to:
        remarks.append(
            Text(
                "Before {time}, only whole words and the beginnings of long ones were looked for.",
                time=time_of(found.read_to),
            )
        )
        label = Text("Look inside words there too")
        links.append(widgets.page_link(view, label, before=found.read_to, thorough=1))
    if not lines:
        remarks.insert(0, Text("No line matches. A search covers talk, topics and kicks."))
    return [
        _lines(lines, words=[word.text for word in wanted.words]),
        [note(remark) for remark in remarks],
        tag("p", links, class_="pager"),
    ]


def _lines(lines: Sequence[LogLine], marked: int = 0, words: Sequence[str] = ()) -> Node:
    return [
        [
            tag("h2", day_label(day), class_="day"),
            tag("ol", [_line(line, line.id == marked, words) for line in of_day], class_="talk"),
        ]
        for day, of_day in itertools.groupby(lines, lambda line: day_of(line.at))
    ]


def _line(line: LogLine, is_marked: bool, words: Sequence[str]) -> Element:
    said, kind = _highlighted(plain(line.text), words), None
    if event := _EVENTS.get(line.kind):
        is_reason = line.text and line.kind in {LineKind.PART, LineKind.QUIT}
        said, kind = [event, [" (", said, ")"] if is_reason else [" ", said]], "event"
    elif line.kind != LineKind.MESSAGE:
        kind = "emote" if line.kind == LineKind.ACTION else "notice"
    colour = zlib.crc32(line.nick_key.encode()) % NICK_COLOURS
    return tag(
        "li",
        # Focus scrolls to the line, and unlike a fragment it survives the way through the login.
        tag(
            "a",
            utc_minute(line.at)[11:16],
            href=f"?channel={line.channel_id}&line={line.id}",
            autofocus=is_marked,
        ),
        " ",
        tag("bdi", line.nick, class_=f"nick colour{colour}"),
        " ",
        prose(said),
        class_=kind,
        aria_current=is_marked and "true",
    )


def _highlighted(text: str, words: Sequence[str]) -> Node:
    if not words:
        return text
    pieces = re.split(f"({'|'.join(map(re.escape, words))})", text, flags=re.IGNORECASE)
    return [tag("mark", piece) if place % 2 else piece for place, piece in enumerate(pieces)]


PAGES: list[Page] = [Page("log", Text("Log"), _log, CHANNEL_READER, of_channel=True)]
