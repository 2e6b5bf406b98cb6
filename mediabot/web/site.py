"""Which address leads where. The settings can change while requests are being served."""

import logging
from collections.abc import Sequence
from pathlib import Path

from mediabot.config.schema import Config
from mediabot.core.feature import Feature
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.loop import Clock
from mediabot.services.statistics.settings import INGEST_PATH
from mediabot.store.migration import Schema
from mediabot.web.console.gate import Console
from mediabot.web.console.sessions import Sessions
from mediabot.web.dashboard import Dashboard
from mediabot.web.ingest import ingest
from mediabot.web.messages import Rejection, Request, Response, json_response, redirect
from mediabot.web.settings import CONSOLE
from mediabot.web.streams import configured_streams

log = logging.getLogger(__name__)

_STATIC_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_STATIC_HEADERS = {"Cache-Control": "max-age=300"}


class Site:
    def __init__(
        self, config: Config, clock: Clock, features: Sequence[Feature], schema: Schema
    ) -> None:
        """`features` give the console its pages and its reference; no command of theirs is run."""
        self._clock = clock
        self.features = features
        self._schema = schema
        self._sessions = Sessions(clock)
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
        self._console = Console(
            config, self._clock, self._sessions, self.features, self._schema, bool(streams)
        )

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
                return self._dashboard.answer(request, stream, rest)
        raise Rejection(404, "not_found")
