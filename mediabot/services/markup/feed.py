"""Reads RSS 0.9 to 2.0, RDF, Atom 0.3 and 1.0, and JSON Feed. Child only.

Titles come out as plain text on one line, and links as they can be clicked.
"""

import binascii
import contextlib
import re

from mediabot.services.markup import document
from mediabot.services.markup.document import Element, Unreadable, tidy
from mediabot.services.timestamps import timestamp

ITEMS_MAX = 1000  # If all items have a date, the newest are kept; otherwise half from each end.
TITLE_MAX_CHARS = 400
LINK_MAX_CHARS = 2000  # A longer link is left out; a longer id is cut.
EXCERPT_MAX_CHARS = 4000  # Of a description that stands in for a title.

Row = tuple[str, str, str, float | None, bool]  # As in `runner.Item`.

_ROOTS = frozenset({"rss", "rdf", "feed", "channel"})
_CORE_NAMESPACES = (
    "w3.org/2005/atom",
    "purl.org/atom/ns",
    "purl.org/rss/1.0",
    "netscape.com/rdf",
    "userland.com/rss",
)
_TITLES = ("title", "dc:title", "media:title", "itunes:title", "description", "summary", "content")
_DATES = ("published", "pubdate", "issued", "dc:date", "updated", "modified")
_UNSAFE_LINKS = ("javascript:", "vbscript:", "data:", "file:")


class _Node:
    """An element, with the namespaces and the base URL that are in force for it."""

    def __init__(self, element: Element, prefixes: dict[str, str], base: str) -> None:
        self.element = element
        own = [pair for pair in element.attributes.items() if pair[0].startswith("xmlns")]
        if own:
            prefixes = prefixes | {name[6:]: _usual_prefix(uri.lower()) for name, uri in own}
        self.prefixes = prefixes
        self.base = (element.attributes and _join(base, self["xml:base"])) or base
        prefix, _, local = element.name.rpartition(":")
        self.name = prefixes.get(prefix, f"{prefix}:") + local

    def __getitem__(self, attribute: str) -> str:
        return self.element.attributes.get(attribute, "").strip()

    def children(self) -> list["_Node"]:
        return [_Node(child, self.prefixes, self.base) for child in self.element.children()]

    def text(self) -> str:
        return self.element.text().strip()


def _usual_prefix(namespace: str) -> str:
    if "/modules/" not in namespace and any(each in namespace for each in _CORE_NAMESPACES):
        return ""
    if "search.yahoo.com/mrss" in namespace:
        return "media:"
    if "itunes.com/dtds" in namespace:
        return "itunes:"
    return "dc:" if "purl.org/dc/" in namespace else "other:" if namespace else ""


def _join(base: str, reference: str) -> str:
    if not reference or _is_web(reference):
        return reference
    from urllib.parse import urljoin  # Few feeds need it, and each poll pays for its imports.

    try:
        return urljoin(base, reference)
    except ValueError:
        return ""


def _is_web(link: str) -> bool:
    return link[:8].lower().startswith(("http://", "https://"))


