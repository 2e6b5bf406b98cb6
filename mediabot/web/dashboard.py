"""A stream's public page and its data. The page is a frame that `dashboard.js` fills."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple
from urllib.parse import quote

from mediabot.config.schema import Config
from mediabot.config.sections.main import LANG
from mediabot.i18n import Text, render
from mediabot.services.console.html import Element, Node, tag
from mediabot.services.statistics.lusers import COUNTER_NAMES
from mediabot.services.statistics.samples import RETENTION_DAYS
from mediabot.text import DAY_SECONDS
from mediabot.web import report
from mediabot.web.document import ASSETS, document
from mediabot.web.gaps import Period
from mediabot.web.ingest import AHEAD_MAX_SECONDS
from mediabot.web.messages import Rejection, Request, Response, json_response, redirect
from mediabot.web.settings import EMBED_IN
from mediabot.web.streams import Stream, Window

DEFAULT_RANGE = "24h"
RANGES = {"1h": 3600, "6h": 21600, "24h": 86400, "7d": 604800, "30d": 2592000, "90d": 7776000}

# Every text that `dashboard.js` shows. The script fills in the placeholders.
_WORDS = {
    **COUNTER_NAMES,
    "infrastructure": Text("Servers and operators"),
    "live": Text("Live"),
    "stale": Text("Stale"),
    "waiting": Text("No data yet"),
    "unreachable": Text("Cannot refresh"),
    "observed": Text("last observation {ago}"),
    "unknown": Text("not reported"),
    "since": Text("Change since {date}"),
    "unchanged": Text("no change"),
    "empty": Text("No observations in this period"),
    "hidden": Text("Choose a series below"),
    "keys": Text("{chart}: the arrow keys go through the observations, and + and - zoom"),
    "period_failed": Text("The server does not answer, so the period has not changed."),
    "csv_failed": Text("The server does not answer, so nothing was downloaded."),
    "network_failed": Text("The server does not answer, so the network has not changed."),
    "bad_span": Text("The start must be in the past, and before the end."),
    "gap": Text("Gap"),
    "gaps": Text("Gaps: {count}"),
    "longest": Text("The longest {shown} are shown. Zoom in to see the others."),
    "start": Text("Start"),
    "end": Text("End"),
    "length": Text("Length"),
    "ongoing": Text("still going on"),
    "no_earlier": Text("no earlier observation"),
    "quality": Text("Observations: {samples} · Coverage: {coverage} · Gaps: {gaps}"),
    "thinned": Text(
        "The curves and this table show {shown} of the {samples} observations, with their peaks. "
        "The CSV file has them all."
    ),
    "figures": Text("min {min} · mean {mean} · max {max}"),
    "time": Text("Time"),
    "counter": Text("Counter"),
    "last": Text("Latest"),
    "min": Text("Minimum"),
    "mean": Text("Mean"),
    "max": Text("Maximum"),
    "max_at": Text("Maximum reached"),
}


class Wanted(NamedTuple):
    """The period that an address names: a range that ends now, or two times."""

    name: str
    times: tuple[int, int] | None = None

    @classmethod
    def of(cls, query: Mapping[str, str]) -> "Wanted":
        if "from" not in query and "to" not in query:
            if (name := query.get("range", DEFAULT_RANGE)) not in RANGES:
                raise Rejection(400, "invalid_range", f"a range is one of {' '.join(RANGES)}")
            return cls(name)
        name = f"{query.get('from')}-{query.get('to')}"
        found = re.fullmatch(r"([0-9]{1,11})-([0-9]{1,11})", name)
        if not found or int(found[1]) >= int(found[2]) or "range" in query:
            detail = "give a range, or else from and to in Unix seconds, the earlier first"
            raise Rejection(400, "invalid_range", detail)
        return cls(name, (int(found[1]), int(found[2])))

    def read(self, stream: Stream, now: int) -> tuple[Window, Period]:
        start, end = self.times or (now - RANGES[self.name], now)
        if start >= now:
            raise Rejection(400, "invalid_range", "from must be in the past")
        last = end if end < now else now + AHEAD_MAX_SECONDS
        period = Period(start, min(end, now), now, *stream.neighbours(start, last))
        return stream.window(start, last), period


class Dashboard:
    def __init__(self, config: Config, streams: Mapping[str, Stream]) -> None:
        self._language = config[LANG]
        self._streams = streams
        framers = " ".join(("'self'", *config[EMBED_IN]))
        self._policy = (
            f"script-src 'self'; connect-src 'self'; form-action 'none'; frame-ancestors {framers}"
        )

    def answer(self, request: Request, stream: Stream, rest: Sequence[str]) -> Response:
        match rest:
            case []:
                return self.page(stream)
            case [""]:
                return redirect(f"../{quote(stream.slug)}")
            case ["data" | "columns" | "data.csv" as name]:
                wanted = Wanted.of(request.query)
                make = _csv if name == "data.csv" else partial(self._data, name == "columns")
                return stream.answer((name, wanted), partial(make, stream, wanted))
        raise Rejection(404, "not_found")

    def page(self, stream: Stream) -> Response:
        words = {key: render(text, self._language) for key, text in _WORDS.items()}
        address, kind = quote(stream.slug), Text("Network statistics")
        heading = tag("div", tag("p", kind, class_="kind"), tag("h1", stream.label, id="label"))
        body = [
            tag("header", heading, self._links(stream), tag("p", id="status")),
            tag(
                "main",
                _panels(address),
                data_stream=address,
                data_words=json.dumps(words, ensure_ascii=False),
            ),
            tag("footer", _ABOUT),
        ]
        head = [
            tag("link", rel="stylesheet", href=f"{ASSETS}/dashboard.css"),
            tag("script", type="module", src=f"{ASSETS}/dashboard.js"),
        ]
        title: Node = [stream.label, " · ", kind]
        page = document(title, head, body, self._language, assets=ASSETS, policy=self._policy)
        page.public = True
        return page

    def _links(self, current: Stream) -> Node:
        if len(self._streams) < 2:
            return None
        links = [
            tag("a", each.label, href=quote(slug), aria_current=each is current and "page")
            for slug, each in self._streams.items()
        ]
        return tag("nav", links, aria_label=Text("Networks"), class_="tabs")

    def _data(self, in_columns: bool, stream: Stream, wanted: Wanted, now: int) -> Response:
        window, period = wanted.read(stream, now)
        oldest = now - RETENTION_DAYS * DAY_SECONDS
        latest = stream.window(oldest, now + AHEAD_MAX_SECONDS, newest=1)
        return json_response(
            {
                "now": now,
                "from": period.start,
                "to": period.end,
                "range": wanted.name,
                "label": stream.label,
                "stream": stream.slug,
                "streams": [{"id": slug, "label": s.label} for slug, s in self._streams.items()],
                "retention_days": RETENTION_DAYS,
                "latest": report.observation(latest, 0) if latest.times else None,
                **report.describe(window, period, in_columns=in_columns),
            }
        )


def _csv(stream: Stream, wanted: Wanted, now: int) -> Response:
    text = report.as_csv(wanted.read(stream, now)[0])
    name = {"Content-Disposition": f'attachment; filename="{quote(stream.slug)}-{wanted.name}.csv"'}
    return Response(text.encode(), "text/csv", 200, name, public=True)


_ABOUT = Text(
    "Counts that the network announces in reply to LUSERS, collected by Mediabot. Times are in "
    "your time zone. Drag across a chart to zoom in."
)


def _panels(address: str) -> list[Element]:
    periods = [tag("button", _range_label(name), type="button", value=name) for name in RANGES]
    download = Text("Download CSV")
    summary = Text("Over the period")
    observations = Text("Observations")
    no_script = Text("The curves need JavaScript.")
    return [
        tag(
            "div",
            tag("div", periods, id="ranges", role="group", aria_label=Text("Period")),
            _span_form(),
            tag("a", download, id="csv", class_="button", href=f"{address}/data.csv"),
            class_="toolbar",
        ),
        tag("p", id="alert", role="alert"),
        tag("noscript", tag("p", no_script)),
        tag("dl", id="cards"),
        tag("div", id="charts"),
        tag(
            "section",
            tag("div", tag("h2"), tag("p", class_="note"), class_="head"),
            _scrolling_table("gaps", Text("Gaps")),
            class_="panel",
            hidden=True,
        ),
        tag(
            "section",
            tag("div", tag("h2", summary), tag("p", id="quality", class_="note"), class_="head"),
            _scrolling_table("summary", summary),
            class_="panel",
        ),
        tag(
            "details",
            tag("summary", observations),
            tag("p", id="thinned", class_="note"),
            _scrolling_table("observations", observations),
            class_="panel",
        ),
    ]


def _span_form() -> Element:
    fields = [
        tag("input", type="datetime-local", name=name, aria_label=_WORDS[name], required=True)
        for name in ("start", "end")
    ]
    return tag("form", fields, tag("button", Text("Zoom")), id="span")


def _range_label(name: str) -> Text:
    """The buttons say `24 h`, where `span` would say `1 d`."""
    count = name[:-1]
    if name.endswith("d"):
        return Text("{days} d", days=count)
    return Text("{hours} h", hours=count)


def _scrolling_table(name: str, label: Text) -> Element:
    table = tag("table", id=name, aria_label=label)
    return tag("div", table, class_="scroll", tabindex=0, role="region", aria_label=label)
