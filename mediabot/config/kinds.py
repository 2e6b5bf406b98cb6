"""The types that a setting can have. A parser raises `ValueError` to refuse a value."""

import codecs
import os
import re
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")
Word = TypeVar("Word", bound=str)


class Repaired(ValueError):
    """A parser's word that it has put a safe value in place of a bad one: a warning, no fault."""

    def __init__(self, note: str, value: object) -> None:
        super().__init__(note)
        self.value = value


class Kind(Generic[T]):
    """`expects` completes "expected ...", in errors and in the reference."""

    def __init__(self, expects: str, parse: Callable[[str], T], *, is_path: bool = False) -> None:
        self.expects = expects
        self._parse = parse
        self.is_path = is_path

    def read(self, text: str, config_path: str) -> T:
        if self.is_path and text:  # Relative to the file, wherever the bot is started from.
            text = os.path.join(os.path.dirname(config_path), os.path.expanduser(text))
            text = os.path.normpath(text)
        return self._parse(text)


def integer(least: int, most: int, *, or_zero: bool = False) -> Kind[int]:
    def parse(text: str) -> int:
        if not re.fullmatch(r"[+-]?[0-9]{1,18}", text):
            raise ValueError
        if not (least <= int(text) <= most or (or_zero and int(text) == 0)):
            raise ValueError
        return int(text)

    return Kind(f"a whole number from {least} to {most}" + (", or 0" if or_zero else ""), parse)


def choice(*words: Word) -> Kind[Word]:
    def parse(text: str) -> Word:
        return words[[word.lower() for word in words].index(text.lower())]

    return Kind(f"{', '.join(words[:-1])} or {words[-1]}", parse)


def matching(pattern: str, expects: str) -> Kind[str]:
    """Text of a given form. An empty value means that the key is unset."""

    def parse(text: str) -> str:
        if text and not re.fullmatch(pattern, text):
            raise ValueError
        return text

    return Kind(expects, parse)


def list_of(item: Kind[T], separator: str = r"[\s,;]+") -> Kind[tuple[T, ...]]:
    def parse(text: str) -> tuple[T, ...]:
        words = re.split(separator, text) if text else ()
        return tuple(item.read(_unquoted(word), "") for word in words if word)

    return Kind(f"a list separated by commas or spaces, each {item.expects}", parse)


def _unquoted(word: str) -> str:
    """Read `"ann", "ben"` as two names. A stray quote would become part of a name."""
    if len(word) > 2 and word[0] == word[-1] and word[0] in "\"'":
        return word[1:-1]
    if '"' in word[0] + word[-1]:
        raise ValueError
    return word


def is_loopback(host: str) -> bool:
    """Tell from its spelling alone whether a host is this machine."""
    return bool(re.fullmatch(r"localhost|::1|127(\.\d{1,3}){3}", host.lower()))


def _flag(text: str) -> bool:
    words = ("0", "no", "off", "false", "1", "yes", "on", "true")
    return words.index(text.lower()) >= len(words) // 2


def _service_url(text: str) -> str:
    if not text:
        return text
    form = re.fullmatch(r"(https?)://(?:\[([\da-f:]+)\]|([\w.-]+))(:\d+)?(/[^\s#]*)?", text, re.I)
    if not form or (form[1].lower() == "http" and not is_loopback(form[2] or form[3])):
        raise ValueError
    return text.rstrip("/")


def _encoding(text: str) -> str:
    try:
        if "PING :\r\n".encode(text) != b"PING :\r\n":
            raise ValueError
    except LookupError as error:
        raise ValueError from error
    return codecs.lookup(text).name


TEXT = Kind("text", str)
FLAG = Kind("1 or 0 (or yes/no, on/off, true/false)", _flag)
PATH = Kind("a path, relative to this file", str, is_path=True)
WORDS = list_of(Kind("a word", str))
PORT = integer(1, 65535, or_zero=True)
SERVICE_URL = Kind("an https URL, or an http one on this machine", _service_url)
ENCODING = Kind("an encoding that extends ASCII, such as utf-8 or cp1252", _encoding)
