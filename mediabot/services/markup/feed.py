"""Reads RSS 0.9 to 2.0, RDF, and Atom 0.3 and 1.0. Child only.

Titles come out as plain text on one line, and links as they can be clicked.
"""

import binascii
import contextlib
import re

from mediabot.services.markup import document
from mediabot.services.markup.document import Element, Unreadable, tidy
from mediabot.services.timestamps import timestamp

ITEMS_MAX = 100  # The newest ones, where all have a date; else the first ones.
OLDER_MAX = 100  # The next ones are only identified, in case a deletion brings them back up.
TITLE_MAX_CHARS = 400
LINK_MAX_CHARS = 2000  # A longer link is left out; a longer id is cut.
EXCERPT_MAX_CHARS = 4000  # Of a description that stands in for a title.

Row = tuple[str, str, str, float | None]  # Id, title, link and date.

_ROOTS = frozenset({"rss", "rdf", "feed", "channel"})
_CORE_NAMESPACES = ("w3.org/2005/atom", "purl.org/atom/ns", "purl.org/rss/1.0", "netscape.com/rdf")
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


def read(body: bytes, url: str, content_type: str) -> tuple[str, list[Row], list[str]]:
    """Return the title, the items in the feed's order, and the ids of some older ones."""
    root = _root(body, url, content_type)
    nodes = root.children()
    for holder in ("channel", "items"):
        nodes += [child for node in nodes if node.name == holder for child in node.children()]
    found = (_item(node.children(), node) for node in nodes if node.name in {"item", "entry"})
    rows = [row for row in found if row[0]]
    places = list(range(len(rows)))
    if all(row[3] is not None for row in rows):
        places.sort(key=lambda place: -(rows[place][3] or 0))
    older = [rows[place][0] for place in places[ITEMS_MAX : ITEMS_MAX + OLDER_MAX]]
    items = [rows[place] for place in sorted(places[:ITEMS_MAX])]
    return _words(nodes, "title", "dc:title"), items, older


def _root(body: bytes, url: str, content_type: str) -> _Node:
    declared = re.match(rb"""\s*<\?xml[^>]*?encoding\s*=\s*["'](?!utf-16)([\w.:-]+)""", body, re.I)
    text = document.decode(
        body, declared[1][:40].decode() if declared else document.charset(content_type)
    )
    for element in document.parse(text).children():
        if element.name.rpartition(":")[2] in _ROOTS:
            if not element.closed:  # Its missing items would look new at the next poll.
                raise Unreadable("malformed", "the feed is cut short or malformed")
            # Old versions have many namespaces: whichever the root calls its default is RSS's.
            element.attributes.pop("xmlns", "")
            return _Node(element, {"": ""}, url.partition("?")[0])  # No link may get its token.
    raise Unreadable("not_a_feed", "it is not an RSS, RDF or Atom feed")


def _named(nodes: list[_Node], *names: str) -> list[_Node]:
    return [node for name in names for node in nodes if node.name == name]


def _item(fields: list[_Node], item: _Node) -> Row:
    title = _words(fields, "title", "dc:title", "description", "summary", "content")
    link = _link(fields)
    ids = (_id(node) for node in _named(fields, "id", "guid"))
    identity = next(filter(None, ids), "") or item["rdf:about"] or link or title
    dates = (timestamp(node.text()) for node in _named(fields, *_DATES))
    return tidy(identity, LINK_MAX_CHARS), title, link, next(filter(None, dates), None)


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
    for candidate in candidates:
        link = re.sub(r"[\t\r\n]", "", candidate)
        if 0 < len(link) <= LINK_MAX_CHARS and not link.lower().startswith(_UNSAFE_LINKS):
            return link if link.isprintable() and " " not in link else _escaped(link)
    return ""


def _escaped(link: str) -> str:
    from urllib.parse import quote

    return quote(link, "%/:=&?#~+!$,;'@()*[]", errors="replace")
