"""The HTTP client against real servers. Every address here is one that the test has bound."""

import gzip
import socket
import threading
import time

import pytest

from mediabot.adapters import http_exchange
from mediabot.adapters.http import HttpClient
from mediabot.adapters.http_exchange import is_public, is_web_port
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.ports import Request
from mediabot.runtime.tasks import sleep
from tests.support.web_server import WebServer

CHUNKED = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nTransfer-Encoding: chunked\r\n\r\n"
GZIP = {"Content-Encoding": "gzip"}


class Client:
    """Every name resolves to `addresses`."""

    def __init__(self, reactor):
        self.reactor = reactor
        self.addresses = ["127.0.0.1"]
        self.looked_up = []
        self.http = HttpClient(reactor, self._resolve)

    def _resolve(self, host, _port):
        self.looked_up.append(host)
        return self.addresses

    def get(self, url, **options):
        async def flow():
            return await self.http.send(Request(url, **options))

        return self.reactor.run(flow())

    def failure(self, url, **options):
        with pytest.raises(Unavailable) as caught:
            self.get(url, **options)
        return caught.value

    def run_until(self, condition):
        async def flow():
            for _ in range(3000):
                if condition():
                    return
                await sleep(self.reactor.loop, 0.01)
            raise AssertionError("it never happened")

        self.reactor.run(flow())


@pytest.fixture
def client(real):
    return Client(real[0])


def answering(*arguments, **options):
    return WebServer(lambda exchange: exchange.respond(*arguments, **options))


def redirecting(location, status=302):
    return answering(status=status, headers={"Location": location})


def writing(start, again=b"", pause=0.0):
    """A server that writes raw bytes, then `again` for as long as anybody listens."""

    def handle(exchange):
        exchange.wfile.write(start)
        while again and not exchange.server.closing.wait(pause):
            exchange.wfile.write(again)

    return WebServer(handle)


def test_a_get_and_a_post(client):
    with answering("café", 418, {"X-Thing": "a"}) as server:
        got = client.get(f"{server.url}/é t?q=é&r=%20#part")
        client.get(server.url, body=b"{}", headers={"content-type": "application/json"})
    assert (got.status, got.body.decode(), got.headers["x-thing"]) == (418, "café", "a")
    first, second = server.requests
    assert (first.command, first.path) == ("GET", "/%C3%A9%20t?q=%C3%A9&r=%20")
    assert first.headers["User-Agent"].startswith("Mediabot/")
    assert (second.command, second.body) == ("POST", b"{}")
    assert second.headers.get_all("Content-Type") == ["application/json"]


def test_an_international_name_is_looked_up_in_ascii(client):
    with answering() as server:
        client.get(f"http://Été.test:{server.port}/")
    assert client.looked_up == ["xn--t-9fab.test"]


@pytest.mark.parametrize(
    ("start", "again"),
    [
        (b"", b""),
        (b"HTTP/1.1 200 OK\r\nX-Slow: ", b"a"),
        (b"HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\n", b"a"),
        (CHUNKED, b"1\r\na\r\n"),
        (b"", b"HTTP/1.1 100 Continue\r\n\r\n"),
    ],
    ids=["silent", "headers", "body", "chunks", "interim"],
)
def test_the_deadline_covers_the_whole_exchange_and_hangs_up(client, start, again):
    hung_up = threading.Event()

    def handle(exchange):
        try:
            exchange.wfile.write(start)
            while again and not exchange.server.closing.wait(0.02):
                exchange.wfile.write(again)
            exchange.rfile.read()
        finally:
            hung_up.set()

    with WebServer(handle) as server:
        assert client.failure(server.url, seconds=0.3).reason == "timeout"
        assert not server.requests or hung_up.wait(10)


