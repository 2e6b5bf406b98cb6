"""IRC lines: from bytes to messages and back."""

import re
from collections.abc import Mapping, Sequence

from mediabot.text import lazy_pattern

LINE_MAX_BYTES = 510  # Without tags and the line ending.
RECEIVED_MAX = 16384  # Room for a full set of tags. A longer line is dropped whole.

_NO_TAGS: Mapping[str, str] = {}
_UNESCAPED = {":": ";", "s": " ", "r": "\r", "n": "\n"}
_ESCAPE = lazy_pattern(r"\\(.?)", re.DOTALL)
_FORBIDDEN = re.compile(r"[\r\n\x00]")


class Message:
    __slots__ = ("params", "source", "tags", "verb")

    def __init__(self, line: str) -> None:
        """Parse any text. A line with no command gets an empty `verb`."""
        self.tags = _NO_TAGS
        self.source = ""
        if line and line[0] == "@":
            tags, _, line = line.partition(" ")
            self.tags = _parse_tags(tags[1:])
            line = line.lstrip(" ")
        head, colon, trailing = line.partition(" :")
        words = head.split(" ")
        if "" in words:
            words = [word for word in words if word]
        if head and head[0] == ":":
            self.source = words[0][1:]
            del words[0]
        self.verb = words.pop(0).upper() if words else ""
        if colon:
            words.append(trailing)
        self.params = words


def _parse_tags(text: str) -> dict[str, str]:
    tags = {}
    for tag in text.split(";"):
        name, _, value = tag.partition("=")
        if "\\" in value:
            value = _ESCAPE.sub(lambda match: _UNESCAPED.get(match[1], match[1]), value)
        tags[name] = value
    return tags


def split_source(source: str) -> tuple[str, str, str]:
    """Return the nick, user and host. Missing parts are empty."""
    rest, _, host = source.partition("@")
    nick, _, user = rest.partition("!")
    return nick, user, host


def complete_mask(mask: str) -> str:
    """Fill in what a mask leaves out, as servers do: `ann` is `ann!*@*`, `a@b` is `*!a@b`."""
    if "!" not in mask and "@" in mask:
        mask = f"*!{mask}"
    elif "!" not in mask and ("." in mask or ":" in mask):
        mask = f"*!*@{mask}"
    return "{}!{}@{}".format(*(part or "*" for part in split_source(mask)))


def format_line(verb: str, params: Sequence[str]) -> str:
    """Build a line to send. Raise `ValueError` if a parameter could change its meaning."""
    words = [verb, *params]
    for word in words[:-1]:
        if not word or word[0] == ":" or " " in word:
            raise ValueError("only the last parameter may be empty or hold a space")
    if params and (not words[-1] or words[-1][0] == ":" or " " in words[-1]):
        words[-1] = f":{words[-1]}"
    line = " ".join(words)
    if _FORBIDDEN.search(line):
        raise ValueError("a parameter holds a line break or NUL")
    return line


class LineReader:
    """Collects bytes into lines, holding at most `max_length` of an unfinished one."""

    def __init__(self, encoding: str = "utf-8", max_length: int = RECEIVED_MAX) -> None:
        self._encoding = encoding
        self._max_length = max_length
        self._unfinished = b""
        self._skipping = False

    def feed(self, data: bytes) -> list[str]:
        if self._skipping:
            _, ending, data = data.partition(b"\n")
            self._skipping = not ending
        whole, ending, self._unfinished = (self._unfinished + data).rpartition(b"\n")
        if len(self._unfinished) > self._max_length:
            self._unfinished, self._skipping = b"", True
        if not ending:
            return []
        lines, most = whole.translate(None, b"\r\0").split(b"\n"), self._max_length
        return [line.decode(self._encoding, "replace") for line in lines if 0 < len(line) <= most]
