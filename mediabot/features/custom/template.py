"""The template language of custom commands.

Expansion is one pass over the template: nothing that a placeholder yields is read again.
A short form counts only as a whole word, so `%20` in a URL and `%name%` stay as typed.
In braces it counts anywhere, as in `%{n}s`.
"""

import re
from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

from mediabot.plugin import Language, Refusal, Room, one_line, plain, render, shorten, yes_no

TEMPLATE_MAX_BYTES = 512
OUTPUT_MAX_BYTES = 1200  # Three lines. The rest is left out.
OPTIONS_MAX = 20
RANDOM_MAX = 1_000_000


class Scene(NamedTuple):
    command: str
    nick: str
    channel: str
    arguments: str
    members: Callable[[], Sequence[str]]
    now: float
    language: Language
    random: Random
    zone: str = "UTC"


def scene_in(room: Room, command: str, nick: str) -> Scene:
    bot, me = room.network.bot, room.network.state.me
    members = room.channel.members if room.channel else {}

    def others() -> list[str]:
        return [user.nick for user in members if user is not me]

    now, random = bot.now(), bot.world.random
    return Scene(command, nick, room.name, "", others, now, room.language, random, room.time_zone)


def _argument(place: int) -> Callable[[Scene], str]:
    return lambda scene: "".join(scene.arguments.split()[place - 1 : place])


def _between(least: int, most: int) -> Callable[[Scene], str]:
    return lambda scene: str(scene.random.randint(least, most))


def _one_of(*options: str) -> Callable[[Scene], str]:
    return lambda scene: scene.random.choice(options)


def _clock(form: str) -> Callable[[Scene], str]:
    def read(scene: Scene) -> str:
        from datetime import UTC, datetime
        from zoneinfo import ZoneInfo

        zone = UTC if scene.zone == "UTC" else ZoneInfo(scene.zone)  # UTC needs no tzdata.
        return datetime.fromtimestamp(scene.now, zone).strftime(form)

    return read


def _member(scene: Scene) -> str:
    return scene.random.choice(scene.members() or [scene.nick])


_VALUES: dict[str, Callable[[Scene], str]] = {
    "%%": lambda _: "%",
    "%n": lambda scene: scene.arguments or scene.nick,
    "%args%": lambda scene: scene.arguments,
    "%target%": lambda scene: _argument(1)(scene) or scene.nick,
    **{f"%{place}": _argument(place) for place in range(1, 10)},
    **dict.fromkeys(["%N", "%nick%"], lambda scene: scene.nick),
    **dict.fromkeys(["%c", "%channel%"], lambda scene: scene.channel),
    "%command%": lambda scene: scene.command,
    "%s": lambda scene: scene.command.replace("_", " "),
    **dict.fromkeys(["%r", "%R"], _member),
    "%date%": _clock("%Y-%m-%d"),
    "%time%": _clock("%H:%M"),
    "%yesno%": lambda scene: render(yes_no(scene.random.random() < 0.5), scene.language),
    "%on": _one_of("oui", "non"),
    **dict.fromkeys(["%bool%", "%b", "%B"], _one_of("true", "false")),
    "%d": _between(1, 10),
    "%dd": _between(10, 99),
    "%ddd": _between(100, 999),
}
_DRAWN_ONCE = {"%on", "%b", "%B", "%r", "%R"}

_PLACEHOLDER = re.compile(
    r"%(?P<form>rand|random|choose|choice)\{(?P<body>(?:\\.|[^\\{}])*+)(?P<end>\})?|"
    + "|".join(name if name.endswith("%") else rf"{name}(?!\w)" for name in _VALUES)
    + r"|%\{(?P<braced>on|[nNrRsbBc])\}|%[^\W\d]\w*%"
)
_NAME = re.compile(r"[^\W_][\w-]{0,63}")
_RANGE = re.compile(r"\s*([-+]?[0-9]{1,7})\s*,\s*([-+]?[0-9]{1,7})\s*")
_OPTION = re.compile(r"(?:^|\|)((?:\\.|[^\\|])*)")
_ESCAPE = re.compile(r"\\([\\|{}])")


def accepted_name(word: str) -> str:
    import unicodedata

    name = unicodedata.normalize("NFC", word)
    if not _NAME.fullmatch(name):
        raise Refusal("A name is a letter or digit, then up to 63 letters, digits, _ or -.")
    return name


def accepted(text: str) -> str:
    """Return a template as somebody typed it, or refuse it."""
    if (size := len(text.encode())) > TEMPLATE_MAX_BYTES:
        raise Refusal(
            "That is too long: {size} bytes, and the limit is {most}.",
            size=size,
            most=TEMPLATE_MAX_BYTES,
        )
    if one_line(text) != text.replace("\t", " ") or not plain(text):
        raise Refusal("The text must have words, and no control code but colours and formatting.")
    check(text)
    return text


def split_action(text: str) -> tuple[bool, str]:
    """Tell whether a text starts with `/me`, and return it without that."""
    return (True, text[4:].lstrip()) if text[:4].lower() == "/me " else (False, text)


def check(template: str) -> None:
    """Refuse a template with a placeholder that cannot be expanded."""
    for found in _PLACEHOLDER.finditer(template):
        _value_of(found)


def expand(template: str, scene: Scene) -> str:
    drawn: dict[str, str] = {}

    def replace(found: re.Match[str]) -> str:
        if (name := _name_of(found)) not in _DRAWN_ONCE:
            return _value_of(found)(scene)
        if name not in drawn:
            drawn[name] = _value_of(found)(scene)
        return drawn[name]

    return shorten(_PLACEHOLDER.sub(replace, template), OUTPUT_MAX_BYTES)


def _name_of(found: re.Match[str]) -> str:
    return f"%{found['braced']}" if found["braced"] else found[0]


def _value_of(found: re.Match[str]) -> Callable[[Scene], str]:
    if not found["form"]:
        return _VALUES.get(_name_of(found), lambda _: found[0])
    body = found["body"] if found["end"] else ""
    return _random_number(body) if found["form"].startswith("rand") else _random_option(body)


def _random_number(body: str) -> Callable[[Scene], str]:
    bounds = _RANGE.fullmatch(body)
    if not bounds or not -RANDOM_MAX <= int(bounds[1]) <= int(bounds[2]) <= RANDOM_MAX:
        raise Refusal(
            "%rand{{a,b}} takes two whole numbers within ±{most}, the smaller first.",
            most=RANDOM_MAX,
        )
    return _between(int(bounds[1]), int(bounds[2]))


def _random_option(body: str) -> Callable[[Scene], str]:
    options = [_ESCAPE.sub(r"\1", option).strip() for option in _OPTION.findall(body)]
    if body.startswith("|") or not all(options) or not 2 <= len(options) <= OPTIONS_MAX:
        raise Refusal(
            "%choose{{x|y}} takes 2 to {most} options, none empty. Nothing nests: put a backslash "
            "before a brace or a bar that is text.",
            most=OPTIONS_MAX,
        )
    return _one_of(*options)
