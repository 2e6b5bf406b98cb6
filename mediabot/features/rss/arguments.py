"""The arguments of `rss`. A feed's name may hold spaces, so it ends where the next one starts."""

import codecs
import re

from mediabot.plugin import (
    URL_SECRET,
    Call,
    Refusal,
    Text,
    UsageError,
    Word,
    kinds,
    one_line,
    plain,
)

NAME_MAX_CHARS = 80
TEXT_MAX_BYTES = 200  # Of a format or a filter.
PLACEHOLDER = r"\{(\w*)\}"
WORD_SETTINGS = ("interval", "max", "enabled", "encoding")
TEXT_SETTINGS = ("format", "filter")

_RANGES = {"interval": (5, 1440), "max": (1, 10), "gap": (5, 10080), "daily": (1, 24)}
_OFF_AT_ZERO = ("gap", "daily")


class Name(Word):
    def __init__(self) -> None:
        super().__init__("name")

    def split(self, text: str) -> tuple[str, str]:
        words = text.split()
        end = self._end(words)
        return " ".join(words[:end]), " ".join(words[end:])

    def _end(self, words: list[str]) -> int:
        return next((place for place, word in enumerate(words) if "://" in word), len(words))

    def convert(self, call: Call, word: str) -> str:
        name = plain(word).strip('" ')
        # A name that starts with `#` would be read as the channel in every later command.
        if not 0 < len(name) <= NAME_MAX_CHARS or name.startswith("#"):
            raise Refusal(
                "A feed's name has 1 to {most} characters, and no # at its start.",
                most=NAME_MAX_CHARS,
            )
        return name


class NameBeforeSetting(Name):
    def whole(self, text: str) -> str:
        return text

    def _end(self, words: list[str]) -> int:
        lowered = [word.lower() for word in words]
        if len(words) > 2 and lowered[-2] in WORD_SETTINGS:
            return len(words) - 2
        starts = (
            place
            for place, word in enumerate(lowered[1:-1], 1)
            if word in TEXT_SETTINGS and lowered[place + 1] not in TEXT_SETTINGS
        )
        return next(starts, max(0, len(words) - 2))


class Url(Word):
    audited = False  # It may hold a token.
    secret = URL_SECRET

    def __init__(self) -> None:
        super().__init__("url")

    def convert(self, call: Call, word: str) -> str:
        url = plain(word).strip("<>").partition("#")[0]
        if not re.match(r"https?://[^/?]", url, re.I):
            raise Refusal("That is not an http or https URL.")
        return url


class Options(Word):
    """The rest of the line, for `read_options`."""

    def __init__(self, usage: str) -> None:
        super().__init__(usage[1:-1], optional=True)

    def split(self, text: str) -> tuple[str, str]:
        return text, ""


def read_options(text: str | None, *names: str) -> list[int | None]:
    """Read `name=N` in any order, or bare numbers in the order of `names`."""
    values: dict[str, int] = {}
    for place, word in enumerate((text or "").lower().split()):
        name, _, value = word.rpartition("=")
        name = name or "".join(names[place : place + 1])
        if name not in names or name in values:
            raise UsageError
        values[name] = read_setting(name, value)
    return [values.get(name) for name in names]


def split_encoding(options: str | None) -> tuple[str, str]:
    """Return the value of `encoding=`, or "", and the other options."""
    found = re.search(r"(?<!\S)encoding=(\S+)", options := options or "", re.IGNORECASE)
    return (
        (read_text("encoding", found[1]), options.replace(found[0], "")) if found else ("", options)
    )


def read_text(name: str, value: str) -> str:
    """Check an encoding, a format or a filter. An empty result means that it is not set."""
    value = one_line(value) if name == "format" else plain(value)
    if plain(value).lower() in {"none", "default", "off"}:
        return ""
    if name == "encoding":
        try:
            b"test".decode(value, "replace")  # Some codecs are not for text.
            return codecs.lookup(value).name
        except (LookupError, ValueError):
            raise Refusal("I know no such encoding. Try latin-1, cp1251 or shift_jis.") from None
    if name == "format":
        used = [each.lower() for each in re.findall(PLACEHOLDER, value)]
        is_once = len(set(used)) == len(used)
        if not (is_once and {"title", "link"} & {*used} and {*used} <= {"feed", "title", "link"}):
            raise Refusal(
                "A format has {title}, {link} or both, and may have {feed}. Each comes once."
            )
        return value[1:-1] if re.fullmatch('"[^"]*"', value) else value
    return value


def read_setting(name: str, value: str) -> int:
    if name == "enabled":
        try:
            return int(kinds.FLAG.read(value, ""))
        except ValueError:
            raise Refusal("enabled is on or off.") from None
    least, most = _RANGES[name]
    number = int(value) if value.isdecimal() else -1
    if least <= number <= most or (number == 0 and name in _OFF_AT_ZERO):
        return number
    limit = Text("{most} minutes", most=most) if name in {"interval", "gap"} else most
    if name in _OFF_AT_ZERO:
        raise Refusal(
            "{name} is a number from {least} to {limit}, or 0.", name=name, least=least, limit=limit
        )
    raise Refusal(
        "{name} is a number from {least} to {limit}.", name=name, least=least, limit=limit
    )
