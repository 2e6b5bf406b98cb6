"""The list of pages, and the frame around each. The console runs no JavaScript."""

from collections.abc import Mapping, Sequence

from mediabot.core.accounts.rights import MASTER
from mediabot.core.feature import Feature
from mediabot.i18n import Language, Text
from mediabot.services.console.html import Element, Node, tag
from mediabot.services.console.view import Page, View
from mediabot.services.console.widgets import ACCOUNT, panel
from mediabot.web.console import audit_trail, channels, reference
from mediabot.web.document import ASSETS, document
from mediabot.web.messages import Response

_POLICY = "form-action 'self'; frame-ancestors 'none'"


def all_pages(features: Sequence[Feature]) -> dict[str, Page]:
    """Return the console's own pages and the features', by address, in the order of the menus."""
    declared = [page for feature in features if feature.pages for page in feature.pages()]
    pages: list[Page] = [*channels.PAGES, *reference.PAGES, *declared, *audit_trail.PAGES]
    return {page.address: page for page in sorted(pages, key=lambda page: page.needs is MASTER)}


def framed(title: Node, content: Node, language: Language, menu: Node = None) -> Response:
    head = tag("link", rel="stylesheet", href=f"../{ASSETS}/console.css")
    body = [
        tag("header", tag("a", "Mediabot", href="./", class_="brand"), menu),
        tag("main", tag("h1", title), content),
    ]
    return document(
        [title, " · Mediabot"], head, body, language, assets=f"../{ASSETS}", policy=_POLICY
    )


def menu(
    pages: Mapping[str, Page],
    view: View,
    current: Page | None,
    form_token: str,
    has_dashboard: bool,
) -> Node:
    section = pages[""] if current and current.of_channel else current
    links = [
        tag("a", page.title, href=page.address or "./", aria_current=page is section and "page")
        for page in pages.values()
        if not page.of_channel and view.has(page.needs)
    ]
    if has_dashboard:
        links.append(tag("a", Text("Statistics"), href="../"))
    who = tag("span", f"{view.account.name} · {view.account.level.label}", class_="note")
    leave = tag("button", Text("Log out"))
    return [
        tag("nav", links, class_="tabs", aria_label="Console"),
        _form("logout", form_token, who, leave),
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
            aria_current=page is current and "page",
        )
        for address, page in pages.items()
        if page.of_channel and view.has(page.needs, channel)
    ]
    return tag("nav", links, class_="tabs", aria_label=channel.name)


def login_form(form_token: str, name: str, fault: Text | None) -> Element:
    account = tag(
        "input",
        name="name",
        value=name,
        autocomplete="username",
        autocapitalize="none",
        required=True,
        autofocus=True,
    )
    password = tag(
        "input", type="password", name="password", autocomplete="current-password", required=True
    )
    form = _form(
        "login",
        form_token,
        alert(fault) if fault else None,
        tag("label", ACCOUNT, account),
        tag("label", Text("Password"), password),
        tag("button", Text("Log in")),
    )
    return panel(None, form)


def alert(text: Text) -> Element:
    return tag("p", text, role="alert", class_="bad")


def _form(action: str, form_token: str, *fields: Node) -> Element:
    token = tag("input", type="hidden", name="token", value=form_token)
    return tag("form", token, fields, method="post", action=action, id=action)