def test_the_deadline_covers_redirects_and_look_ups(client):
    def slowly(exchange):
        time.sleep(0.1)
        exchange.respond(status=302, headers={"Location": "/"})

    with WebServer(slowly) as server:
        assert client.failure(server.url, seconds=0.3, redirects=50).reason == "timeout"
        released = threading.Event()
        client.http = HttpClient(client.reactor, lambda *_: released.wait() and ["127.0.0.1"])
        assert client.failure(server.url, seconds=0.1).reason == "timeout"
        released.set()


def test_cancelling_frees_the_threads(client):
    def handle(exchange):
        exchange.server.closing.wait() if exchange.path == "/hang" else exchange.respond("ok")

    with WebServer(handle) as server:
        hanging = [client.http.send(Request(f"{server.url}/hang", seconds=600)) for _ in range(20)]
        client.run_until(lambda: len(server.requests) == 16)
        for future in reversed(hanging):
            future.cancel()
        assert client.get(server.url).body == b"ok"
        assert len(server.requests) == 17  # The four that were queued never left.


def test_the_size_cap_and_truncation(client):
    with answering(b"a" * 1000) as server:
        assert len(client.get(server.url, max_bytes=1000).body) == 1000
        assert client.failure(server.url, max_bytes=999).reason == "too_large"
        assert client.get(server.url, max_bytes=10, truncate=True).body == b"a" * 10


def test_a_declared_excess_is_refused_unread(client):
    with writing(b"HTTP/1.1 200 OK\r\nContent-Length: 9999999\r\n\r\n", b"a", 1) as server:
        assert client.failure(server.url).reason == "too_large"


@pytest.mark.parametrize(
    ("start", "again"),
    [
        (CHUNKED, b"1000\r\n" + b"a" * 0x1000 + b"\r\n"),
        (CHUNKED + b"-1\r\n", b"a" * 0x1000),
        (b"HTTP/1.0 200 OK\r\n\r\n", b"a" * 0x1000),
    ],
    ids=["chunked", "negative chunk", "unframed"],
)
def test_an_endless_body_stops_at_the_cap(client, start, again):
    with writing(start, again) as server:
        assert client.failure(server.url, seconds=20).reason == "too_large"
        assert client.get(server.url, max_bytes=9999, truncate=True).body == b"a" * 9999


@pytest.mark.parametrize(
    "answer",
    [
        b"HTTP/1.1 200 OK\r\nContent-Length: 10\r\n\r\nshort",
        CHUNKED + b"a\r\nshort",
        CHUNKED + b"5\r\nshort\r\n",
        CHUNKED + b"zz\r\n",
        b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n" + gzip.compress(b"a" * 99)[:-9],
        b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\nnot gzip",
        b"HTTP/1.1 200 OK\r\n" + b"A: b\r\n" * 500,
        b":irc.test NOTICE * :hello\r\n",
        b"",
    ],
    ids=range(9),
)
def test_a_short_or_broken_answer_is_a_failure(client, answer):
    with writing(answer) as server:
        assert client.failure(server.url).reason == "transport"


def test_gzip_is_decoded_within_the_cap(client):
    with answering(gzip.compress(b"a" * 5_000_000), headers=GZIP) as server:
        assert client.get(server.url, max_bytes=5_000_000).body == b"a" * 5_000_000
        assert client.failure(server.url).reason == "too_large"
        assert client.get(server.url, max_bytes=5, truncate=True).body == b"aaaaa"
    with answering(status=304, headers=GZIP) as server:
        assert client.get(server.url).status == 304


def test_reading_stops_once_the_marks_have_come_in_order(client):
    def handle(exchange):
        exchange.wfile.write(CHUNKED)
        for piece in (b"</head> </TI", b"TLE> </he", b"ad>"):
            exchange.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
        exchange.server.closing.wait()

    with WebServer(handle) as server:
        got = client.get(server.url, stop_after=[b"</title>", b"</head>"])
    assert got.body == b"</head> </TITLE> </head>"