def read(body: bytes, url: str, content_type: str, encoding: str = "") -> tuple[str, list[Row]]:
    """Return the title, and the items in the feed's order. `encoding` overrides the feed's own."""
    declared = re.match(rb"""\s*<\?xml[^>]*?encoding\s*=\s*["'](?!utf-16)([\w.:-]+)""", body, re.I)
    own = declared[1][:40].decode() if declared else document.charset(content_type)
    text = document.decode(body, encoding or own)
    base = url.partition("?")[0]  # The query may hold a token, which no link may inherit.
    title, rows = _read_json(text, base) if re.match(r"\s*\{", text) else _read_xml(text, base)
    rows = [row for row in rows if row[0]]
    # The encoding is wrong only if no non-ASCII character decodes. One bad character among good
    # ones is the site's mistake.
    is_garbled = any(document.GARBLED in each for each in (title, *(row[1] for row in rows)))
    if is_garbled and document.GARBLED in text and text.replace(document.GARBLED, "").isascii():
        raise Unreadable(
            "wrong_encoding", "its text is not in the encoding that it declares, or UTF-8"
        )
    if len(rows) > ITEMS_MAX and all(row[3] is not None for row in rows):
        newest = sorted(range(len(rows)), key=lambda place: -(rows[place][3] or 0))[:ITEMS_MAX]
        rows = [rows[place] for place in sorted(newest)]
    elif len(rows) > ITEMS_MAX:
        rows = rows[: ITEMS_MAX // 2] + rows[-ITEMS_MAX // 2 :]
    return title, rows


def _read_json(text: str, base: str) -> tuple[str, list[Row]]:
    from mediabot.services.markup import json_feed

    title, entries = json_feed.read(text)
    rows = [
        _row(
            each.id,
            tidy(each.title[:EXCERPT_MAX_CHARS], TITLE_MAX_CHARS),
            _first_usable([_join(base, each.link), *filter(_is_web, [each.id])]),
            timestamp(each.date),
        )
        for each in entries
    ]
    return tidy(title, TITLE_MAX_CHARS), rows


def _read_xml(text: str, base: str) -> tuple[str, list[Row]]:
    nodes = _root(text, base).children()
    for holder in ("channel", "items"):
        nodes += [child for node in nodes if node.name == holder for child in node.children()]
    rows = [_item(node.children(), node) for node in nodes if node.name in {"item", "entry"}]
    return _words(nodes, "title", "dc:title"), rows


def _root(text: str, base: str) -> _Node:
    for element in document.parse(text).children():
        prefix, _, name = element.name.rpartition(":")
        if name in _ROOTS:
            # A cut feed is refused, or its missing items would look new at the next poll.
            if not element.closed:
                raise Unreadable("malformed", "the feed is cut short or malformed")
            # Old versions of RSS have many namespaces, so treat the root's prefix and the default
            # namespace as RSS itself.
            element.attributes.pop("xmlns", "")
            root = _Node(element, {"": ""}, base)
            root.prefixes = root.prefixes | ({} if name == "rdf" else {prefix: ""})
            return root
    raise Unreadable("not_a_feed", "it is not an RSS, RDF, Atom or JSON feed")


def _named(nodes: list[_Node], *names: str) -> list[_Node]:
    return [node for name in names for node in nodes if node.name == name]


def _item(fields: list[_Node], item: _Node) -> Row:
    fields += [child for group in _named(fields, "media:group") for child in group.children()]
    media = [child for node in _named(fields, "media:content") for child in node.children()]
    ids = (_id(node) for node in _named(fields, "id", "guid"))
    dates = (timestamp(node.text()) for node in _named(fields, *_DATES))
    return _row(
        next(filter(None, ids), "") or item["rdf:about"],
        _words(fields + media, *_TITLES),
        _link(fields),
        next(filter(None, dates), None),
    )


def _row(own_id: str, title: str, link: str, date: float | None) -> Row:
    return tidy(own_id or link or title, LINK_MAX_CHARS), title, link, date, bool(own_id)


def _id(node: _Node) -> str:
    text = node.text()
    is_path = "/" in text and ":" not in text and node["ispermalink"].lower() != "false"
    return _join(node.base, text) if is_path else text


def _words(nodes: list[_Node], *names: str) -> str:
    texts = (tidy(_without_markup(node), TITLE_MAX_CHARS) for node in _named(nodes, *names))
    return next(filter(None, texts), "")


def _without_markup(node: _Node) -> str:
    text, kind = node.text()[:EXCERPT_MAX_CHARS], node["type"].lower()
    if node["mode"] == "base64":
        with contextlib.suppress(ValueError):
            text = binascii.a2b_base64(text).decode(errors="replace")
    if kind.startswith(("text/plain", "xhtml")) or kind == "text":
        return text
    if "xhtml" in kind and node["mode"] not in {"escaped", "base64"}:
        return text
    # RSS does not say whether a title is HTML, and `vector<int>` must survive.
    if re.search(r"</\w+>|<(?:br|p|img)\b[^<>]*>", text, re.I):
        return document.parse(text).text()
    return document.unescape(text)


def _link(fields: list[_Node]) -> str:
    links = [node for node in _named(fields, "link") if node["rel"].lower() in {"", "alternate"}]
    links.sort(key=lambda node: bool(node["type"]) and "html" not in node["type"])
    candidates = [_join(node.base, node["href"] or node.text()) for node in links]
    permanent = (n for n in _named(fields, "guid", "id") if n["ispermalink"].lower() != "false")
    candidates += filter(_is_web, map(_id, permanent))
    candidates += (_join(node.base, node["url"]) for node in _named(fields, "enclosure"))
    return _first_usable(candidates)


def _first_usable(candidates: list[str]) -> str:
    for candidate in candidates:
        link = re.sub(r"[\t\r\n]", "", candidate)
        if 0 < len(link) <= LINK_MAX_CHARS and not link.lower().startswith(_UNSAFE_LINKS):
            return link if link.isprintable() and " " not in link else _escaped(link)
    return ""


def _escaped(link: str) -> str:
    from urllib.parse import quote

    return quote(link, "%/:=&?#~+!$,;'@()*[]", errors="replace")
