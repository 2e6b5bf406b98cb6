"""200 feeds and pasted links, against the bot as a process: `python -m tests.bench.feeds`.

This program is the IRC server and the web site. A stall is the time that a PING waits.
"""

import contextlib
import socket
import sqlite3
import tempfile
import time
from pathlib import Path

from mediabot.store.files import DATABASE_NAME
from mediabot.testing.harness import PASSWORD
from tests.bench.timing import report
from tests.support import youtube
from tests.support.feeds import item, rss
from tests.support.live import BotProcess
from tests.support.web_server import WebServer

FEEDS = 200
BODY = "<pubDate>Fri, 01 Jan 2027 10:00:00 GMT</pubDate><description>{}</description>"


def feed_of(items, body_bytes, prefix="old"):
    extra = BODY.format("&lt;p&gt;Some text.&lt;/p&gt; " * (body_bytes // 30))
    return rss(*(item(f"{prefix}{number}", extra) for number in range(items))).encode()


class Irc:
    def __init__(self, listener):
        self.socket = listener.accept()[0]
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket.settimeout(30)
        self._lines = self.socket.makefile(encoding="utf-8")
        self.until("", "USER")
        self.until("001 mediabot :Hi\r\n376 mediabot :End", "JOIN")
        self.ask(f"login ann {PASSWORD}", "logged in", "mediabot")

    def until(self, line, wanted):
        """Send a line, and return the milliseconds until one that holds `wanted` comes."""
        start = time.perf_counter()
        self.socket.sendall(f"{line}\r\n".encode())
        next(each for each in self._lines if wanted in each)
        return (time.perf_counter() - start) * 1000

    def join(self):
        self.until(":mediabot!b@h JOIN #lab\r\n:ann!a@h JOIN #lab\r\nPING joined", "joined")

    def ask(self, text, wanted, to="#lab"):
        return self.until(f":ann!a@h PRIVMSG {to} :{text}", wanted)

    def ping_while(self, busy):
        waits = []
        while busy():
            waits.append(self.until("PING probe", "probe"))
            time.sleep(0.002)
        return waits


def commands(irc, url):
    irc.join()
    added = [irc.ask(f"!rss add Feed {n} {url}/feed?{n}", "Added") for n in range(FEEDS)]
    report("rss add, the first (loads HTTP)", added[:1])
    report("rss add (fetch, parse 50 KB, commit)", added[1:])
    for text, wanted in {
        "rss list": "more",
        "rss info Feed 150": "last poll",
        "rss set Feed 150 max 3": "max 3",
        "rss limit": "no limit",
    }.items():
        report(text, [irc.ask(f"!{text}", wanted) for _ in range(30)])
    report("rss show", [irc.ask("!rss show Feed 1", "old0")])
    report("rss latest", [irc.ask("!rss latest Feed 1", "PRIVMSG #lab :\x0313[Feed 1]\x036 old0")])
    report("rss probe, 2 MB", [irc.ask(f"!rss probe {url}/large", "large0")])
    irc.ask("!chanset +UrlTitle +Youtube", "+Youtube")
    report("link title, 500 KB in", [irc.ask(f"{url}/late?{n}", "Late") for n in range(4)])
    report("link title", [irc.ask(f"{url}/page?{n}", "Early") for n in range(5)])
    report("video link", [irc.ask(f"https://youtu.be/{youtube.OWL}", "views")])
    report("yt search", [irc.ask("!yt search bird", "Nest")])


def polls(irc, bot):
    with contextlib.closing(sqlite3.connect(bot.data / DATABASE_NAME)) as db:
        with db:
            db.execute("UPDATE feed SET due_at = 0")
        start = time.perf_counter()
        irc.join()
        waits = irc.ping_while(lambda: db.execute("SELECT 1 FROM feed WHERE due_at = 0").fetchall())
    report(f"PING during {FEEDS} polls ({time.perf_counter() - start:.1f} s)", waits)
    end = time.perf_counter() + 3
    report("PING at rest", irc.ping_while(lambda: time.perf_counter() < end))
    report("rss del", [irc.ask(f"!rss del Feed {n}", "Removed") for n in range(30)])


def main():
    pages = {
        "/feed": feed_of(50, 900),
        "/large": feed_of(1000, 1800, "large"),
        "/page": b"<title>Early</title></head>" + b"<p>Text" * 20_000,
        "/late": b"<script>" + b"a<b;" * 125_000 + b"</script><title>Late</title>",
    }

    def handle(exchange):
        if page := pages.get(exchange.path.partition("?")[0]):
            exchange.respond(page, headers={"Content-Type": "text/html"})
        else:
            exchange.respond(*youtube.answer(exchange.path, exchange.headers))

    with (
        tempfile.TemporaryDirectory() as folder,
        WebServer(handle) as web,
        socket.create_server(("127.0.0.1", 0)) as listener,
    ):
        settings = (
            f"[fetch]\nALLOW_HOSTS=127.0.0.1:{web.port}\n[main]\nLOG_LEVEL=warning\n"
            f"YOUTUBE_APIKEY={youtube.KEY}\nYOUTUBE_API_URL={web.url}\n"
            f"YOUTUBE_OEMBED_URL={web.url}/oembed"
        )
        with BotProcess(Path(folder), listener.getsockname()[1], settings) as bot:
            bot.add_user("ann")
            bot.start()
            commands(Irc(listener), web.url)
            bot.stop()
            pages["/feed"] = feed_of(100, 900, "new")
            bot.start()
            polls(Irc(listener), bot)


if __name__ == "__main__":
    main()
