"""Reads Limnoria's registry, and its files of users, channels and ignores."""

import codecs
import re
import string
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mediabot.importing.channel_data import Listed
from mediabot.importing.files import fault, numbered_lines, reading

_LOWER = str.maketrans(string.ascii_uppercase + "\\[]~", string.ascii_lowercase + "|{}^")
_LISTED = re.compile(r"(\S+)(?:\s+(\d{1,12})(?:\.\d*)?)?\s*")
_LINK = "databases.plugins.channelspecific"


def folder_name(channel: str) -> str:
    return channel.translate(_LOWER).replace("/", "").replace("|", "")


class Registry:
    """The main configuration. A name is given without `supybot.`, and in any case."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._values: dict[str, str] = {}
        pending = ""
        for number, line in numbered_lines(path):
            if line.lstrip().startswith("#"):
                continue
            if (len(line) - len(line.rstrip("\\"))) % 2:
                pending += line[:-1]
                continue
            found, pending = re.fullmatch(r"\s*(\S+?)(?<!\\):(?: (.*))?", pending + line), ""
            try:
                if not found:
                    raise ValueError
                name = _unescaped(re.sub(r"\\+([.:])", r"\1", found[1]))
                self._values[name.lower()] = _unescaped(found[2] or "").strip()
            except ValueError:
                raise fault(path, number, "this is not a line of Limnoria's registry") from None
        if not self.get("networks"):
            raise fault(path, 0, "it has no supybot.networks, so it is not Limnoria's main file")

    def get(self, name: str, default: str = "", channel: str = "") -> str:
        general = self._values.get(f"supybot.{name}".lower(), default)
        return self._values.get(f"supybot.{name}.{channel}".lower(), general)

    def folder(self, name: str, default: str) -> Path:
        """A bot that was copied from another machine has its folders beside the registry."""
        named = self.path.parent / self.get(f"directories.{name}", default)
        with reading(named):
            return named if named.is_dir() else self.path.parent / named.name

    def data_folder(self, channel: str) -> Path:
        """Return the folder of a channel's databases, which may be linked to another channel's."""
        passed = []
        while channel not in passed and self.get(_LINK, "True", channel) == "False":
            passed.append(channel)
            linked = self.get(f"{_LINK}.link", "#", channel)
            if self.get(f"{_LINK}.link.allow", "True", linked) != "False":
                channel = linked
        return self.folder("data", "data") / folder_name(channel)


def _unescaped(text: str) -> str:
    with warnings.catch_warnings(action="ignore"):  # Of escapes that Python does not know.
        return codecs.decode(text.encode("latin-1", "backslashreplace"), "unicode_escape")


class Block(NamedTuple):
    """A user or a channel."""

    path: Path
    title: str
    fields: list[tuple[int, str, str]]  # Each has its line's number, its name and its value.

    def values(self, name: str) -> list[str]:
        return [value for _, own, value in self.fields if own == name]

    def listed(self, name: str) -> list[Listed]:
        return [_listed(self.path, at, value) for at, own, value in self.fields if own == name]


def blocks(path: Path, word: str) -> list[Block]:
    """Read a file in which `word` opens each block. A missing file has no blocks."""
    found: list[Block] = []
    for number, line in _lines_if_any(path):
        name, _, value = " ".join(line.split()).partition(" ")
        if name.lower() == word and value:
            found.append(Block(path, value, []))
        elif found and value and line[0].isspace():
            found[-1].fields.append((number, name.lower(), value))
        else:
            raise fault(path, number, f"expected `{word}`, or an indented name with its value")
    return found


def ignores(path: Path) -> list[Listed]:
    lines = _lines_if_any(path)
    return [_listed(path, number, line.strip()) for number, line in lines if line[0] != "#"]


def _lines_if_any(path: Path) -> Iterator[tuple[int, str]]:
    with reading(path):
        return numbered_lines(path) if path.exists() else iter(())


def _listed(path: Path, number: int, text: str) -> Listed:
    if not (found := _LISTED.fullmatch(text)):
        raise fault(path, number, "expected a mask, and the Unix time of its end")
    return Listed(found[1], int(found[2] or 0) or None)
