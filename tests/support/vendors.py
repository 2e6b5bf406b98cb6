"""Strict fake model vendors, with Tavily, SearXNG, Wikipedia and both link shorteners beside them.

    vendors = Vendors()
    bot = make_bot(vendors.settings("openai", "local"))
    bot.http.answer = vendors.answer        # Or over real HTTP: `with Vendors().serve() as vendors`
    vendors.reply = lambda call: "REPLY: Hoot."        # What any model says, unless scripted:
    vendors.script["openai"] += [Raw(503), HANG, "text", {"some": "JSON"}, lambda call: "text"]

`calls` lists what was asked. A request that the real service would refuse is refused, and
listed in `refused`. Every model's reply costs 100 tokens in and 20 out.
"""

import contextlib
import html
import json
import re
from collections import defaultdict
from types import SimpleNamespace
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from mediabot.testing.fakes import response
from tests.support.vendor_formats import FORMATS, Refused, as_text, need, only
from tests.support.web_server import WebServer

HANG = object()
MODELS = ["model-a", "model-b", "model-c"]
SKY_URL = "https://science.example/sky"
SKY = "The sky is blue because air scatters short wavelengths more than long ones."


class Raw(NamedTuple):
    status: int
    body: object = ""
    headers: dict | None = None


class Cited(NamedTuple):
    """A reply from OpenAI's own web search."""

    text: str
    links: list


def page(url=SKY_URL, text=SKY, title="A page", date=None, *, in_search=True):
    """A page on the fake web. Without `in_search`, only an extraction gives its whole text."""
    return SimpleNamespace(url=url, text=text, title=title, date=date, in_search=in_search)


def plan(route="research", query="", answer=""):
    return {"route": route, "query": query, "answer": answer}


def citing(answer=None, basis="supported"):
    """A synthesiser that cites the first passage, and repeats it unless given an answer."""

    def synthesise(call):
        shown = call.document["sources"][0]["passages"]
        is_brief = isinstance(shown, dict)
        name, text = next(iter(shown.items())) if is_brief else shown[0].values()
        return {"answer": answer or text, "basis": basis, "support": [name]}

    return synthesise


def obliging(call):
    if call.step == "plan":
        return plan(query=call.document["question"])
    if call.step == "synthesis":
        return citing()(call)
    return {"answer": "From memory."} if call.schema else "NO_REPLY"


def as_html(text):
    return "\n".join(f"<p>{html.escape(line)}</p>" for line in text.splitlines())


