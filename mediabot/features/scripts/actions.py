"""Checks one action of a response. A value past a limit is refused, never cut.

A fault names the field and the rule, and never quotes the script's own text.
"""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from mediabot.plugin import ISupport, User
from mediabot.services import masks

from . import documents

TEXT_MAX_CHARS = 400
TOPIC_MAX_CHARS = 300
REASON_MAX_BYTES = 120
MASK_MAX_CHARS = 90
DELAY_MAX_SECONDS = 3600
LOG_LEVELS = ("debug", "info", "warn", "error")
STATUS_PREFIXES = "~&@%+"
CHANNEL_PREFIXES = "#&!+"

_TARGET = re.compile(r"[^\s,:$\x00-\x1f\ud800-\udfff][^\s,\x00-\x1f\ud800-\udfff]{0,199}")
_TIMER_NAME = re.compile(r"[A-Za-z0-9_.-]{1,64}")
_NICK = re.compile(r"[A-Za-z\[\]\\`_^{|}][A-Za-z0-9\[\]\\`_^{|}-]{0,29}")
_IN_MASK = r"[A-Za-z0-9`\[\]\\_^{}|.*?~/:-]"
_MASK = re.compile(rf"(?!:){_IN_MASK}{{1,32}}!{_IN_MASK}{{1,32}}@{_IN_MASK}{{1,64}}")
_NOT_TEXT = re.compile(r"[\r\n\x00\ud800-\udfff]")

Fields = Mapping[str, object]


class Invalid(ValueError):
    """The response breaks the protocol."""


class Scene(NamedTuple):
    """Where a run comes from."""

    channel: str  # Empty for the clock, a change of nick or a quit.
    isupport: ISupport
    me: str  # The bot's `nick!user@host`.


class Action(NamedTuple):
    type: str
    subject: str = ""  # The target, log level, timer's name, nick or mask.
    text: str = ""
    delay: int = 0

    def __str__(self) -> str:
        head = f"{self.type} {self.subject}".rstrip()
        detail = f"in {self.delay} s" if self.delay else self.text
        return f"{head}: {detail}" if detail else head


def scalar(value: object) -> str | None:
    """Return a string, or a number as Perl would write it, trimmed. Anything else gives None."""
    if isinstance(value, float):
        return f"{value:.15g}"
    return str(value).strip(" \t\r\n\f\v") if type(value) in (str, int) else None


def read_action(fields: object, scene: Scene) -> Action:
    if not isinstance(fields, dict):
        raise Invalid("it must be an object")
    kind = _string(fields, "type").lower()
    if kind not in _READERS:
        raise Invalid(f"type must be one of {', '.join(_READERS)}")
    if kind in {"topic", "kick", "ban", "unban", "store"} and "target" in fields:
        raise Invalid(f"{kind} takes no target")
    action = _READERS[kind](kind, fields, scene)
    if harms_the_bot(action, scene):
        raise Invalid(f"it would {kind} the bot")
    return action


def harms_the_bot(action: Action, scene: Scene) -> bool:
    fold = scene.isupport.fold
    names_it = fold(action.subject.partition("!")[0]) == fold(scene.me.partition("!")[0])
    if action.type == "ban":
        return names_it or masks.would_hit(scene.isupport, action.subject, User("", "", scene.me))
    return action.type == "kick" and names_it


def _string(fields: Fields, name: str) -> str:
    """A field that is missing or null is empty."""
    value = "" if fields.get(name) is None else scalar(fields[name])
    if value is None:
        raise Invalid(f"{name} must be a string")
    return value


def _text(fields: Fields, name: str, max_chars: int, *, optional: bool = False) -> str:
    text = _string(fields, name)
    if not text and not optional:
        raise Invalid(f"{name} is missing or empty")
    if len(text) > max_chars:
        raise Invalid(f"{name} has {len(text)} characters, and the limit is {max_chars}")
    if _NOT_TEXT.search(text):
        raise Invalid(f"{name} holds a line break, NUL or half a surrogate pair")
    return text


def _matching(fields: Fields, name: str, form: re.Pattern[str], expects: str) -> str:
    if not form.fullmatch(value := _string(fields, name)):
        raise Invalid(f"{name} must be {expects}")
    return value


def _message(kind: str, fields: Fields, scene: Scene) -> Action:
    text = _text(fields, "text", TEXT_MAX_CHARS)
    if not _string(fields, "target"):
        if not scene.channel:
            raise Invalid("target is required, since the run has no channel")
        return Action(kind, scene.channel, text)
    target = _matching(fields, "target", _TARGET, "one nick or channel")
    isupport = scene.isupport
    statuses = STATUS_PREFIXES + isupport.status_symbols
    if scene.channel and target[0] in (*statuses, *CHANNEL_PREFIXES, *isupport.channel_types):
        prefix, channel = target[: -len(scene.channel)], target[-len(scene.channel) :]
        if prefix.strip(statuses) or isupport.fold(channel) != isupport.fold(scene.channel):
            raise Invalid("target is not the channel that the run came from")
    return Action(kind, target, text)


def _log(kind: str, fields: Fields, scene: Scene) -> Action:
    level = _string(fields, "level").lower()
    text = _text(fields, "text", TEXT_MAX_CHARS)
    return Action(kind, level if level in LOG_LEVELS else "info", text)


def _timer(kind: str, fields: Fields, scene: Scene) -> Action:
    name = _matching(fields, "name", _TIMER_NAME, "1 to 64 of A-Z a-z 0-9 _ . -")
    digits = _string(fields, "delay")
    if not re.fullmatch(r"[0-9]{1,20}", digits) or not 1 <= int(digits) <= DELAY_MAX_SECONDS:
        raise Invalid(f"delay must be whole seconds from 1 to {DELAY_MAX_SECONDS}")
    return Action(kind, name, delay=int(digits))


def _topic(kind: str, fields: Fields, scene: Scene) -> Action:
    return Action(kind, text=_text(fields, "text", TOPIC_MAX_CHARS))


def _kick(kind: str, fields: Fields, scene: Scene) -> Action:
    reason = _text(fields, "reason", TEXT_MAX_CHARS, optional=True)
    if (size := len(reason.encode())) > REASON_MAX_BYTES:
        raise Invalid(f"reason has {size} bytes, and the limit is {REASON_MAX_BYTES}")
    return Action(kind, _matching(fields, "nick", _NICK, "a nick of up to 30 characters"), reason)


def _ban(kind: str, fields: Fields, scene: Scene) -> Action:
    mask = _matching(fields, "mask", _MASK, "nick!user@host")
    if len(mask) > MASK_MAX_CHARS:
        raise Invalid(f"mask has {len(mask)} characters, and the limit is {MASK_MAX_CHARS}")
    return Action(kind, mask)


def _store(kind: str, fields: Fields, scene: Scene) -> Action:
    if not isinstance(fields.get("data"), dict) or "text" in fields:
        raise Invalid("store takes an object as data, and no text")
    try:
        return Action(kind, text=documents.encode(fields["data"]))
    except ValueError as fault:
        raise Invalid(str(fault)) from None


_READERS: Mapping[str, Callable[[str, Fields, Scene], Action]] = {
    "reply": _message,
    "notice": _message,
    "log": _log,
    "timer": _timer,
    "topic": _topic,
    "kick": _kick,
    "ban": _ban,
    "unban": _ban,
    "store": _store,
}
