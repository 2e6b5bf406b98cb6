"""Bar charts that need no JavaScript. Each has its figures as text too, for touch and keyboard."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from mediabot.i18n import Text
from mediabot.services.console.html import Element, Node, tag
from mediabot.services.console.widgets import NOTHING, note

LABELS_MAX = 4  # Labels on an axis, by default. Four dates fit on a phone's screen.
LABEL_ROOM = 0.75  # The last label is left out if it has less than this share of the usual space.
BAR_MIN = 0.01  # A bar is at least this share of the tallest, so that a small amount shows.


class Bar(NamedTuple):
    label: Text | str
    amount: int


def columns(bars: Sequence[Bar], unit: Text, labels_max: int = LABELS_MAX) -> Node:
    """Draw upright bars, in order."""
    most = max((bar.amount for bar in bars), default=0)
    if not most:
        return note(NOTHING)
    step = math.ceil(len(bars) / labels_max)
    drawn = [
        tag(
            "rect",
            tag("title", bar.label, " · ", bar.amount),
            x=_percent((place + 0.1) / len(bars)),
            y=_percent(1 - max(BAR_MIN, bar.amount / most)),
            width=_percent(0.8 / len(bars)),
            height="100%",
        )
        for place, bar in enumerate(bars)
        if bar.amount
    ]
    labels = [
        tag(
            "text",
            bars[place].label,
            x=_percent((place + 0.5 * (step == 1)) / len(bars)),
            y=14,
            text_anchor="middle" if step == 1 else "start",
        )
        for place in range(0, len(bars), step)
        if len(bars) - place >= step * LABEL_ROOM
    ]
    total = sum(bar.amount for bar in bars)
    figures = [tag("div", tag("dt", bar.label), tag("dd", bar.amount)) for bar in bars]
    return tag(
        "figure",
        tag("figcaption", unit, Text(": "), total, " · ", Text("highest"), " ", most),
        tag("svg", drawn, class_="bars", aria_hidden="true"),
        tag("svg", labels, class_="axis", aria_hidden="true"),
        tag("details", tag("summary", Text("Figures")), tag("dl", figures)),
        class_="chart",
    )


def ranking(bars: Sequence[Bar]) -> Element:
    """Draw a name, a horizontal bar and a figure on each row."""
    if not bars:
        return note(NOTHING)
    most = max(bar.amount for bar in bars)
    rows = [
        tag(
            "li",
            tag("bdi", bar.label),
            tag(
                "svg",
                tag("rect", width=_percent(max(BAR_MIN, bar.amount / most)), height="100%"),
                aria_hidden="true",
            ),
            tag("span", bar.amount),
        )
        for bar in bars
    ]
    return tag("ol", rows, class_="ranking")


def _percent(share: float) -> str:
    return f"{share:.2%}"
