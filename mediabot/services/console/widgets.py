"""The parts that the console's pages are made of."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal, TypeVar
from urllib.parse import urlencode

from mediabot.i18n import Text, render
from mediabot.services.console.html import Element, Node, tag
from mediabot.services.console.view import View
from mediabot.store.channels import Registration
from mediabot.text import DAY_SECONDS, day_of, utc_minute

T = TypeVar("T")

PAGE_ROWS = 50
CHART_DAYS = 30
NOTHING = Text("Nothing here.")
SEARCH = Text("Search")
ACCOUNT = Text("Account")
CHANNEL = Text("Channel")
LEVEL = Text("Level")
WHEN = Text("When (UTC)")


def panel(title: Node, *content: Node) -> Element:
    return tag("section", tag("h2", title) if title else None, content, class_="panel")


def note(text: Node) -> Element:
    return tag("p", text, class_="note")


def table(headings: Sequence[Text | str], rows: Iterable[Sequence[Node]]) -> Element:
    body = [tag("tr", [tag("td", cell) for cell in row]) for row in rows]
    if not body:
        return note(NOTHING)
    head = tag("thead", tag("tr", [tag("th", heading, scope="col") for heading in headings]))
    return tag("div", tag("table", head, tag("tbody", body)), class_="scroll", tabindex=0)


def moment(at: float) -> Element:
    text = utc_minute(at).removesuffix(" UTC")
    return tag("time", text, datetime=f"{text}Z")


def prose(*text: Node) -> Element:
    """Somebody's words, which may be long and may run from right to left."""
    return tag("bdi", text, class_="prose")


def with_code(view: View, text: Text | str) -> Node:
    """Show the bot's own help, in which backquotes mark what is typed."""
    pieces = render(text, view.language).split("`")
    return [tag("code", piece) if place % 2 else piece for place, piece in enumerate(pieces)]


def state(tone: Literal["on", "off", "bad"], *text: Node) -> Element:
    return tag("span", text, class_=tone)


def day_label(day: int) -> str:
    return utc_minute(day * DAY_SECONDS).partition(" ")[0]


def recent_days(view: View) -> range:
    return range(day_of(view.now) - CHART_DAYS + 1, day_of(view.now) + 1)


def daily_bars(amounts: Mapping[int, int], days: range, unit: Text) -> Node:
    """Draw a bar for each day, counted from 1970. Its figure shows under the pointer."""
    most = max(amounts.values(), default=0)
    if not most:
        return note(NOTHING)
    bars = [
        tag(
            "rect",
            tag("title", day_label(day), " · ", amounts[day], " ", unit),
            x=f"{place + 0.1}",
            y=f"{1 - amounts[day] / most:.3f}",
            width="0.8",
            height="1",
        )
        for place, day in enumerate(days)
        if amounts.get(day)
    ]
    frame = {"viewBox": f"0 0 {len(days)} 1", "preserveAspectRatio": "none"}
    total: Node = [unit, Text(": "), sum(amounts.values()), " · max ", most]
    ends = [tag("span", part) for part in (day_label(days[0]), total, day_label(days[-1]))]
    return [
        tag("svg", bars, class_="bars", role="img", aria_label=unit, **frame),
        tag("p", ends, class_="note ends"),
    ]


def channel_link(channel: Registration, text: Node = None, page: str = "channel") -> Element:
    return tag("a", text or channel.name, href=f"{page}?channel={channel.id}")


def search_form(view: View, fields: Mapping[str, Text] | None = None) -> Element:
    inputs = [
        tag(
            "input",
            type="search",
            name=name,
            value=view.text(name),
            placeholder=label,
            aria_label=label,
        )
        for name, label in (fields or {"q": SEARCH}).items()
    ]
    if channel := view.number("channel"):
        inputs.append(tag("input", type="hidden", name="channel", value=channel))
    return tag("form", inputs, tag("button", SEARCH), role="search")


def page_link(view: View, text: Text, **changes: int) -> Element:
    """Lead to the same page and search, at another place in the rows."""
    return tag("a", text, href=f"?{urlencode({**view.query, **changes})}", class_="button")


def paged_table(
    view: View,
    headings: Sequence[Text | str],
    fetch: Callable[[int, int], Sequence[T]],
    cells: Callable[[T], Sequence[Node]],
) -> Node:
    """`fetch(count, skip)` gives rows, and `cells` words one."""
    skip = view.number("skip")
    rows = fetch(PAGE_ROWS + 1, skip)
    links = []
    if skip:
        links.append(page_link(view, Text("Previous"), skip=max(0, skip - PAGE_ROWS)))
    if len(rows) > PAGE_ROWS:
        links.append(page_link(view, Text("Next"), skip=skip + PAGE_ROWS))
    return [table(headings, map(cells, rows[:PAGE_ROWS])), tag("p", links, class_="pager")]


BY = Text("By")
HITS = Text("Shown")
NAME = Text("Name")
TEXT = Text("Text")

NICK = Text("Nick")
