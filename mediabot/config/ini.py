"""Splits a configuration file into sections and keys, each with its line number.

`configparser` gives no line numbers and takes `#channel` for a comment, hence this reader.
A comment fills a whole line. A value continues on indented lines, and a list of channels on
any line just below it that holds nothing but channels. Keys that stand before any section make
a block with no name.
"""

import re
from typing import NamedTuple

_HEADER = re.compile(r"\[\s*([\w.:-]+)\s*\]\s*(?:[#;].*)?")
_ASSIGNMENT = re.compile(r"([A-Za-z_][\w.-]*)\s*=(.*)")
_COMMENT = re.compile(r"(?<!\S)(?:#+(?!\S)|;(?!\S)[^=]*$)")  # Not `#lab`, nor `a=1 ; b=2`.
_CHANNELS_ONLY = re.compile(r"#+\w[^\s,=]*(?:[\s,]+[#&][^\s,=]+)*[\s,]*")


class Entry(NamedTuple):
    line: int
    key: str  # In upper case.
    value: str
    has_comment: bool = False  # The value seems to end in a comment, and is not quoted.
    commented_header: str = ""  # The name in a `#[header]` between the key and its real one.


class Block(NamedTuple):
    line: int
    name: str
    entries: list[Entry]


def parse(text: str) -> tuple[list[Block], list[tuple[int, str]]]:
    """Return the blocks, and the number and fault of each line that makes no sense."""
    blocks: list[Block] = []
    faults = []
    value_line = 0  # The last line of the value being read, if any.
    margin = 0  # How far its key is indented.
    commented_header = ""
    for number, raw in enumerate(text.split("\n"), 1):
        line = raw.strip()
        if not line:
            continue
        entries = blocks[-1].entries if blocks else []
        if value_line and _continues(entries[-1], raw, number == value_line + 1, margin):
            entries[-1] = entries[-1]._replace(value=f"{entries[-1].value} {line}".strip())
            value_line = number
        elif line[0] in "#;":
            if header := _HEADER.fullmatch(line.lstrip("#; ")):
                commented_header = header[1]
        elif header := _HEADER.fullmatch(line):
            blocks.append(Block(number, header[1], []))
            value_line, commented_header = 0, ""
        elif not (assignment := _ASSIGNMENT.fullmatch(line)):
            faults.append((number, "expected KEY=value, a [section] or a # comment"))
        else:
            blocks = blocks or [Block(number, "", entries)]
            key, written = assignment[1].upper(), assignment[2].strip()
            value = _unquote(written)
            has_comment = value == written and bool(_COMMENT.search(value))
            entries.append(Entry(number, key, value, has_comment, commented_header))
            value_line, margin = number, raw.index(line)
    return blocks, faults


def _continues(entry: Entry, raw: str, adjacent: bool, margin: int) -> bool:
    line, indented = raw.strip(), raw[0].isspace()
    if line[0] == "#":
        attached = indented or adjacent or entry.value.endswith((",", ";"))
        return attached and entry.key.endswith("CHANNELS") and bool(_CHANNELS_ONLY.fullmatch(line))
    if not indented or line[0] == ";" or _HEADER.fullmatch(line):
        return False
    # An indented `KEY=value` is a key, unless it is the next `name=value` of a list.
    assignment = _ASSIGNMENT.fullmatch(line)
    in_pairs = raw.index(line) > margin and ("=" in entry.value or not entry.value)
    is_list = in_pairs or entry.value.endswith(",")
    return not assignment or (is_list and not assignment[1].isupper())


def quote(value: str) -> str:
    """Write a value so that no part of it is taken for a comment."""
    mark = "'" if '"' in value else '"'
    return mark + value + mark if _COMMENT.search(value) else value


def _unquote(value: str) -> str:
    quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
    return value[1:-1] if quoted and value[0] not in value[1:-1] else value
