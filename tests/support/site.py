"""The web process, in this process or as its own; a client for it; and invented samples."""

import contextlib
import http.client
import json
import math
import re
import signal
import subprocess
from random import Random
from urllib.parse import urlencode

from mediabot import built_in
from mediabot.core.accounts.passwords import token_digest
from mediabot.runtime.errors import Unavailable
from mediabot.services.console.reply import Reply
from mediabot.services.control import socket_path
from mediabot.services.statistics.samples import Sample
from mediabot.testing.harness import PASSWORD
from mediabot.web import control
from mediabot.web.server import Server
from mediabot.web.site import Site
from tests.support.live import ENVIRONMENT, MEDIABOT
from tests.support.outside import wait_until

TOKEN = "t" * 43
HUB = f"[stream.lab]\nLABEL=ExampleNet\nTOKEN_SHA256={token_digest(TOKEN)}\n"
INGEST = "/network-stats-api/ingest/lab"


def sample(at, users=10, interval=300, **counts):
    return Sample(int(at), "ExampleNet", interval, {"users": users, **counts})


def invented_history(end, days, seed=1):
    """A sample every five minutes, with a daily and a weekly rhythm, and rare netsplits."""
    random, drift, record, split = Random(seed), 0, 2410, 0
    for at in range(int(end) - days * 86400 + 300, int(end) + 1, 300):
        drift = drift * 0.99 + random.gauss(0, 4)
        day, week = (math.sin(2 * math.pi * (at - 50400) / span) for span in (86400, 604800))
        split = 3 if random.random() < 0.0004 else max(0, split - 1)
        users = int(
            (2000 + 230 * day + 70 * week + drift + (at - end) / 30000) * (0.7 if split else 1)
        )
        record, hidden = max(record, users), int(users * 0.62 + random.gauss(0, 3))
        yield sample(
            at,
            users,
            visible_users=users - hidden,
            invisible_users=hidden,
            channels=int(640 + users / 14 + drift / 5),
            servers=9 - 2 * bool(split),
            operators=int(15 + 3 * day + drift / 30),
            unknown_connections=random.randint(1, 4),
            local_users=users // 5,
            local_servers=2,
            local_users_max=record // 5,
            global_users=users,
            users_max=record,
        )


@contextlib.contextmanager
def serving(conf, clock, tls=None, ask=control.ask):
    """Yield a `Visitor` of a server in this process, with its `site`."""
    site = Site(built_in.load_config(str(conf), {}), clock, ask)
    server = Server(("127.0.0.1", 0), site.answer, clock, tls)
    visitor = Visitor(server.server_address[1])
    visitor.site, visitor.server = site, server
    with server.running(0.005):
        yield visitor


def send_to_socket(bot, data, peer="user 998"):
    """Give bytes to a `Harness` on its fake control socket, and return its `Reply`."""
    listener = bot.sockets.local_listeners[socket_path(bot.bot.config)]
    if listener.closed:
        raise Unavailable("down")
    stream = listener.accept(peer)
    bot.loop.settle()
    stream.feed(data)
    bot.loop.settle()
    while not (stream.written or stream.closed):
        bot.advance(0.1)
    stream.drop()
    bot.loop.settle()
    return Reply(**json.loads(stream.written))


def ask_harness(bot, request, peer="user 998"):
    return send_to_socket(bot, json.dumps(request).encode() + b"\n", peer)


def console_of(bot):
    """Serve the console of a `Harness`."""
    return serving(bot.conf, bot.clock, ask=lambda _, request: ask_harness(bot, request))


class WebProcess:
    """`mediabot web`. Use it in a `with`."""

    def __init__(self, conf, env=None):
        self._command = [*MEDIABOT, "web", "--conf", conf]
        self._log = conf.with_suffix(".log")
        self._env = {**ENVIRONMENT, **(env or {})}

    @property
    def output(self):
        return self._log.read_text()

    def __enter__(self):
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(self._command, env=self._env, stdout=log, stderr=log)
        wait_until(lambda: "serving" in self.output or self.process.poll(), "the web process")
        assert self.process.poll() is None, self.output
        return self

    def reload(self):
        reloads = self.output.count(" reloaded")
        self.process.send_signal(signal.SIGHUP)
        wait_until(lambda: self.output.count(" reloaded") > reloads, "the reload")

    def __exit__(self, *_):
        self.process.terminate()
        assert self.process.wait(20) == 0, self.output
        assert "Traceback" not in self.output, self.output


class Visitor:
    """An HTTP client that keeps cookies. A reply has `status`, `headers`, `body` and `text`."""

    def __init__(self, port, context=None):
        self.port = port
        self.url = f"http://127.0.0.1:{port}"
        self.cookies = {}
        self._context = context

    def request(self, method, path, body=None, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        headers.setdefault("Cookie", "; ".join(map("=".join, self.cookies.items())))
        connection = (
            http.client.HTTPSConnection("127.0.0.1", self.port, timeout=30, context=self._context)
            if self._context
            else http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)
        )
        with contextlib.closing(connection):
            connection.request(method, path, body, headers)
            reply = connection.getresponse()
            reply.body = reply.read()
        reply.text = reply.body.decode(errors="replace")
        self.cookies |= re.findall(r"^(\w+)=([^;]*)", reply.headers.get("Set-Cookie", ""))
        return reply

    def get(self, path, **headers):
        return self.request("GET", path, **headers)

    def console_page(self, address, **query):
        return self.get(f"/console/{address}?{urlencode(query)}").text

    def json(self, path):
        reply = self.get(path)
        assert reply.status == 200, reply.text
        return json.loads(reply.body)

    def publish(self, batch, token=TOKEN, path=INGEST):
        snapshots = [each.snapshot() if isinstance(each, Sample) else each for each in batch]
        headers = {"Authorization": f"Bearer {token}", "Content_Type": "application/json"}
        return self.request("POST", path, json.dumps({"samples": snapshots}), **headers)

    def submit(self, page, action, fields, **headers):
        """Send a form with the token that a page gives."""
        token = re.search(r'name="token" value="([^"]+)', self.get(page, **headers).text)[1]
        return self.request("POST", action, urlencode({"token": token, **fields}), **headers)

    def form_token(self):
        return re.findall(r'name="token" value="([^"]+)', self.get("/console/account").text)[-1]

    def send_form(self, page, form, /, **fields):
        """Send one of the console's forms, and return the page that follows."""
        sent = {"token": self.form_token(), "form": form, **fields}
        reply = self.request("POST", page, urlencode(sent))
        return self.get(page) if reply.status == 303 else reply

    def log_in(self, name, password=PASSWORD, **headers):
        fields = {"name": name, "password": password}
        return self.submit("/console/login", "/console/login", fields, **headers)
