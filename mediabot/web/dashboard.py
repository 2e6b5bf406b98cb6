"""A stream's public page and its data. The page is a frame that `dashboard.js` fills."""

import json
from collections.abc import Mapping, Sequence
from functools import partial
from urllib.parse import quote

from mediabot.config.schema import Config
from mediabot.config.sections.main import LANG
from mediabot.i18n import Text, render
from mediabot.irc.lusers import COUNTER_NAMES
from mediabot.services.console.html import Element, Node, tag
from mediabot.services.statistics.samples import RETENTION_DAYS
from mediabot.text import DAY_SECONDS
from mediabot.web import report
from mediabot.web.document import ASSETS, document
from mediabot.web.ingest import AHEAD_MAX_SECONDS
from mediabot.web.messages import Rejection, Request, Response, json_response, redirect
from mediabot.web.settings import EMBED_IN
from mediabot.web.streams import Stream

DEFAULT_RANGE = "24h"
RANGES = {"1h": 3600, "6h": 21600, "24h": 86400, "7d": 604800, "30d": 2592000, "90d": 7776000}

# All that `dashboard.js` writes.
_WORDS = {
    **COUNTER_NAMES,
    "infrastructure": Text("Servers and operators", "Serveurs et opérateurs"),
    "live": Text("Live", "En direct"),
    "stale": Text("Stale", "Données anciennes"),
    "waiting": Text("No data yet", "Pas encore de données"),
    "unreachable": Text("Cannot refresh", "Actualisation impossible"),
    "observed": Text("last observation {0}", "dernière observation {0}"),
    "unknown": Text("not reported", "non communiqué"),
    "since": Text("Change since {0}", "Évolution depuis le {0}"),
    "unchanged": Text("no change", "stable"),
    "empty": Text("No observations in this period", "Aucune observation sur cette période"),
    "hidden": Text("Choose a series above", "Choisissez une série ci-dessus"),
    "keys": Text(
        "{0}: the arrow keys go through the observations",
        "{0} : les flèches parcourent les observations",
    ),
    "quality": Text(
        "Observations: {0} · Coverage: {1} · Gaps: {2}",
        "Observations : {0} · Couverture : {1} · Interruptions : {2}",
    ),
    "thinned": Text(
        "The curves and this table show {0} of the {1} observations, with their peaks. "
        "The CSV file has them all.",
        "Les courbes et ce tableau montrent {0} des {1} observations, pics compris. "
        "Le fichier CSV les contient toutes.",
    ),
    "figures": Text("min {0} · mean {1} · max {2}", "min {0} · moyenne {1} · max {2}"),
    "time": Text("Time", "Date"),
    "counter": Text("Counter", "Compteur"),
    "last": Text("Latest", "Dernier"),
    "min": Text("Minimum", "Minimum"),
    "mean": Text("Mean", "Moyenne"),
    "max": Text("Maximum", "Maximum"),
    "max_at": Text("Maximum reached", "Maximum atteint"),
}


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
                period = request.query.get("range", DEFAULT_RANGE)
                if period not in RANGES:
                    raise Rejection(400, "invalid_range", f"a range is one of {' '.join(RANGES)}")
                make = _csv if name == "data.csv" else partial(self._data, name == "columns")
                return stream.answer((name, period), partial(make, stream, period))
        raise Rejection(404, "not_found")

    def page(self, stream: Stream) -> Response:
        words = {key: render(text, self._language) for key, text in _WORDS.items()}
        address, kind = quote(stream.slug), Text("Network statistics", "Statistiques du réseau")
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
        return tag("nav", links, aria_label=Text("Networks", "Réseaux"), class_="tabs")

    def _data(self, in_columns: bool, stream: Stream, period: str, now: int) -> Response:
        start, end = now - RANGES[period], now + AHEAD_MAX_SECONDS
        latest = stream.window(now - RETENTION_DAYS * DAY_SECONDS, end, newest=1)
        return json_response(
            {
                "now": now,
                "from": start,
                "range": period,
                "label": stream.label,
                "stream": stream.slug,
                "streams": [{"id": slug, "label": s.label} for slug, s in self._streams.items()],
                "retention_days": RETENTION_DAYS,
                "latest": report.observation(latest, 0) if latest.times else None,
                **report.describe(stream.window(start, end), start, now, in_columns=in_columns),
            }
        )


def _csv(stream: Stream, period: str, now: int) -> Response:
    text = report.as_csv(stream.window(now - RANGES[period], now + AHEAD_MAX_SECONDS))
    name = {"Content-Disposition": f'attachment; filename="{quote(stream.slug)}-{period}.csv"'}
    return Response(text.encode(), "text/csv", 200, name, public=True)


_ABOUT = Text(
    "Counts that the network announces in reply to LUSERS, collected by Mediabot. "
    "Times are in your time zone.",
    "Chiffres annoncés par le réseau en réponse à LUSERS, relevés par Mediabot. "
    "Les heures sont celles de votre fuseau.",
)


def _panels(address: str) -> list[Element]:
    periods = [
        tag("button", Text(label, label.replace("d", "j")), type="button", value=name)
        for name in RANGES
        for label in [f"{name[:-1]} {name[-1]}"]
    ]
    download = Text("Download CSV", "Télécharger le CSV")
    summary = Text("Over the period", "Sur la période")
    observations = Text("Observations", "Observations")
    no_script = Text("The curves need JavaScript.", "Les courbes demandent JavaScript.")
    return [
        tag(
            "div",
            tag("div", periods, id="ranges", role="group", aria_label=Text("Period", "Période")),
            tag("a", download, id="csv", class_="button", href=f"{address}/data.csv"),
            class_="toolbar",
        ),
        tag("noscript", tag("p", no_script)),
        tag("dl", id="cards"),
        tag("div", id="charts"),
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


def _scrolling_table(name: str, label: Text) -> Element:
    table = tag("table", id=name, aria_label=label)
    return tag("div", table, class_="scroll", tabindex=0, role="region", aria_label=label)
