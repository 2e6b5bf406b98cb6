"""Tells replayed history from live talk, so that an old command never runs again."""

import time

from mediabot.irc.message import Message
from mediabot.runtime.limits import Recent

OPEN_BATCHES_MAX = 256
SKEW_SECONDS = 60  # Allowed between our clock and a server that has not yet shown its own.

_REPLAYS = frozenset({"chathistory", "draft/chathistory", "znc.in/playback"})


class History:
    """History comes in a replay batch or between ZNC's markers, or is dated before we arrived."""

    def __init__(self, now: float) -> None:
        self._replays: Recent[str, None] = Recent(OPEN_BATCHES_MAX)
        # Server times have one fixed form, so they compare as text.
        self._connected = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(now - SKEW_SECONDS))
        self._joined: dict[str, str] = {}
        self.marked_channel = ""  # The one whose playback ZNC has begun, and not yet ended.

    def welcomed(self, message: Message) -> None:
        self._connected = message.tags.get("time", self._connected)

    def joined(self, channel_key: str, message: Message) -> None:
        self._joined[channel_key] = message.tags.get("time", self._connected)

    def left(self, channel_key: str) -> None:
        self._joined.pop(channel_key, None)

    def batch(self, message: Message) -> None:
        sign, reference = message.params[0][:1], message.params[0][1:]
        if sign == "-":
            self._replays.pop(reference, None)
        elif _REPLAYS.intersection(message.params[1:2]) or self.in_replay(message):
            self._replays[reference] = None

    def marker(self, message: Message) -> None:
        """Markers come in pairs. ZNC translates their words, so those are not read."""
        channel = "".join(message.params[:1]).lower()
        self.marked_channel = "" if channel == self.marked_channel else channel

    def in_replay(self, message: Message) -> bool:
        if message.tags.get("batch") in self._replays:
            return True
        if not self.marked_channel or message.verb not in {"PRIVMSG", "NOTICE"}:
            return False
        # The target may be spelt in another letter case, or as `@#channel`.
        return "".join(message.params[:1]).lower().endswith(self.marked_channel)

    def predates(self, message: Message, channel_key: str) -> bool:
        sent = message.tags.get("time")
        return sent is not None and sent < self._joined.get(channel_key, self._connected)
