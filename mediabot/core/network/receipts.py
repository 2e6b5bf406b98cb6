"""Follows each line from the socket until the server has taken or refused it.

A server reads a client's lines in order. So an echo, a PONG or the reply to a query shows that
it has read every earlier line, and that any refusal of those lines has already reached us.
"""

import itertools
from collections import deque
from collections.abc import Callable, Iterator

from mediabot.core.network.outgoing import Outgoing

UNREAD_MAX = 2000  # On a server that answers no PING, older lines count as lost.
FENCE_BYTES = 2000  # Less than any fast server keeps unread for a client.
PING_TOKEN = "mediabot"


class Sent:
    """One line on its way. `item` is its message, until that line's fate is known."""

    __slots__ = ("at", "item", "logged", "needs_echo", "query", "size", "text", "token", "via")

    def __init__(
        self, at: float, size: int, item: Outgoing | None = None, text: str = "", token: str = ""
    ) -> None:
        self.at = at
        self.size = size
        self.item = item
        self.text = text
        self.token = token  # Of a PING.
        # For a query, its verb and channel. Its reply confirms earlier lines, as a PONG does.
        self.query: list[str] = []
        self.via = ""  # The channel through which a CNOTICE went.
        self.logged = False
        self.needs_echo = False  # If true, a missing echo means that the server dropped the line.


class Receipts:
    def __init__(
        self, on_said: Callable[[Outgoing, str], None], on_dropped: Callable[[Outgoing], None]
    ) -> None:
        self.unread: deque[Sent] = deque()
        self.unlogged_since: dict[str, float] = {}  # By folded target: `log_early` has work then.
        self.unconfirmed_since: float | None = None  # Of the oldest message with no PING behind it.
        self.awaits_delivery = False  # One of the messages since then is a delivery.
        self._unread_bytes = 0
        self._on_said = on_said
        self._on_dropped = on_dropped
        self._tokens = itertools.count(1)

    def add(self, sent: Sent) -> None:
        self.unread.append(sent)
        self._unread_bytes += sent.size
        if sent.item:
            sent.item.unconfirmed += 1
            self.unlogged_since.setdefault(sent.item.key, sent.at)
        if sent.token:
            self.unconfirmed_since, self.awaits_delivery = None, False
        elif sent.item:
            self.awaits_delivery |= sent.item.taken is not None
            if self.unconfirmed_since is None:
                self.unconfirmed_since = sent.at
        if len(self.unread) > UNREAD_MAX and (lost := self._pop().item):
            lost.fail("unconfirmed")

    def new_token(self) -> str:
        return f"{PING_TOKEN}{next(self._tokens)}"

    def at_fence(self, size: int, most_lines: int) -> bool:
        """Tell whether one more line would leave the server with too much to read."""
        return len(self.unread) >= most_lines or self._unread_bytes + size > FENCE_BYTES

    def would_confuse(self, item: Outgoing) -> bool:
        """A refusal names only its target, so a delivery needs a PING between it and others."""
        for sent in reversed(self.unread):
            if sent.token:
                break
            other = sent.item
            if other and other is not item and other.key == item.key:
                return bool(other.taken or item.taken)
        return False

    def ponged(self, token: str) -> Sent | None:
        ping = next((sent for sent in self.unread if sent.token == token), None) if token else None
        if ping:
            self.read_through(ping)
        return ping

    def replied(self, query: list[str]) -> Sent | None:
        asked = next((sent for sent in self.unread if sent.query == query), None)
        if asked:
            self.read_through(asked)
        return asked

    def echoed(self, key: str, text: str) -> Sent | None:
        """Confirm the echoed line. If no text matches, assume that the oldest was rewritten."""
        echo = min(self._to(key), key=lambda sent: sent.text.strip() != text.strip(), default=None)
        if echo:
            echo.text, echo.needs_echo = text, False
            self.read_through(echo)
        return echo

    def refused(self, key: str | None, *, oldest: bool) -> tuple[Outgoing, str] | None:
        """Return the message and the line that were refused. A `key` of None is any target."""
        unanswered = itertools.takewhile(lambda sent: not sent.token, self.unread)
        suspects = [sent for sent in unanswered if sent.item and key in {None, sent.item.key}]
        sent = suspects[0 if oldest else -1] if suspects else None
        if sent is None or (item := sent.item) is None:
            return None
        sent.item = None
        item.unconfirmed -= 1
        return item, sent.text

    def refused_via(self, channel_key: str, nick_key: str | None) -> Outgoing | None:
        """Return the CNOTICE that failed because we, or its reader, have lost that channel."""
        for sent in self.unread:
            if sent.via == channel_key and (item := sent.item) and nick_key in {None, item.key}:
                sent.item = None
                return item
        return None

    def log_early(self, key: str, sent_before: float) -> None:
        """Report lines to a target as said, since their refusal would have come by now."""
        if self.unlogged_since.get(key, sent_before) >= sent_before:
            return
        del self.unlogged_since[key]
        for sent in list(self._to(key)):  # A listener may send more.
            if sent.at >= sent_before:
                self.unlogged_since[key] = sent.at
                return
            self._log(sent)

    def read_through(self, last: Sent) -> None:
        read = [self._pop()]
        while read[-1] is not last:
            read.append(self._pop())
        newest_first = itertools.takewhile(lambda sent: not sent.token, reversed(self.unread))
        self.unconfirmed_since = min((sent.at for sent in newest_first if sent.item), default=None)
        self.awaits_delivery &= self.unconfirmed_since is not None
        for sent in read:
            if sent.item and sent.needs_echo:
                self._on_dropped(sent.item)
            elif item := sent.item:
                self._log(sent)
                item.unconfirmed -= 1
                if not item.unconfirmed and not item.text:
                    item.report_taken()

    def clear(self) -> list[Outgoing]:
        items = [sent.item for sent in self.unread if sent.item]
        self.unread.clear()
        self.unlogged_since.clear()
        self._unread_bytes, self.unconfirmed_since, self.awaits_delivery = 0, None, False
        return items

    def _to(self, key: str) -> Iterator[Sent]:
        return (sent for sent in self.unread if sent.item and sent.item.key == key)

    def _log(self, sent: Sent) -> None:
        if sent.item and not sent.logged:
            sent.logged = True
            if sent.item.asker is None or sent.item.asker.is_logged:
                self._on_said(sent.item, sent.text)

    def _pop(self) -> Sent:
        sent = self.unread.popleft()
        self._unread_bytes -= sent.size
        if not self.unread:
            self.unlogged_since.clear()
        return sent
