"""Reads Eggdrop's user file and channel file. The second is Tcl, and is only split into words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from mediabot.importing.channel_data import Listed
from mediabot.importing.files import fault, numbered_lines

USERS_HEADING = "#4v:"
CHANNELS_HEADING = "#Dynamic Channel File"

_PIECE = re.compile(r"\\.|.")
_USER = re.compile(r"(\S+)\s+-\s+(\S+)\s*")
_MEMBER = re.compile(r"! (\S+)\s+\d+ (\S+)\s*(.*?)\s*")
_LIST = re.compile(r"\*(ban|ignore|exempt|invite) - -\s*|(?:::|&&|\$\$)(\S+) (\w+)s\s*", re.I)
# A `+` before the end time means that the entry never expires. A `*` after it means sticky.
_ENTRY = r"[-%@] (?P<mask>[^:]+):(?P<lasting>\+)?(?P<end>\d{1,12})\*?:"
_BAN = re.compile(rf"{_ENTRY}\+(?P<at>\d{{1,12}}):\d+:(?P<by>[^:]*):(?P<reason>.*)")
_IGNORE = re.compile(rf"{_ENTRY}(?P<by>[^:]*):(?P<at>\d{{1,12}}):(?P<reason>.*)")


@dataclass
class User:
    name: str
    flags: str
    created_at: int | None = None
    info: str = ""
    channels: dict[str, tuple[str, str]] = field(default_factory=dict)  # Flags and info line.


class UserFile(NamedTuple):
    users: list[User]
    lists: dict[tuple[str, str], list[Listed]]  # By kind, and by channel or "" for all of them.


class Channel(NamedTuple):
    name: str
    flags: set[str]  # Those that are on.
    modes: list[str]  # The letters, then their parameters.


def read_users(path: Path, encoding: str) -> UserFile:
    found, user, kind = UserFile([], {}), None, ("", "")
    for number, line in numbered_lines(path, encoding):
        if line.startswith(("#", ";")):
            continue
        if heading := _LIST.fullmatch(line):
            user, kind = None, ((heading[1] or heading[3]).lower(), heading[2] or "")
        elif kind[0] and (entry := (_IGNORE if kind[0] == "ignore" else _BAN).fullmatch(line)):
            found.lists.setdefault(kind, []).append(_listed(entry))
        elif user and line.startswith("--"):
            if created := re.fullmatch(r"--XTRA created (\d{1,10})\s*", line):
                user.created_at = int(created[1])
            elif line.startswith("--INFO "):
                user.info = line.removeprefix("--INFO ").strip()
        elif user and (member := _MEMBER.fullmatch(line)):
            user.channels[member[1].lower()] = (member[2], member[3])
        elif opening := _USER.fullmatch(line):
            user, kind = User(opening[1], opening[2]), ("", "")
            found.users.append(user)
        else:
            raise fault(path, number, "this is not a line of Eggdrop's user file")
    return found


def _listed(entry: re.Match[str]) -> Listed:
    mask = re.sub(r"\\([0-9a-fA-F]{2})", lambda code: chr(int(code[1], 16)), entry["mask"])
    ends_at = None if entry["lasting"] else int(entry["end"]) or None
    return Listed(mask, ends_at, int(entry["at"]), entry["by"], entry["reason"].strip())


def read_channels(path: Path, encoding: str) -> Iterator[Channel]:
    for number, line in numbered_lines(path, encoding):
        if line.startswith("#"):
            continue
        try:
            match tcl_words(line):
                case ["channel", "add", name, settings]:
                    yield _channel(name, tcl_words(settings))
                case ["channel", "set", _, *_]:  # A script's own setting.
                    pass
                case _:
                    raise ValueError("expected `channel add` or `channel set`")
        except ValueError as error:
            raise fault(path, number, str(error)) from None


def _channel(name: str, words: list[str]) -> Channel:
    flags, values, rest = set(), {}, iter(words)
    for word in rest:
        if word.startswith("+"):
            flags.add(word[1:])
        elif not word.startswith("-"):
            values[word] = next(rest, "")
    return Channel(name, flags, values.get("chanmode", "").split())


def tcl_words(text: str) -> list[str]:
    """Split a Tcl list. `$` and `[` mean nothing in one."""
    words: list[str] = []
    pieces = iter(_PIECE.findall(text))
    for piece in pieces:
        if piece == "{":
            words.append(_in_braces(pieces))
        elif not piece.isspace():
            is_quoted = piece == '"'
            word = "" if is_quoted else piece[-1]
            for inner in pieces:
                if inner == '"' if is_quoted else inner.isspace():
                    break
                word += inner[-1]
            words.append(word)
    return words


def _in_braces(pieces: Iterator[str]) -> str:
    word, depth = "", 1
    for piece in pieces:
        depth += (piece == "{") - (piece == "}")
        if not depth:
            return word
        word += piece
    raise ValueError("a brace is not closed")
