"""Which address leads where. The settings can change while requests are being served."""

import logging
import re
from pathlib import Path
from urllib.parse import quote, urlencode

from mediabot.config.schema import Config
from mediabot.config.sections.main import LANG
from mediabot.i18n import Text
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.loop import Clock
from mediabot.services.console.html import tag
from mediabot.services.statistics.settings import INGEST_PATH
from mediabot.web import control
from mediabot.web.console.gate import Console
from mediabot.web.dashboard import Dashboard
from mediabot.web.document import ASSETS, document
from mediabot.web.ingest import ingest
from mediabot.web.messages import Rejection, Request, Response, json_response, redirect
from mediabot.web.settings import CONSOLE
from mediabot.web.streams import configured_streams

log = logging.getLogger(__name__)

_STATIC_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_STATIC_HEADERS = {"Cache-Control": "max-age=300"}


class Site:
    def __init__(self, config: Config, clock: Clock, ask: control.Ask = control.ask) -> None:
        self._clock = clock
        self._ask = ask
        self._static = {
            path.name: Response(
                path.read_bytes(), f"{kind}; charset=utf-8", 200, _STATIC_HEADERS, public=True
            )
            for path in Path(__file__).with_name("static").iterdir()
            if (kind := _STATIC_TYPES.get(path.suffix))
        }
        self.follow(config)

    def follow(self, config: Config) -> None:
        streams = configured_streams(config, self._clock)
        for stream in streams.values():
            try:
                stream.refresh()  # So that the first visitor does not wait for it.
            except Unavailable as error:
                log.warning("%s", error)
        self.config, self.streams = config, streams
        self._dashboard = Dashboard(config, streams)
        self._console = Console(config, self._ask, bool(streams))

    def answer(self, request: Request) -> Response:
        if request.path.startswith(INGEST_PATH):
            stream = self.streams.get(request.path.removeprefix(INGEST_PATH))
            return ingest(request, stream, self._clock.time())
        parts = request.path.split("/")[1:]
        if self.config[CONSOLE] and len(parts) == 2 and parts[0] == "console":
            return self._console.answer(request, parts[1])
        request.require("GET")
        match parts:
            case ["health"] | ["network-stats-api", "health"]:
                return json_response({"ok": True})
            case ["network-stats-assets", name] if name in self._static:
                return self._static[name]
            case [""] if self.streams:
                return self._dashboard.page(next(iter(self.streams.values())))
            case ["" | "console"] if self.config[CONSOLE]:
                return redirect("console/")
            case [slug, *rest] if stream := self.streams.get(slug):
                try:
                    return self._dashboard.answer(request, stream, rest)
                except Rejection as rejection:
                    if rejection.status != 404:
                        raise
        return self._not_found(request, parts)

    def _not_found(self, request: Request, parts: list[str]) -> Response:
        """Answer 404, or redirect a near miss: wrong case, a network's title, a final `/`."""
        root, wanted = "../" * (len(parts) - 1) or "./", "/".join(parts).rstrip("/").lower()
        places = {stream.label.lower(): slug for slug, stream in self.streams.items()}
        places |= {slug.lower(): slug for slug in self.streams}
        if self.config[CONSOLE] and re.fullmatch(r"console(/[\w-]+)?", wanted):
            places[wanted] = wanted if "/" in wanted else "console/"
        if place := places.get(wanted):
            query = f"?{urlencode(request.query)}" if request.query else ""
            return redirect(root + quote(place) + query)
        if "text/html" not in request.headers.get("accept", ""):
            raise Rejection(404, "not_found")
        title = Text("There is no such page.")
        body = tag("main", tag("h1", title), tag("p", tag("a", Text("Home"), href=root)))
        language, policy = self.config[LANG], "frame-ancestors 'none'"
        page = document(title, None, body, language, assets=root + ASSETS, policy=policy)
        page.status = 404
        return page
