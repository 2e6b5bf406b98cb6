"""Decides whether a talker's text may be sent to a channel at this moment.

Each check returns a reason to refuse, or None, and changes nothing. Text is refused whole, never
cleaned or cut.
"""

import contextlib
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from mediabot.plugin import (
    COMMAND_CHAR,
    ENCODING,
    OTHER_BOTS_PREFIXES,
    Cancelled,
    Chanset,
    Config,
    Guard,
    Room,
    Setting,
    Visit,
    starts_command,
)
from mediabot.services.links import has_link

REPLY_MAX_CHARS = 280
REPLY_MAX_BYTES = 350

# Controls (CTCP and colours among them), line separators, and marks that reorder text.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


class Voice(NamedTuple):
    """What one talker needs in order to speak."""

    name: str
    chanset: Chanset
    switch: Setting[int] | None = None
    send_seconds: float = 0  # Between its delivered lines in one channel.

    def log(self, room: Room, stage: str, action: str, reason: str, **fields: object) -> None:
        where = {"network": room.network.name, "channel": room.name, "stage": stage}
        room.network.bot.diagnose(self.name, **where, action=action, reason=reason, **fields)


class Ticket:
    """A talker's decision to speak, made before any wait.

    `untimely` gives the talker's own reason to give up, such as the talk having moved on.
    """

    def __init__(self, voice: Voice, room: Room, untimely: Guard) -> None:
        self.voice = voice
        self.room = room
        self.visit = Visit(room, voice.chanset)
        self.untimely = untimely

    def log(self, stage: str, action: str, reason: str, **fields: object) -> None:
        generation = self.visit.generation
        self.voice.log(self.room, stage, action, reason, **fields, request_generation=generation)

    @contextlib.contextmanager
    def thinking(self) -> Iterator[None]:
        """Wrap the making of a reply, so that a cancellation at shutdown is logged."""
        try:
            yield
        except Cancelled:
            self.log("emission", "no_emit", "runtime_inactive")
            raise


def authorize(ticket: Ticket, text: str, mark: str = "") -> str | None:
    room, network = ticket.room, ticket.room.network
    if reason := ticket.visit.veto():
        return reason
    if not network.state.isupport.is_channel(room.name):
        return "invalid_channel"
    if reason := text_fault(text, network.config):
        return reason
    if not network.outbox.fits_one_line(room.name, mark + text):  # Long names leave less room.
        return "reply_too_large"
    return ticket.untimely()


def text_fault(text: str, config: Config) -> str | None:
    """Judge the text alone, under one network's settings."""
    try:
        text.encode(config[ENCODING])
    except UnicodeEncodeError:
        return "invalid_reply"
    if _UNSAFE.search(text) or has_link(text):
        return "unsafe_reply"
    if looks_like_a_command(text, config[COMMAND_CHAR]):
        return "unsafe_reply"
    if all(unicodedata.category(char) in {"Zs", "Cf", "Mn"} for char in text):  # Nothing shows.
        return "empty_reply"
    if len(text) > REPLY_MAX_CHARS:
        return "reply_too_long"
    return "reply_too_large" if len(text.encode()) > REPLY_MAX_BYTES else None


def looks_like_a_command(text: str, command_char: str) -> bool:
    """Tell whether text looks like a command for this bot, another bot or an IRC client."""
    return starts_command(text.lstrip(), f"{OTHER_BOTS_PREFIXES}/{command_char}")
