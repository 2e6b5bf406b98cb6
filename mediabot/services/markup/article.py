"""Reads what a web page says, without its navigation. Child only."""

import re
from collections.abc import Iterator

from mediabot.services.markup import document, page
from mediabot.services.markup.document import Element
from mediabot.services.markup.outline import Outline, Rows

LINKS_MAX_SHARE = 0.8  # A list or table with more than this share of its text in links is a menu.
MENU_MIN_LINKS = 3

# Removed before parsing: elements whose content is not markup, and some with no end tag.
_UNREAD = re.compile(
    r"<!--.*?(?:-->|\Z)"
    r"|<(script|style|svg|template|textarea|noscript|title)(?:\s[^<>]*+)?(?<!/)>.*?(?:</\1\s*>|\Z)"
    r"|<(?:meta|link|input|base|source|wbr|col|area|embed|track)(?:\s[^<>]*+)?>",
    re.I | re.S,
)
_HEADING = re.compile("h[1-6]")
_BLOCK = re.compile(
    "p|div|li|dd|dt|dl|tr|ul|ol|pre|br|hr|table|section|article|blockquote|figure|figcaption"
    "|caption|details|summary|header"
)
_FURNITURE = re.compile("nav|footer|button|select|dialog|iframe|annotation")
_FURNITURE_ROLE = re.compile("navigation|banner|contentinfo|search|complementary|dialog|menu")
_FURNITURE_NAME = re.compile(
    r"nav|navbar|navigation|navbox|menu|sidebar|sphinxsidebar|footer|breadcrumbs?|toc|headerlink"
    r"|toctree-wrapper|mw-editsection|cookie-(?:banner|notice|consent)|skip-link|sr-only",
    re.I,
)


def read(body: bytes, content_type: str) -> Rows:
    root = document.parse(_UNREAD.sub("", page.decode(body, content_type)))
    elements = list(_descendants(root))
    mains = [each for each in elements if "main" in (each.name, each.attributes.get("role"))]
    articles = [each for each in elements if each.name == "article"]
    content = mains[0] if mains else articles[0] if len(articles) == 1 else root
    outline = Outline()
    _read_content(content, outline, is_whole_page=content is root)
    if not any(each.name == "h1" for each in _descendants(content)):
        outline.title = page.read(body, content_type)[0] or outline.title
    return outline.rows()


def _descendants(element: Element) -> Iterator[Element]:
    waiting = [element]
    while waiting:
        yield (found := waiting.pop())
        waiting += reversed(list(found.children()))


def _read_content(parent: Element, outline: Outline, *, is_whole_page: bool) -> None:
    is_first_heading = True
    for part in parent.content:
        if isinstance(part, str):
            outline.write(document.unescape(part))
        elif _is_furniture(part, is_whole_page):
            continue
        elif _HEADING.fullmatch(part.name):
            around = parent.attributes.get("id", "") if is_first_heading else ""
            outline.begin_section(_words(part), _anchor(part) or around)
            is_first_heading = False
        else:
            _read_element(part, outline, is_whole_page)


def _read_element(element: Element, outline: Outline, is_whole_page: bool) -> None:
    name, place = element.name, outline.place
    if is_block := _BLOCK.fullmatch(name):
        outline.end_paragraph()
    if name == "dt" and (anchor := element.attributes.get("id")):  # An entry of a reference.
        outline.begin_section(_words(element), anchor)
    if name == "sup" and re.fullmatch(r"[-+−]?[\d.]+|[a-z]", element.text().strip()):
        outline.write("" if element.text() == "e" else "^")  # "19e" is a French ordinal.
    if name in {"td", "th"}:
        outline.write(" | ")
    _read_content(element, outline, is_whole_page=is_whole_page)
    if is_block:
        outline.end_paragraph()
    if name == "dl":
        outline.place = place


def _is_furniture(element: Element, is_whole_page: bool) -> bool:
    name, attributes = element.name, element.attributes
    if _FURNITURE.fullmatch(name) or _FURNITURE_ROLE.fullmatch(attributes.get("role", "")):
        return True
    if "hidden" in attributes or (is_whole_page and name == "aside"):
        return True
    if name == "sup":  # The mark of a footnote.
        return any(each.name == "a" for each in element.children())
    if name in {"ul", "ol", "table"} and _is_menu(element):
        return True
    # Ignore a section's id, which comes from its heading, and the classes of `html` and `body`,
    # which describe the whole page's layout.
    own_id = attributes.get("id", "") if name == "div" and is_whole_page else ""
    names = [] if name in {"html", "body"} else [own_id, *attributes.get("class", "").split()]
    return any(map(_FURNITURE_NAME.fullmatch, names))


def _is_menu(element: Element) -> bool:
    links = [each.text() for each in _descendants(element) if each.name == "a"]
    linked, whole = (len("".join(text.split())) for text in ("".join(links), element.text()))
    return len(links) >= MENU_MIN_LINKS and linked > LINKS_MAX_SHARE * whole


def _words(heading: Element) -> str:
    return re.sub(r"\s*(?:\[edit\]|\[source\]|¶|\s#)+\s*$", "", heading.text()).strip("\u200b ")


def _anchor(heading: Element) -> str:
    inside = [each.attributes for each in _descendants(heading)]
    ids = (each.get("id") or each.get("name") for each in inside)
    # The last link is the heading's own. One before it may lead back to the table of contents.
    links = (each["href"][1:] for each in inside[::-1] if each.get("href", "").startswith("#"))
    return next(filter(None, ids), "") or next(links, "")
