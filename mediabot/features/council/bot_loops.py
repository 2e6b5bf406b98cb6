"""Detects an endless exchange with another bot.

The signs are the same words again and again, or a long chain of quick replies. The council then
stays silent for a minute, which leaves the other bot nothing to reply to.
"""

from collections import deque
from collections.abc import Hashable

from mediabot.plugin import Clock, Recent

REPEATS_MAX = 5  # This many identical lines in one chain count as a loop.
CHAIN_MAX = 10
CHAIN_SECONDS = 15  # A line this soon after the bot's last one continues the chain.
PAUSE_SECONDS = 60
ASKERS_MAX = 500


class _Chain:
    def __init__(self) -> None:
        self.lines: deque[int] = deque(maxlen=CHAIN_MAX)
        self.answered_at: float | None = None
        self.paused_until = 0.0


class LoopGuard:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._chains: Recent[Hashable, _Chain] = Recent(ASKERS_MAX)

    def is_looping(self, asker: Hashable, text: str) -> bool:
        """Take note of a line, and tell whether it must go unanswered."""
        now = self._clock.monotonic()
        chain = self._chains[asker] = self._chains.get(asker) or _Chain()
        if now < chain.paused_until:
            return True
        if chain.answered_at is None or now - chain.answered_at > CHAIN_SECONDS:
            chain.lines.clear()
        if len(chain.lines) == CHAIN_MAX or chain.lines.count(hash(text)) >= REPEATS_MAX:
            chain.paused_until, chain.answered_at = now + PAUSE_SECONDS, None
            return True
        chain.lines.append(hash(text))
        return False

    def answered(self, asker: Hashable) -> None:
        if chain := self._chains.get(asker):
            chain.answered_at = self._clock.monotonic()
