"""Forms that narrow what a page shows. They are sent by GET, so every result has an address."""

from collections.abc import Mapping
from datetime import date, timedelta

from mediabot.i18n import Text
from mediabot.services.console.html import Element, Node, tag
from mediabot.services.console.view import Denial, View

FIRST, LAST = Text("First day"), Text("Last day")
EPOCH = date(1970, 1, 1)
DAY_MAX = (date.max - EPOCH).days - 1


def date_of(day: int) -> date:
    return EPOCH + timedelta(day)


def day(view: View, name: str) -> int | None:
    """Return the UTC day, counted from 1970, that a date field holds."""
    if not (text := view.text(name)):
        return None
    try:
        found = (date.fromisoformat(text) - EPOCH).days
    except ValueError:
        found = -1
    if not 0 <= found <= DAY_MAX:
        raise Denial(400, Text("Write a date as in 2027-01-31."))
    return found


def days(view: View) -> range:
    """Return the days of `date_fields`, with both ends. A field left empty sets no bound."""
    first, last = day(view, "from"), day(view, "to")
    if found := range(first or 0, (DAY_MAX if last is None else last) + 1):
        return found
    raise Denial(400, Text("The first day is after the last."))


def choice(view: View, name: str, choices: Mapping[str, object], default: str = "") -> str:
    if (chosen := view.text(name) or default) not in choices:
        raise Denial(400, Text("The address has an unknown {name}.", name=name))
    return chosen


def form(view: View, button: Text, *fields: Node) -> Element:
    channel = view.number("channel")
    hidden = tag("input", type="hidden", name="channel", value=channel) if channel else None
    return tag("form", fields, hidden, tag("button", button), class_="filters", role="search")


def text_field(view: View, name: str, label: Text) -> Element:
    field = tag("input", type="search", name=name, value=view.text(name), autocapitalize="none")
    return _labelled(label, field)


def date_field(name: str, label: Text, value: str) -> Element:
    return _labelled(label, tag("input", type="date", name=name, value=value))


def date_fields(view: View) -> Node:
    return [date_field("from", FIRST, view.text("from")), date_field("to", LAST, view.text("to"))]


def choice_field(name: str, label: Text, choices: Mapping[str, Text | str], chosen: str) -> Element:
    options = [
        tag("option", text, value=value, selected=value == chosen)
        for value, text in choices.items()
    ]
    return _labelled(label, tag("select", options, name=name))


def _labelled(label: Text, control: Element) -> Element:
    return tag("label", tag("span", label), control)
