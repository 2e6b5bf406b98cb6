"""Turns any text into IRC lines that stay text, and that still fit once the server relays them."""

import re

from mediabot.config.sections.connection import ENCODING
from mediabot.config.sections.main import BOT_NICKS, COMMAND_CHAR
from mediabot.core.network.outgoing import Link
from mediabot.irc.message import LINE_MAX_BYTES, format_line
from mediabot.store.log import Kind
from mediabot.text import cut, one_line, starts_command, strip_formatting

UNKNOWN_ADDRESS_BYTES = 76  # `!user@host` at its longest, until the server shows ours.
OTHER_BOTS_PREFIXES = "!.@?~$%`"
SERVICES_BOT = "ChanServ"
ZERO_WIDTH_SPACE = "\u200b"

TARGET = re.compile(r"[^\s,:\x00-\x1f][^\s,\x00-\x1f]{0,199}")
_FRAMES = {
    Kind.MESSAGE: ("PRIVMSG", "", ""),
    Kind.ACTION: ("PRIVMSG", "\x01ACTION ", "\x01"),
    Kind.NOTICE: ("NOTICE", "", ""),
}


def protocol_line(link: Link, verb: str, params: tuple[str, ...]) -> str:
    """Raise `ValueError` if a parameter could change the line's meaning."""
    line = format_line(verb, [*params[:-1], *map(one_line, params[-1:])])
    return cut(line, LINE_MAX_BYTES, link.config[ENCODING])[0]


def next_line(link: Link, target: str, kind: int, text: str) -> tuple[str, str, str]:
    """Return a message's next line, the text in it, and the text left over."""
    verb, before, after = _FRAMES[kind]
    head = f"{verb} {target} :{before}"
    if "CNOTICE" in link.state.isupport.tokens and (channel := voiced_with(link, target)):
        head = f"C{verb} {target} {channel} :{before}"
    is_risky = kind == Kind.MESSAGE and _could_command_a_bot(link, text)
    shield = ZERO_WIDTH_SPACE if is_risky else ""
    text, rest = cut(shield + text, _capacity(link, head + after), link.config[ENCODING])
    return f"{head}{text}{after}", text, rest


def _capacity(link: Link, frame: str) -> int:
    # Others get the line with our mask in front, and it must still fit.
    source = link.state.me.source
    used = len(f":{source} {frame}".encode(link.config[ENCODING], "replace"))
    used += 0 if "@" in source else UNKNOWN_ADDRESS_BYTES
    return max(16, LINE_MAX_BYTES - used)


def voiced_with(link: Link, nick: str) -> str:
    """Name a channel shared with this nick where the bot has voice or ops.

    Such a channel exempts the nick from the server's limit on new targets.
    """
    state = link.state
    user = state.user(nick)
    shared = user.channels if user else ()
    return next((each.name for each in shared if state.has_status(each, state.me, "v")), "")


def _could_command_a_bot(link: Link, text: str) -> bool:
    """Bots obey a prefix, or their own name before a colon or a comma."""
    config, fold = link.config, link.state.isupport.fold
    text = strip_formatting(text).lstrip()
    if starts_command(text, OTHER_BOTS_PREFIXES + config[COMMAND_CHAR]):
        return True
    name, mark, _ = text.replace(",", ":", 1).partition(":")
    bots = (SERVICES_BOT, *config[BOT_NICKS])
    return bool(mark) and fold(name.strip("@ ")) in map(fold, bots)
