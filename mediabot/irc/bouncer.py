"""Tells ZNC's own lines from the lines that it passes on from the network."""

from mediabot.irc.message import Message
from mediabot.text import lazy_pattern

OWN_SERVER = "irc.znc.in"  # It welcomes a client under this name while it has no network.

_LINK_LOST = lazy_pattern(
    r"Disconnected from IRC|IRC connection timed out|Your \S+ to \S+ got lost"
    r"|You are currently disconnected"
)


def is_own_line(message: Message) -> bool:
    """`*status`, ZNC's modules and its `***` markers have nicks that no server would allow."""
    source = message.source
    return source[:1] == "*" and "!" in source and message.verb in {"PRIVMSG", "NOTICE"}


def is_playback_marker(message: Message) -> bool:
    return message.source.startswith("***!")


def reports_link_lost(message: Message) -> bool:
    """Other modules repeat what strangers say, so only `*status` is believed."""
    text = "".join(message.params[1:2])
    return message.source.startswith("*status!") and _LINK_LOST.match(text) is not None
