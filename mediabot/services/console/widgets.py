"""The parts that the console's pages are made of."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal, TypeVar
from urllib.parse import urlencode

from mediabot.i18n import Text, render
from mediabot.irc.isupport import DEFAULT_CASEMAPPING, ISupport
from mediabot.services.console.html import Element, Node, tag
from mediabot.services.console.view import View
from mediabot.store.channels import Registration
from mediabot.text import DAY_SECONDS, utc_minute

T = TypeVar("T")

PAGE_ROWS = 50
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
    """On a phone the rows are stacked, and each cell shows its heading."""

    def cell(heading: Text | str, content: Node) -> Element:
        return tag("td", content, data_label=heading or None)

    body = [tag("tr", list(map(cell, headings, row))) for row in rows]
    if not body:
        return note(NOTHING)
    head = tag("thead", tag("tr", [tag("th", heading, scope="col") for heading in headings]))
    return tag("div", tag("table", head, tag("tbody", body)), class_="scroll", tabindex=0)


def moment(at: float) -> Element:
    text = utc_minute(at).removesuffix(" UTC")
    return tag("time", text, datetime=f"{text}Z")


def prose(*text: Node) -> Element:
    """Wrap a user's text, which may be long and may run from right to left."""
    return tag("bdi", text, class_="prose")


def with_code(view: View, text: Text | str) -> Node:
    """Show the bot's own help, in which backquotes mark what is typed."""
    pieces = render(text, view.language).split("`")
    return [tag("code", piece) if place % 2 else piece for place, piece in enumerate(pieces)]


def totals(figures: Iterable[tuple[Text, Node]]) -> Element:
    items = [
        tag("div", tag("dt", name), tag("dd", each, class_="figure")) for name, each in figures
    ]
    return tag("dl", items, class_="totals")


def state(tone: Literal["on", "off", "bad"], *text: Node) -> Element:
    return tag("span", text, class_=tone)


def day_label(day: int) -> str:
    return utc_minute(day * DAY_SECONDS).partition(" ")[0]


def folding(view: View, channel: Registration) -> Callable[[str], str]:
    """Return the function that folds nicks on a channel's network."""
    return ISupport(view.snapshot.casemappings.get(channel.network, DEFAULT_CASEMAPPING)).fold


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


def page_link(view: View, text: Text, **changes: int | None) -> Element:
    """Link to the same page and search, with some query values changed, such as `skip`."""
    query = {name: value for name, value in {**view.query, **changes}.items() if value is not None}
    return tag("a", text, href=f"?{urlencode(query)}", class_="button")


def paged_table(
    view: View,
    headings: Sequence[Text | str],
    fetch: Callable[[int, int], Sequence[T]],
    cells: Callable[[T], Sequence[Node]],
) -> Node:
    """Show one page of rows. `fetch(count, skip)` gives the rows, and `cells` formats each."""
    skip = view.number("skip")
    rows = fetch(PAGE_ROWS + 1, skip)
    if not (rows or skip) and (words := view.text("q")):
        return note(prose(Text("Nothing matches {words}.", words=words)))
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
