"""The arguments of `rss`. A feed's name may hold spaces, so it ends where the next one starts."""

import re

from mediabot.plugin import URL_SECRET, Call, Refusal, Text, UsageError, Word, kinds, plain

NAME_MAX_CHARS = 80

_RANGES = {"interval": (5, 1440), "max": (1, 10), "gap": (5, 10080), "daily": (1, 24)}
_OFF_AT_ZERO = ("gap", "daily")


class Name(Word):
    def __init__(self, words_after: int = 0) -> None:
        super().__init__("name")
        self._words_after = words_after

    def split(self, text: str) -> tuple[str, str]:
        words = text.split()
        urls = (place for place, word in enumerate(words) if "://" in word)
        end = next(urls, max(0, len(words) - self._words_after))
        return " ".join(words[:end]), " ".join(words[end:])

    def convert(self, call: Call, word: str) -> str:
        name = plain(word).strip('" ')
        # Such a name would be taken for the channel in every later command.
        if not 0 < len(name) <= NAME_MAX_CHARS or name.startswith("#"):
            raise Refusal(
                "A feed's name has 1 to {most} characters, and no # at its start.",
                most=NAME_MAX_CHARS,
            )
        return name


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
