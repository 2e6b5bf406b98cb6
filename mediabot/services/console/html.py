"""Builds HTML as a tree. Every string in it is escaped, so nobody's text can become markup."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import TypeAlias

from mediabot.i18n import Language, Text, format_number, render

Node: TypeAlias = "Element | Written | Text | str | int | Iterable[Node] | None"
Attribute = Text | str | int | None  # True is a bare attribute; None and False leave it out.

_VOID = frozenset({"input", "link", "meta"})


class Element:
    def __init__(self, name: str, /, *children: Node, **attributes: Attribute) -> None:
        """`class_` stands for `class`, and `aria_label` for `aria-label`."""
        self.name = name
        self.children = children
        self.attributes = attributes


tag = Element


class Written:
    """HTML that `to_html` has already made, in the bot, for the web process to put in a page."""

    def __init__(self, html: str) -> None:
        self.html = html


def to_html(node: Node, language: Language) -> str:
    if node is None:
        return ""
    if isinstance(node, Text | str):
        return escape(render(node, language))
    if isinstance(node, int):
        return format_number(node, language)
    if isinstance(node, Written):
        return node.html
    if not isinstance(node, Element):
        return "".join(to_html(child, language) for child in node)
    opening = f"<{node.name}{_attributes(node.attributes, language)}>"
    if node.name in _VOID:
        return opening
    return f"{opening}{to_html(node.children, language)}</{node.name}>"


def _attributes(attributes: Mapping[str, Attribute], language: Language) -> str:
    written = ""
    for key, value in attributes.items():
        name = key.rstrip("_").replace("_", "-")
        if value is True:
            written += f" {name}"
        elif value is not None and value is not False:
            text = str(value) if isinstance(value, int) else value
            written += f' {name}="{to_html(text, language)}"'
    return written
