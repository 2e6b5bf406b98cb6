"""What the examples of these commands need before they can run."""

from tests.support.examples import given
from tests.support.feeds import FakeWeb, item, rss

URL = "https://example.org/news.xml"


def the_feed_exists(bot):
    FakeWeb(bot)[URL] = rss(item("first", "<pubDate>Thu, 31 Dec 2026 09:00:00 GMT</pubDate>"))


FOLLOWED = given(the_feed_exists, f"!rss add Debian News {URL}")

SET_UP = {
    **dict.fromkeys(["rss add", "rss probe"], given(the_feed_exists)),
    **dict.fromkeys(["rss", "rss list", "rss info", "rss del", "rss set"], FOLLOWED),
    **dict.fromkeys(["rss show", "rss latest"], FOLLOWED),
}
