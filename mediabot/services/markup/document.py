"""Turns bytes into text by their declared encoding, and markup into a tree. Child only.

XML parsers stop at a bare `&` or an unclosed `<br>`, which real feeds are full of. This reader
forgives those. It has no means to expand a declared entity or to fetch anything.
"""

import codecs
import html
import re
from collections.abc import Iterator
from html.entities import html5, name2codepoint

from mediabot.text import one_line, strip_formatting

GARBLED = "\ufffd"  # Stands for bytes that are not in the encoding.
DEPTH_MAX = 100  # An element nested deeper is treated as empty.

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# Browsers decode each of these encodings as its superset.
_SUPERSETS = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "gb2312": "gb18030",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
}
_VOID = frozenset({"br", "hr", "img"})
_BLOCKS = frozenset({"br", "hr", "p", "div", "li", "td", "blockquote", "h1", "h2", "h3", "h4"})
_TOKEN = re.compile(
    r"<!\[CDATA\[(?P<cdata>.*?)(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|<[?!](?P<declared>[^<>]*+)>?"
    r"""|<(?P<end>/?)(?P<name>[^\W\d][\w:.-]*+)(?P<rest>(?:[^<>"']++|"[^"]*+"|'[^']*+')*+)"""
    r"(?:>|\Z)",
    re.S,
)
_ATTRIBUTE = re.compile(r"""([^\s=]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S++)))?""")
_REFERENCE = re.compile(r"&(#[0-9]{1,8}|#[xX][0-9a-fA-F]{1,8}|\w{1,32});")


class Unreadable(Exception):
    """Its arguments are a reason and a detail, as for `Unavailable`."""


def decode(body: bytes, declared: str) -> str:
    """A byte order mark outranks the declared encoding, and UTF-8 is the default."""
    marked = (name for mark, name in _BYTE_ORDER_MARKS.items() if body.startswith(mark))
    try:
        name = next(marked, "") or codecs.lookup(declared or "utf-8").name
        return body.decode(_SUPERSETS.get(name, name), "replace")
    except (LookupError, ValueError):
        raise Unreadable("bad_encoding", f"unknown encoding {declared!a}") from None


def charset(content_type: str) -> str:
    found = re.search(r"""charset\s*=\s*["']?([\w.:-]{1,40})""", content_type, re.I)
    return found[1] if found else ""


def unescape(text: str) -> str:
    """Replace complete character references only, so that `?a=1&copy=2` stays as it is."""

    def character(found: re.Match[str]) -> str:
        name = found[1]
        if name in name2codepoint:
            return chr(name2codepoint[name])
        # `html.unescape` would drop ESC and leave the rest of a colour code.
        if name.lower() in {"#27", "#x1b"}:
            return "\x1b"
        return html.unescape(found[0]) if name[0] == "#" else html5.get(f"{name};", found[0])

    return _REFERENCE.sub(character, text)


def tidy(text: str, max_chars: int) -> str:
    """Make one short line without formatting codes. No-break spaces stay."""
    return re.sub("  +", " ", strip_formatting(one_line(text))).strip()[:max_chars]


def attributes(text: str) -> dict[str, str]:
    pairs = _ATTRIBUTE.findall(text) if "=" in text else ()
    return {name.lower(): unescape("".join(values)) for name, *values in pairs}


class Element:
    """Its name is in lower case, with its prefix. Text stays escaped until it is asked for."""

    __slots__ = ("attributes", "closed", "content", "name")

    def __init__(self, name: str, attributes: dict[str, str]) -> None:
        self.name = name
        self.attributes = attributes
        self.content: list[Element | str] = []
        self.closed = False

    def children(self) -> Iterator["Element"]:
        return (part for part in self.content if isinstance(part, Element))

    def text(self) -> str:
        if self.name in {"script", "style"}:
            return ""
        parts = (unescape(part) if isinstance(part, str) else part.text() for part in self.content)
        gap = " " if self.name in _BLOCKS else ""
        return gap + "".join(parts) + gap


def parse(text: str) -> Element:
    """Return a nameless element that holds the document. Stray end tags are passed over."""
    stack, position = [Element("", {})], 0
    for token in _TOKEN.finditer(text):
        content = stack[-1].content
        content.append(text[position : token.start()])
        position = token.end()
        cdata, declared, end, name, rest = token.groups("")
        name = name.lower()
        if cdata:
            content.append(cdata.replace("&", "&amp;"))
        elif declared.upper().startswith("ENTITY"):
            raise Unreadable("entities", "it declares XML entities, which are refused")
        elif end:
            for depth in range(len(stack) - 1, 0, -1):
                if stack[depth].name == name:
                    stack[depth].closed = True
                    del stack[depth:]
                    break
        elif name:
            content.append(element := Element(name, attributes(rest.removesuffix("/"))))
            element.closed = rest.endswith("/") or name in _VOID or len(stack) > DEPTH_MAX
            if not element.closed:
                stack.append(element)
    stack[-1].content.append(text[position:])
    return stack[0]
