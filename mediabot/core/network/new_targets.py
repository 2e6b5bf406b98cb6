"""Holds messages back while the server rations new targets.

Solanum, UnrealIRCd and ircu let a client write first to only a few people. Each refusal lengthens
the wait, and ircu soon stops saying that it refuses. So after one refusal, no other new nick is
tried until the wait is over.
"""

from collections.abc import Callable

from mediabot.core.network.framing import voiced_with
from mediabot.core.network.outgoing import Link, Outgoing
from mediabot.runtime.limits import Recent
from mediabot.runtime.loop import Loop, Timer

HELD_MAX_SECONDS = 600  # Then a message is dropped.
TARGETS_MAX = 200  # Messages to further targets are dropped.
MESSAGES_MAX = 40  # For one target. The newest is dropped.
KNOWN_MAX = 10  # The latest targets, which the server is likely to remember.


class NewTargets:
    def __init__(
        self,
        link: Link,
        loop: Loop,
        resend: Callable[[Outgoing], None],
        drop: Callable[[Outgoing, str], None],
    ) -> None:
        self.held: dict[str, list[Outgoing]] = {}  # By folded target, the longest held first.
        self.known: Recent[str, None] = Recent(KNOWN_MAX)
        self._link = link
        self._loop = loop
        self._resend = resend
        self._drop = drop
        self._interval = self._closed_until = self._restored_at = 0.0
        self._timer = Timer()

    def must_wait(self, item: Outgoing) -> bool:
        if item.key in self.held:
            return True
        if self._loop.clock.monotonic() >= self._closed_until or item.key in self.known:
            return False
        is_nick = item.target and not self._link.state.isupport.is_channel(item.target)
        return bool(is_nick) and not self._is_exempt(item)

    def note_sent(self, item: Outgoing) -> None:
        """Count a target as used. If channels share the limit, keep the last one for a channel."""
        if self._is_exempt(item):
            return
        key, family = item.key, self._link.state.isupport.family
        if family.shared_targets and key not in self.known:
            now, self._interval = self._loop.clock.monotonic(), family.new_target_seconds + 1
            spent = min(max(0, self._restored_at - now) / self._interval + 1, family.shared_targets)
            self._restored_at = now + spent * self._interval
            wait = (spent + 2 - family.shared_targets) * self._interval
            self._closed_until = max(self._closed_until, now + wait)
        self.known[key] = None

    def note_refusal(self, key: str, wait: float, interval: float) -> None:
        """The server allows one new target after `wait`, and then one each `interval`."""
        self.known.pop(key, None)
        self._interval = interval
        self._close_for(wait)

    def hold(self, item: Outgoing) -> None:
        now = self._loop.clock.monotonic()
        item.held_until = min(item.held_until, now + HELD_MAX_SECONDS)
        if item.key in self._link.state.channels:  # A late answer in a channel is of no use.
            item.held_until = min(item.held_until, item.stale_at)
        others = self.held.get(item.key, ())
        if len(others) < MESSAGES_MAX and (others or len(self.held) < TARGETS_MAX):
            self.held.setdefault(item.key, []).append(item)
            self._close_for(self._closed_until - now)
        else:
            self._drop(item, "queue_full")

    def release(self, key: str) -> bool:
        """Let messages to a target go, and tell whether any were held."""
        self.known[key] = None
        items = self.held.pop(key, [])
        for item in items:
            self._resend(item)
        return bool(items)

    def clear(self) -> list[Outgoing]:
        held, self.held = self.held, {}
        self._closed_until = self._restored_at = 0.0
        self._timer.cancel()
        self.known.clear()
        return [item for items in held.values() for item in items]

    def _is_exempt(self, item: Outgoing) -> bool:
        """The limit spares a channel where the bot has voice or ops, and that channel's members."""
        state = self._link.state
        if channel := state.channels.get(item.key):
            return state.has_status(channel, state.me, "v")
        return state.isupport.family.replies_are_free and bool(voiced_with(self._link, item.target))

    def _close_for(self, seconds: float) -> None:
        self._closed_until = self._loop.clock.monotonic() + seconds
        self._timer.cancel()
        self._timer = self._loop.call_later(seconds, self._release_next)

    def _release_next(self) -> None:
        now = self._loop.clock.monotonic()
        for key in [key for key, items in self.held.items() if items[-1].held_until < now]:
            for item in self.held.pop(key, ()):
                self._drop(item, "stale")
        if self.held:
            self._close_for(self._interval)
            self.release(next(iter(self.held)))
