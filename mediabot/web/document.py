"""The frame and the security policy that every page has."""

from mediabot.i18n import Language
from mediabot.services.console.html import Node, tag, to_html
from mediabot.web.messages import HTML, Response

ASSETS = "network-stats-assets"
POLICY = "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'"


def document(
    title: Node, head: Node, body: Node, language: Language, *, assets: str, policy: str
) -> Response:
    """Return a whole page. `assets` leads to the static files, and `policy` adds to `POLICY`."""
    common = [
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", title),
        tag("link", rel="icon", href=f"{assets}/icon.svg"),
        tag("link", rel="stylesheet", href=f"{assets}/base.css"),
    ]
    page = tag("html", tag("head", common, head), tag("body", body), lang=language)
    text = f"<!DOCTYPE html>\n{to_html(page, language)}\n"
    return Response(text.encode(), HTML, headers={"Content-Security-Policy": f"{POLICY}; {policy}"})
