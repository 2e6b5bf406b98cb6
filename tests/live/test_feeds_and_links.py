"""Feeds and links through a real IRC server, real HTTPS and the real parser process."""

import contextlib
import signal
import sqlite3

import pytest

from mediabot.store.files import DATABASE_NAME
from tests.support import live, youtube
from tests.support.feeds import rss
from tests.support.ircd import Ircd
from tests.support.live import BotProcess, Client
from tests.support.web_server import WebServer

HTML = {"Content-Type": "text/html"}


@pytest.fixture
def site(certificates, monkeypatch):
    def handle(exchange):
        if exchange.path.startswith("/youtube"):
            exchange.respond(*youtube.answer(exchange.path, exchange.headers))
        else:
            page = server.pages[exchange.path]
            page(exchange) if callable(page) else exchange.respond(*page)

    monkeypatch.setitem(live.ENVIRONMENT, "SSL_CERT_FILE", str(certificates.ca))
    with WebServer(handle, certificates) as server:
        server.pages = {}
        yield server


@pytest.fixture
def running(site, tmp_path):
    settings = (
        f"[fetch]\nALLOW_HOSTS=127.0.0.1:{site.port}\n[main]\nYOUTUBE_APIKEY={youtube.KEY}\n"
        f"YOUTUBE_API_URL={site.url}/youtube/v3\nYOUTUBE_OEMBED_URL={site.url}/youtube/oembed"
    )
    with (
        Ircd("ngircd") as ircd,
        Client(ircd.port, "ann") as ann,
        BotProcess(tmp_path, ircd.port, settings) as bot,
    ):
        bot.add_user("ann")
        bot.start()
        ann.expect(":mediabot.* JOIN")
        ann.login()
        yield bot, ann


def test_a_feed_is_followed_across_a_kill(site, running):
    bot, ann = running
    declaration = '<?xml version="1.0" encoding="ISO-8859-1"?>'
    site.pages["/feed"] = (rss("B", "A"), 200, {"ETag": '"1"'})
    assert ann.ask(f"!rss add My News {site.url}/feed").startswith("Added My News. 2 old items")
    bot.stop(signal.SIGKILL)
    site.pages["/feed"] = ((declaration + rss("Fête", "B", "A")).encode("latin-1"),)
    with contextlib.closing(sqlite3.connect(bot.data / DATABASE_NAME)) as db, db:
        db.execute("UPDATE feed SET due_at = 0")
    bot.start()
    assert "Fête" in ann.expect("ACTION - news .*")[0]
    assert site.requests[-1].headers["If-None-Match"] == '"1"'
    assert bot.stop() == 0


def test_links_good_and_hostile(site, running):
    def endless(exchange):
        exchange.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n")
        exchange.wfile.write(b"Transfer-Encoding: chunked\r\n\r\n")
        with contextlib.suppress(OSError):
            while True:
                exchange.wfile.write(b"fff\r\n" + b"<a " * 1365 + b"\r\n")

    bot, ann = running
    ann.ask("!chanset +UrlTitle +Youtube")
    with WebServer(lambda exchange: exchange.respond("<title>In</title>", 200, HTML)) as inside:
        late = b"<meta charset=windows-1252><script>" + b"a" * 100_000 + b"</script>"
        site.pages |= {
            "/late": (late + b"<title>Cr\xe8me</title>", 200, HTML),
            "/endless": endless,
            "/inward": ("", 302, {"Location": inside.url}),
            "/silent": lambda _: site.closing.wait(),
            "/picture": (b"a" * 2048, 200, {"Content-Type": "image/png"}),
        }
        ann.send(f"PRIVMSG #lab :{site.url}/silent")
        assert ann.ask(f"{inside.url} {site.url}/endless {site.url}/late") == "[127.0.0.1] Crème"
        text = f"http://localhost:{inside.port}/ {site.url}/inward {site.url}/picture"
        assert ann.ask(text) == "[127.0.0.1] image/png, 2 KiB"
        assert "not public" in ann.ask(f"!rss probe {inside.url}")
        assert not inside.requests
    assert ann.ask(f"https://youtu.be/{youtube.OWL}").endswith("1:02:03 | 1,234,567 views")
    assert ann.ask("!yt nest").endswith(f"https://youtu.be/{youtube.STREAM}")
    assert bot.stop() == 0
