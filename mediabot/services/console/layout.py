"""The list of pages, and the frame around each. The console runs no JavaScript."""

import logging
import re
from collections.abc import Collection, Mapping, Sequence

from mediabot.core.accounts.rights import MASTER
from mediabot.core.feature import Feature
from mediabot.i18n import Text
from mediabot.services.console.html import Element, Node, tag
from mediabot.services.console.pages import account, audit_trail, channels, home, reference
from mediabot.services.console.view import Page, View

log = logging.getLogger("mediabot.console")

NOT_SHOWN = Text("Not shown")


def all_pages(features: Sequence[Feature]) -> dict[str, Page]:
    """Return the console's own pages and the features', by address, in the order of the menus."""
    pages = [*home.PAGES, *channels.PAGES, *reference.PAGES, *account.PAGES, *audit_trail.PAGES]
    for feature in features:
        try:
            pages += pages_of(feature, [page.address for page in pages])
        except Exception:
            log.exception("the console leaves out the pages of %s", feature.name)
    return {page.address: page for page in sorted(pages, key=lambda page: page.needs is MASTER)}


class PageError(Exception):
    """A page that is wrongly declared."""


def pages_of(feature: Feature, addresses_in_use: Collection[str]) -> list[Page]:
    pages = list(feature.pages()) if feature.pages else []
    taken = {*addresses_in_use, "login", "logout"}
    for page in pages:
        if not isinstance(page, Page) or not re.fullmatch(r"[a-z0-9_-]+", page.address):
            raise PageError('each page must be a Page, with an address such as "tea"')
        if page.address in taken or page.address.partition("-")[0] == "public":
            raise PageError(f"the console already has a page at {page.address}")
        taken.add(page.address)
    return pages


def frame(title: Node, content: Node, menu: Node = None) -> Node:
    return [
        tag("header", tag("a", "Mediabot", href="./", class_="brand"), menu),
        tag("main", tag("h1", title), content),
    ]


def menu(
    pages: Mapping[str, Page],
    view: View,
    current: Page | None,
    logout_token: str,
    has_dashboard: bool,
) -> Node:
    section = current.address if current and not current.of_channel else current and ""
    links = [
        tag("a", page.title, href=address or "./", aria_current=address == section and "page")
        for address, page in pages.items()
        if not page.of_channel and view.has(page.needs) and address != "account"
    ]
    if has_dashboard:
        links.append(tag("a", Text("Statistics"), href="../"))
    name = f"{view.account.name} · {view.account.level.label}"
    who = tag("a", name, href="account", title=pages["account"].title, class_="who")
    token = tag("input", type="hidden", name="token", value=logout_token)
    leave = tag("button", Text("Log out"))
    return [
        tag("nav", links, class_="tabs", aria_label="Console"),
        tag("form", token, who, leave, method="post", action="logout", id="logout"),
    ]


def channel_title(view: View) -> str:
    channel = view.channel
    elsewhere = any(other.network != channel.network for other in view.channels)
    return f"{channel.name} ({channel.network})" if elsewhere else channel.name


def channel_tabs(pages: Mapping[str, Page], view: View, current: Page) -> Element:
    channel = view.channel
    links = [
        tag(
            "a",
            page.title,
            href=f"{address}?channel={channel.id}",
            aria_current=address == current.address and "page",
        )
        for address, page in pages.items()
        if page.of_channel and view.has(page.needs, channel)
    ]
    return tag("nav", links, class_="tabs", aria_label=channel.name)


def published_note(page: Page, view: View) -> Node:
    """Whoever edits a page must know when strangers can read it."""
    if not (page.of_channel and page.public and page.public.is_on(view.channel)):
        return None
    address = f"public-{page.address}?channel={view.channel.id}"
    return tag("p", tag("a", Text("Anybody can read this, without a login."), href=address))


def alert(text: Text | str) -> Element:
    return tag("p", text, role="alert", class_="bad")