def test_a_body_of_an_unwanted_type_is_not_read(client):
    start = b"HTTP/1.1 200 OK\r\nContent-Type: Video/MP4; a=b\r\nContent-Length: 9999999\r\n\r\n"
    with writing(start, b"a", 1) as server:
        got = client.get(server.url, body_types=["text/html"])
    assert (got.body, got.headers["content-length"]) == (b"", "9999999")
    with answering("page", headers={"Content-Type": "Text/HTML; charset=utf-8"}) as server:
        assert client.get(server.url, body_types=["text/html"]).body == b"page"


@pytest.mark.invariant
@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_a_redirect_is_followed_without_credentials(client, status):
    headers = {"Authorization": "s", "x-api-key": "s", "Cookie": "s", "Accept": "text/xml"}
    with answering("end") as end, redirecting(f"{end.url}/\xc3\xa9", status) as start:
        got = client.get(start.url, headers=headers, redirects=1)
        assert (got.body, got.url) == (b"end", f"{end.url}/%C3%A9")
        assert client.get(start.url).status == status
        assert client.get(start.url, body=b"x", redirects=1).status == status
    (arrived,) = end.requests
    assert [name for name in headers if name in arrived.headers] == ["Accept"]


def test_a_cookie_follows_its_redirect_to_its_own_site_and_is_then_forgotten(client):
    def handle(exchange):
        if cookie := exchange.headers.get("Cookie"):
            exchange.respond(cookie)
        else:
            exchange.respond(status=302, headers={"Location": "/in", "Set-Cookie": "seen=1"})

    with WebServer(handle) as server:
        assert client.get(server.url, redirects=1).body == b"seen=1"
        assert client.get(server.url).status == 302
    with answering("end") as end:
        headers = {"Location": end.url.replace("127.0.0.1", "a.test"), "Set-Cookie": "seen=1"}
        with WebServer(lambda exchange: exchange.respond(status=302, headers=headers)) as start:
            assert client.get(start.url, redirects=1).body == b"end"
    assert "Cookie" not in end.requests[0].headers


def test_redirects_are_counted(client):
    with redirecting("../again") as server:
        assert client.failure(f"{server.url}/a/b", redirects=3).reason == "too_many_redirects"
    assert [request.path for request in server.requests] == ["/a/b", *["/again"] * 3]


@pytest.mark.parametrize(
    "url",
    [
        "file:///nothing",
        "ftp://a.test:{port}/",
        "http://:{port}/",
        "http://user:secret@a.test:{port}/",
        "http://a.test:99999/",
        "http://[a.test:{port}/",
        "http://a b.test:{port}/",
        "http://a%2e.test:{port}/",
        "http://a..test:{port}/",
        "http://a.test:{port}/" + "secret" * 2000,
    ],
    ids=range(10),
)
def test_a_bad_url_is_refused_directly_and_by_redirect(client, url):
    with answering() as end, redirecting(url.format(port=end.port)) as start:
        for place in (url.format(port=end.port), start.url):
            error = client.failure(place, redirects=1)
            assert (error.reason, "secret" in str(error)) == ("bad_url", False)
    assert not end.requests


def test_a_key_with_a_line_break_is_neither_sent_nor_repeated(client):
    with answering() as server:
        error = client.failure(server.url, headers={"x-api-key": "secret\n"})
    assert (error.reason, "secret" in str(error), server.requests) == ("bad_header", False, [])


def test_no_proxy_is_used(client, monkeypatch):
    with answering("direct") as server, answering("proxy") as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        assert client.get(server.url).body == b"direct"


@pytest.mark.invariant
def test_tls_is_verified(client, certificates):
    trusted = {"ca_file": str(certificates.ca)}
    with WebServer(lambda exchange: exchange.respond("safe"), certificates) as server:
        assert client.failure(server.url).reason == "tls"
        assert "mismatch" in str(client.failure(f"https://other.test:{server.port}", **trusted))
        assert client.failure(server.url, ca_file=f"{certificates.ca}.gone").reason == "tls"
        assert not server.requests
        assert client.get(f"https://localhost:{server.port}", **trusted).body == b"safe"


