"""The pages that a channel's owner has published. They need no login, and they only read.

`public` lists them, and `public-ADDRESS` is the published form of a console page. One that is
not published looks like one that does not exist.
"""

from collections.abc import Mapping
from sqlite3 import Connection

from mediabot.config.sections.main import LANG
from mediabot.core.bot import Bot
from mediabot.i18n import Text
from mediabot.services.console import layout, widgets
from mediabot.services.console.html import Node, tag, to_html
from mediabot.services.console.reply import Reply
from mediabot.services.console.requests import READ_SECONDS
from mediabot.services.console.view import Denial, Page, View
from mediabot.store import snapshot
from mediabot.store.accounts import Account, Level
from mediabot.store.channels import Registration
from mediabot.store.schema import time_limit

# Each is (pages, seconds). More are refused, so that visitors cannot crowd out logged-in users.
PAGES_PER_CLIENT = (60, 30)
PAGES_IN_ALL = (200, 10)

_TITLE = Text("Public pages")
_BUSY = Text("Too many pages were asked for. Try again in a moment.")
_NOBODY = Account(0, "", Level.USER, 0, "", "", "", 0)


async def show(bot: Bot, address: str, query: Mapping[str, str], client: str) -> Reply:
    take = bot.limits.take
    if not (take(("public", client), *PAGES_PER_CLIENT) and take("public", *PAGES_IN_ALL)):
        return Reply(429, _BUSY.translate(bot.config[LANG]))
    known, config, now = bot.directory.snapshot, bot.config, bot.now()
    features = list(bot.features.values())

    def read(db: Connection) -> Reply:
        state = snapshot.take_if_changed(db, known.revision) or known
        view, status = View(db, state, _NOBODY, query, config, features, now), 200
        try:
            with time_limit(db, bot.loop.clock.monotonic, READ_SECONDS):
                title, content = _page(view, layout.all_pages(features), address)
        except Denial as denial:
            status, title, content = denial.status, layout.NOT_SHOWN, layout.alert(denial.text)
        menu = tag("nav", tag("a", _TITLE, href="public"), class_="tabs")
        body, language = layout.frame(title, content, menu), config[LANG]
        return Reply(status, "", to_html(title, language), to_html(body, language), language)

    return await bot.db.browse(read)


def _page(view: View, pages: Mapping[str, Page], address: str) -> tuple[Node, Node]:
    if address == "public":
        return _TITLE, _listing(view, pages)
    page, wanted = pages.get(address.removeprefix("public-")), view.number("channel")
    for channel in view.snapshot.channels:
        if channel.id == wanted and page and page.public and page.public.is_on(channel):
            tabs = tag("nav", _links(pages, channel, page), class_="tabs")
            return channel.name, [tabs, page.public.content(view, channel.id)]
    raise Denial(404, Text("There is no such page."))


def _listing(view: View, pages: Mapping[str, Page]) -> Node:
    rows: list[list[Node]] = [
        [channel.name, channel.network, tag("span", links, class_="list")]
        for channel in sorted(view.snapshot.channels, key=lambda each: each.name.lower())
        if (links := _links(pages, channel))
    ]
    return widgets.panel(None, widgets.table([widgets.CHANNEL, Text("Network"), _TITLE], rows))


def _links(
    pages: Mapping[str, Page], channel: Registration, current: Page | None = None
) -> list[Node]:
    return [
        tag(
            "a",
            page.title,
            href=f"public-{address}?channel={channel.id}",
            aria_current=page is current and "page",
        )
        for address, page in pages.items()
        if page.public and page.public.is_on(channel)
    ]
