"""Finds the messages in source files, without running them."""

import ast
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from mediabot.i18n.catalogues import key_of

_WORDINGS = {"Text": 1, "Refusal": 1, "Plural": 2, "Noun": 2}  # How many each takes, in English.
_PLACEHOLDER = re.compile(r"\{\{|\{(\w+(?:[:!][^{}]*)?)\}")


class Message(NamedTuple):
    placeholders: frozenset[str]
    values: frozenset[str]  # The names of those that it is given.
    is_plural: bool


def placeholders(wording: str) -> frozenset[str]:
    """Return each placeholder with its format, if it has one: `nick`, `seconds:.1f`."""
    return frozenset(filter(None, _PLACEHOLDER.findall(wording)))


def find_messages(
    paths: Iterable[Path], *, allow_pairs: bool
) -> tuple[dict[str, Message], list[str]]:
    """Return the messages by their keys, and a line for each that is wrongly written."""
    messages, faults = {}, []
    for path in paths:
        for node in ast.walk(ast.parse(path.read_bytes(), path)):
            if isinstance(node, ast.Call):
                try:
                    if found := _read(node, allow_pairs):
                        messages[found[0]] = found[1]
                except ValueError as fault:
                    faults.append(f"{path}:{node.lineno}: {fault}")
    return messages, faults


def _read(call: ast.Call, allow_pairs: bool) -> tuple[str, Message] | None:
    kind = getattr(call.func, "id", None) or getattr(call.func, "attr", "")
    if kind not in _WORDINGS or not call.args:
        return None
    is_written_here = isinstance(call.args[0], ast.Constant | ast.JoinedStr)
    if len(call.args) > _WORDINGS[kind]:
        if is_written_here and not allow_pairs:
            raise ValueError("French belongs in a catalogue")
        return None
    if kind == "Refusal" and not is_written_here and not call.keywords:
        return None  # It is given a message that was made elsewhere.
    wordings = [_literal(each) for each in call.args]
    given = {each.arg or "": each.value for each in call.keywords}
    context = _literal(given.pop("context")) if "context" in given else ""
    used = frozenset().union(*map(placeholders, wordings))
    names = {re.split("[:!]", each)[0] for each in used}
    if given and given.keys() not in (names, names | {"count"}):  # A count may go unsaid.
        raise ValueError(f"the placeholders are {sorted(names)}, but the values {sorted(given)}")
    return key_of(wordings[-1], context), Message(used, frozenset(given), _WORDINGS[kind] == 2)


def _literal(node: ast.expr) -> str:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    raise ValueError('write a plain string and name its values: Text("Hi {nick}", nick=nick)')