class Vendors:
    def __init__(self):
        self.url = "https://vendors.test"
        self.reply = obliging
        self.script = defaultdict(list)  # By service: outcomes for its next calls.
        self.pages = [page()]  # What any search finds.
        self.calls = []
        self.refused = []
        self.seconds = 0  # How long each call takes over real HTTP.

    def settings(self, *services, **lines):
        """Return their sections. A keyword adds lines to one: `meta_ai="TIMEOUT=5"`."""
        sections = defaultdict(str)
        for name in services:
            base, key = f"{self.url}/{name}", f"API_KEY={name}-key\n"
            if name in FORMATS:
                sections[name] += f"{key}BASE_URL={base}/{FORMATS[name].version}\n"
            elif name == "tavily":
                sections[name] += f"{key}BASE_URL={base}\n"
            elif name == "wikipedia":
                sections["meta_ai"] += f"WIKIPEDIA=1\nWIKIPEDIA_URL={base}/{{lang}}/w/api.php\n"
            elif name == "searxng":
                sections[name] += f"BASE_URL={base}\n"
            elif name == "shlink":
                sections["shorturl"] += f"SERVICE=shlink\n{key}API_URL={base}/rest/v3/short-urls\n"
            else:
                sections["shorturl"] += f"{key}API_URL={base}/api/v1/links\n"
        for name, more in lines.items():
            sections[name] += f"{more}\n"
        return "".join(f"[{name}]\n{text}" for name, text in sections.items())

    def to(self, service):
        return [call for call in self.calls if call.service == service]

    def at(self, step):
        return [call for call in self.calls if call.step == step]

    def answer(self, request):
        """For `FakeHttp.answer`. Requests to other hosts are left waiting."""
        if not request.url.startswith(self.url):
            return None
        raw = self._handle(request.url, request.headers, request.body)
        if raw is HANG or isinstance(raw, Exception):
            return None if raw is HANG else raw
        return response(request, raw.body, raw.status, raw.headers)

    @contextlib.contextmanager
    def serve(self, certificates=None):
        def handle(exchange):
            raw = self._handle(exchange.path, exchange.headers, exchange.body)
            if not server.closing.wait(None if raw is HANG else self.seconds):
                exchange.respond(raw.body, raw.status, raw.headers)

        with WebServer(handle, certificates) as server:
            self.url = server.url
            yield self

    def _handle(self, url, headers, data):
        parts = urlsplit(url)
        service, _, path = parts.path[1:].partition("/")
        call = SimpleNamespace(service=service, path=f"/{path}", step=path, document=None)
        call.headers = {name.lower(): value for name, value in headers.items()}
        call.query, call.body = dict(parse_qsl(parts.query)), json.loads(data) if data else None
        self.calls.append(call)
        try:
            need(not data or call.headers["content-type"] == "application/json", "not JSON")
            usual = (self._model if service in FORMATS else getattr(self, f"_{service}"))(call)
        except (Refused, LookupError, TypeError, ValueError) as error:
            self.refused.append(f"{service}: {error!r}")
            status = getattr(error, "status", 400)
            return Raw(status, FORMATS.get(service, FORMATS["local"]).error(status, str(error)))
        outcome = self.script[service].pop(0) if self.script[service] else usual
        while callable(outcome):
            outcome = outcome(call)
        if outcome is HANG or isinstance(outcome, Raw | Exception):
            return outcome
        if call.document is None:
            return Raw(200, outcome)
        text, links = outcome if isinstance(outcome, Cited) else (as_text(outcome), ())
        return Raw(200, FORMATS[service].write(call.model, text, links))

    def _check_key(self, call, header="authorization"):
        key = ("Bearer " if header == "authorization" else "") + f"{call.service}-key"
        need(call.headers.get(header) == key, "wrong key", 401)

    def _model(self, call):
        form = FORMATS[call.service]
        self._check_key(call, form.variable)
        need(call.path.startswith(f"/{form.version}/"), "no such path", 404)
        path = call.path.removeprefix(f"/{form.version}")
        if path == "/models":
            return form.page(MODELS, call.query)
        call.model, call.instructions, turn, call.schema = form.read(path, call.headers, call.body)
        call.document = json.loads(turn)
        fields = call.schema["properties"] if call.schema else ()
        call.step = "plan" if "route" in fields else "synthesis" if "support" in fields else "text"
        if "tools" in call.body:
            call.step = "web"
        return self.reply

    def _tavily(self, call):
        self._check_key(call)
        body = call.body
        if call.path == "/extract":
            only(body, "urls", "extract_depth", "format", "timeout")
            need(0 < len(body["urls"]) <= 20 and 1 <= body["timeout"] <= 60, "out of range")
            found = [each for each in reversed(self.pages) if each.url in body["urls"]]
            return {"results": [{"url": each.url, "raw_content": each.text} for each in found]}
        need(call.path == "/search", "no such path", 404)
        fields = ("query", "search_depth", "max_results", "include_published_date", "end_date")
        domains = ("include_domains", "include_domains_mode", "exclude_domains")
        only(body, *fields, *domains, "include_raw_content", "start_date")
        need(0 < len(body["query"].strip()) <= 400 and body["max_results"] <= 20, "out of range")
        need("include_domains_mode" not in body or body["include_domains"], "no domains")
        need(len(body.get("include_domains", ())) <= 300, "too many domains")
        dates = [body[name] for name in ("start_date", "end_date") if name in body]
        need(all(re.fullmatch(r"\d{4}-\d\d-\d\d", date) for date in dates), "bad date")
        need(len(dates) < 2 or dates[0] < dates[1], "start_date must come before end_date")
        return {"results": [self._result(each, body) for each in self.pages[: body["max_results"]]]}

    def _result(self, found, body):
        whole = found.text if found.in_search and body.get("include_raw_content") else None
        result = {"url": found.url, "title": found.title, "content": found.text[:200], "score": 0.5}
        return {**result, "raw_content": whole, "published_date": found.date}

    def _wikipedia(self, call):
        query = call.query
        call.language, call.step = (
            call.path.split("/")[1],
            "search" if "gsrsearch" in query else "page",
        )
        need(call.headers.get("user-agent", "").startswith("Mediabot/"), "who are you?", 403)
        common = [query[name] for name in ("action", "format", "formatversion")]
        need(common == ["query", "json", "2"], "unexpected parameters")
        need("explaintext" not in query, "plain extracts lose their exponents")
        if call.step == "page":
            need("|" not in query["titles"], "one whole article at a time")
            [found] = [each for each in self.pages if each.title == query["titles"]]
            return {"query": {"pages": [{"title": found.title, "extract": as_html(found.text)}]}}
        need(query["exintro"] and query["gsrsearch"].strip(), "an empty search")
        pages = [
            {
                "index": n,
                "title": each.title,
                "fullurl": each.url,
                "extract": as_html(each.text.split("\n")[0]),
            }
            for n, each in enumerate(self.pages[: int(query["gsrlimit"])], 1)
        ]
        return {"query": {"pages": pages[::-1]}} if pages else {"batchcomplete": True}

    def _searxng(self, call):
        query = call.query
        need(call.path == "/search", "no such path", 404)
        need(query["format"] == "json" and query["q"].strip(), "no query")
        need(query.get("time_range", "day") in {"day", "month", "year"}, "bad time_range")
        need(not any(word[0] in "!:<" for word in query["q"].split()), "an operator")
        results = [
            {"url": p.url, "title": p.title, "content": p.text[:200], "publishedDate": p.date}
            for p in self.pages
        ]
        return {"query": query["q"], "results": results, "unresponsive_engines": []}

    def _shorturl(self, call):
        self._check_key(call)
        need(call.path == "/api/v1/links", "no such path", 404)
        only(call.body, "url")
        short = f"{self.url}/shorturl/abcd2345"
        return {"protocol": 1, "url": call.body["url"], "id": "abcd2345", "short_url": short}

    def _shlink(self, call):
        self._check_key(call, "x-api-key")
        need(call.path == "/rest/v3/short-urls", "no such path", 404)
        only(call.body, "longUrl", "findIfExists", "title")
        short = f"{self.url}/shlink/x1"
        return {"longUrl": call.body["longUrl"], "shortCode": "x1", "shortUrl": short}