def test_a_silent_tls_handshake_meets_the_deadline(client, certificates):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"https://127.0.0.1:{listener.getsockname()[1]}"
        assert client.failure(url, seconds=0.3, ca_file=str(certificates.ca)).reason == "timeout"


def test_the_next_address_is_tried_after_a_refusal(client):
    with answering("ok") as server, socket.socket() as deaf:
        deaf.bind(("127.0.0.2", server.port))
        client.addresses = ["127.0.0.2", "127.0.0.1"]
        assert client.get(f"http://a.test:{server.port}").body == b"ok"
        for client.addresses in (["127.0.0.2"], []):
            assert client.failure(f"http://a.test:{server.port}").reason == "transport"


@pytest.mark.invariant
@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "innocent.test"])
def test_a_users_url_does_not_reach_this_machine(client, host):
    with answering("inside") as server:
        url, name = f"http://{host}:{server.port}/", f"{host}:{server.port}"
        for allowed in ([], [f"{host}:1"], [f"other.test:{server.port}"]):
            error = client.failure(url, public_only=True, allow_hosts=allowed)
            assert error.reason == "private_address"
        assert not server.requests
        assert client.get(url.upper(), public_only=True, allow_hosts=[name]).body == b"inside"


def test_the_real_resolver_is_checked_too(client):
    client.http = HttpClient(client.reactor)
    with answering() as server:
        assert client.failure(server.url, public_only=True).reason == "private_address"
    assert not server.requests


@pytest.mark.invariant
@pytest.mark.parametrize("host", ["127.0.0.1", "innocent.test"])
def test_every_redirect_is_checked(client, host):
    with (
        answering() as inside,
        redirecting(f"http://{host}:{inside.port}/") as second,
        redirecting(second.url) as first,
    ):
        allowed = [f"127.0.0.1:{server.port}" for server in (first, second)]
        error = client.failure(first.url, public_only=True, allow_hosts=allowed, redirects=5)
    assert (error.reason, len(second.requests), inside.requests) == ("private_address", 1, [])


@pytest.mark.invariant
def test_the_address_checked_is_the_one_used_and_all_must_pass(client, monkeypatch):
    monkeypatch.setattr(http_exchange, "is_public", lambda address: address == "127.0.0.1")
    with answering("ok") as server:
        url = f"http://a.test:{server.port}/"
        assert client.get(url, public_only=True).body == b"ok"
        assert client.looked_up == ["a.test"]
        client.addresses = ["127.0.0.1", "::ffff:127.0.0.1"]
        assert client.failure(url, public_only=True).reason == "private_address"
        client.addresses = ["127.0.0.1"]
        monkeypatch.setattr(http_exchange, "is_web_port", lambda port: port != server.port)
        assert client.failure(url, public_only=True).reason == "bad_url"
    assert len(server.requests) == 1


def test_which_addresses_and_ports_are_public():
    public = "1.2.3.4 2a00::1 ::ffff:1.2.3.4 64:ff9b::102:304 2002:102:304::1"
    private = (
        "0.0.0.0 10.0.0.1 100.64.0.1 127.9.9.9 169.254.0.1 172.16.0.1 192.0.0.200 192.168.0.1 "
        "198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:10.0.0.1 "
        "64:ff9b::a00:1 64:ff9b:1::1 2001::1 2002:a00:1::1 fc00::1 fe80::1%lo fec0::1 ff0e::1"
    )
    assert list(filter(is_public, f"{private} {public}".split())) == public.split()
    ports = [0, 22, 25, 80, 443, 6667, 6697, 7000, 8080, 8443]
    assert list(filter(is_web_port, ports)) == [80, 443, 8080, 8443]
