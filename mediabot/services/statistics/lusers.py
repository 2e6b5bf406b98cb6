"""Reads the replies to LUSERS.

A sample holds only the counters of one set of replies. A number in a sentence is identified by the
word after it, never by its position, so an unknown wording yields nothing.
"""

import re
from collections.abc import Sequence

from mediabot.i18n import Text
from mediabot.text import strip_formatting

NUMERICS = ("251", "252", "253", "254", "255", "265", "266")
BURST_MAX_SECONDS = 20  # Replies that stretch past this make no sample.
COUNTER_NAMES = {
    "users": Text("Users"),
    "visible_users": Text("Visible"),
    "invisible_users": Text("Invisible"),
    "channels": Text("Channels"),
    "servers": Text("Servers"),
    "operators": Text("IRC operators"),
    "unknown_connections": Text("Unknown connections"),
    "local_users": Text("Local users"),
    "local_servers": Text("Local links"),
    "local_users_max": Text("Local record"),
    "global_users": Text("Global users"),
    "users_max": Text("User record"),
}

_NUMBER = r"(?<![\d.,-])([0-9]{1,3}(?:,[0-9]{3}){1,2}|[0-9]{1,9})(?![.,]?\d)"
_BY_PLACE = {
    "252": ("operators",),
    "253": ("unknown_connections",),
    "254": ("channels",),
    "265": ("local_users", "local_users_max"),
    "266": ("global_users", "users_max"),
}


class Burst:
    """The replies to one LUSERS. No numeric marks their end."""

    def __init__(self, now: float) -> None:
        self._began = self._ended = now
        self._replies: dict[str, dict[str, int]] = {}

    @property
    def complete(self) -> bool:
        return "255" in self._replies or "266" in self._replies

    def takes(self, numeric: str) -> bool:
        """Tell whether a reply can be part of this burst rather than the start of the next."""
        opens = numeric == "251" or (numeric < "255" and self.complete)
        return not opens and numeric not in self._replies

    def add(self, numeric: str, params: Sequence[str], now: float) -> None:
        """`params` are those after our own nick."""
        self._replies[numeric] = _read(numeric, strip_formatting(" ".join(params)).lower())
        self._ended = now

    def counts(self) -> dict[str, int]:
        """Return the sample, or nothing if the burst does not make one."""
        counts: dict[str, int] = {}
        for numeric in sorted(self._replies):  # 265 overrides 255.
            counts |= self._replies[numeric]
        if "global_users" in counts:
            counts.setdefault("users", counts["global_users"])
        prompt = self._ended - self._began <= BURST_MAX_SECONDS
        return counts if self.complete and prompt and "users" in counts else {}


def _read(numeric: str, text: str) -> dict[str, int]:
    if numeric in _BY_PLACE:
        numbers = (int(digits.replace(",", "")) for digits in re.findall(_NUMBER, text))
        return dict(zip(_BY_PLACE[numeric], numbers, strict=False))
    pairs = re.findall(_NUMBER + r" +(user|client|invisible|server)", text)
    found = {word: int(digits.replace(",", "")) for digits, word in reversed(pairs)}
    people, servers = found.get("user", found.get("client")), found.get("server")
    if numeric == "255":
        counts = {"local_users": people, "local_servers": servers}
    elif people is not None and "invisible" in found:
        hidden = found["invisible"]
        counts = {"users": people + hidden, "visible_users": people, "invisible_users": hidden}
        counts["servers"] = servers
    else:  # As in "5 users and 2 services": the first number is everybody.
        counts = {"users": people, "servers": servers}
    return {name: count for name, count in counts.items() if count is not None}
