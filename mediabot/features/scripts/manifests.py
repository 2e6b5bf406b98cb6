"""Reads `SCRIPT.manifest.json`, in which a script declares its commands, events and settings.

If a manifest has any fault, its script is refused too, since the manifest may restrict a command to
a level.
"""

import json
import os
import re
from collections.abc import Mapping
from typing import NamedTuple

from mediabot.plugin import Level, Needs, Unavailable, plain, shorten

from . import paths
from .actions import scalar
from .settings import SIDECAR_NAME

SUFFIX = ".manifest.json"
FILE_MAX_BYTES = 8192
TEXT_MAX_CHARS = 200
SETTINGS_MAX = 32
VALUE_MAX_CHARS = 512
CLOCK_EVENT = "plugin_cron_observed"
COMMAND_EVENT = "public_command_observed"
FORGET_EVENT = "person_forgotten"
CHANNEL_EVENTS = {
    kind: f"channel_{kind}_observed" for kind in ("join", "part", "topic", "kick", "nick", "quit")
}
EVENTS = (*CHANNEL_EVENTS.values(), CLOCK_EVENT, COMMAND_EVENT, FORGET_EVENT)

_LEVELS = {"0": Needs(), **{level.name.lower(): Needs(level) for level in Level}}


class Offered(NamedTuple):
    """A command of a manifest."""

    help: str
    needs: Needs


class Manifest(NamedTuple):
    name: str
    version: str
    description: str
    commands: Mapping[str, Offered]
    events: tuple[str, ...]
    defaults: Mapping[str, str]

    def needs(self, command: str) -> Needs:
        """Return the rights that a command needs.

        A route under an undeclared name could reach any command, so it needs the highest level.
        """
        if offered := self.commands.get(command):
            return offered.needs
        every = (each.needs for each in self.commands.values())
        return max(every, key=lambda needs: needs.level or 0, default=Needs())


def beside(folder: str, script: str) -> Manifest | None:
    """Return a script's manifest, if it has one. A bad path or manifest raises `Unavailable`."""
    file = paths.argv_of(folder, script)[1]
    # A link to a script must not be a way round its levels.
    places = (each + SUFFIX for each in (file, os.path.realpath(file)))
    path = next(filter(os.path.lexists, places), None)
    if path is None:
        return None
    try:
        if fault := paths.fault_of_file(paths.folder_of(folder, script.strip()), path):
            raise ValueError(fault)
        with open(path, "rb") as source:
            return parse(source.read(FILE_MAX_BYTES + 1))
    except (OSError, ValueError) as fault:
        raise refused(script, str(fault)) from None


def refused(script: str, fault: str) -> Unavailable:
    return Unavailable("bad_manifest", f"{script}{SUFFIX} is refused: {fault}")


def parse(content: bytes) -> Manifest:
    """Raise a `ValueError` that names the field and its rule."""
    if len(content) > FILE_MAX_BYTES:
        raise ValueError(f"it has over {FILE_MAX_BYTES} bytes")
    try:
        found = json.loads(content.decode("utf-8-sig"), object_pairs_hook=_without_repeats)
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8; save it as UTF-8") from None
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"it is not JSON: {error}") from None
    fields = _fields(found, "it", "api name version description commands events config")
    _matching(fields.get("api"), "api", "2", "2")
    commands = _object(fields.get("commands"), "commands")
    return Manifest(
        _matching(fields.get("name"), "name", SIDECAR_NAME, "up to 32 of a-z 0-9 _ -"),
        _matching(fields.get("version"), "version", r"[0-9]+(\.[0-9]+){0,3}", "like 1.0"),
        plain(_text(fields.get("description") or "", "description", TEXT_MAX_CHARS)),
        {name: _command(name, each) for name, each in commands.items()},
        _events(fields.get("events")),
        _defaults(_object(fields.get("config"), "config")),
    )


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    fields: dict[str, object] = {}
    for name, value in pairs:
        if name in fields:
            raise ValueError(f"{shorten(name, 40)!r} is given twice")
        fields[name] = value
    return fields


def _object(value: object, what: str) -> Mapping[str, object]:
    if not isinstance(value, dict | None):
        raise ValueError(f"{what} must be a JSON object")
    return value or {}


def _fields(value: object, what: str, known: str) -> Mapping[str, object]:
    """Refuse a known field in the wrong letter case.

    Unknown fields are ignored, so `Commands` would otherwise be dropped silently, with its levels.
    """
    fields = _object(value, what)
    for name in fields:
        if name != (meant := name.strip().lower()) and meant in known.split():
            raise ValueError(f"{name!r} must be written {meant!r}")
    return fields


def _matching(value: object, what: str, form: str, expects: str) -> str:
    text = scalar(value)
    if text is None or not re.fullmatch(form, text):
        raise ValueError(f"{what} must be {expects}")
    return text


def _text(value: object, what: str, max_chars: int) -> str:
    form = rf"[^\ud800-\udfff]{{0,{max_chars}}}"
    return _matching(value, what, form, f"a string of up to {max_chars} characters")


def _command(name: str, value: object) -> Offered:
    what = f"the command {shorten(name, 40)!r}"
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,23}", name):
        raise ValueError(f"{what} must be named by a letter and up to 23 of a-z 0-9 _")
    fields = _fields(value, what, "help level")
    text = plain(_text(fields.get("help"), f"the help of {what}", TEXT_MAX_CHARS))
    if not text:
        raise ValueError(f"the help of {what} is empty")
    needs = _LEVELS.get((scalar(fields.get("level")) or "").lower())
    if needs is None:
        raise ValueError(f"the level of {what} must be 0, User, Administrator, Master or Owner")
    return Offered(text, needs)


def _events(value: object) -> tuple[str, ...]:
    if not isinstance(value, list | None):
        raise ValueError("events must be an array")
    names = tuple(value or ())
    if any(name not in EVENTS for name in names) or len(set(names)) < len(names):
        raise ValueError(f"events may name each of these once: {', '.join(EVENTS)}")
    return names


def _defaults(fields: Mapping[str, object]) -> Mapping[str, str]:
    if len(fields) > SETTINGS_MAX:
        raise ValueError(f"config has over {SETTINGS_MAX} keys")
    defaults = {}
    for key, value in fields.items():
        what = f"the config key {shorten(key, 40)!r}"
        if not re.fullmatch(r"[A-Z][A-Z0-9_]{0,31}", key):
            raise ValueError(f"{what} must be a capital letter and up to 31 of A-Z 0-9 _")
        text = _text(value, f"the value of {what}", VALUE_MAX_CHARS)
        defaults[key] = value if isinstance(value, str) else text
    return defaults
