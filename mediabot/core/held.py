"""Private messages that wait because the server rations new targets.

Solanum, UnrealIRCd and ircu let a client write first to only a few people a minute. Anybody who
writes to the bot can be answered at once.
"""

from collections.abc import Callable
from functools import partial

from mediabot.core.outgoing import Outgoing
from mediabot.runtime.loop import Loop, Timer

RETRY_SECONDS = 65  # Solanum allows one more target each minute, and ircu one in two.
TRIES_MAX = 8  # Then the messages to that person are dropped.
TARGETS_MAX = 200  # Messages to further people are dropped.
MESSAGES_MAX = 40  # For one person. The newest is dropped.


class HeldMessages:
    def __init__(
        self, loop: Loop, resend: Callable[[Outgoing], None], drop: Callable[[Outgoing, str], None]
    ) -> None:
        self._loop = loop
        self._resend = resend
        self._drop = drop
        self.targets: dict[str, tuple[list[Outgoing], Timer]] = {}

    def hold(self, item: Outgoing) -> None:
        if item.key not in self.targets and len(self.targets) < TARGETS_MAX:
            timer = self._loop.call_later(RETRY_SECONDS, partial(self.release, item.key))
            self.targets[item.key] = [], timer
        items = self.targets[item.key][0] if item.key in self.targets else None
        item.tries += 1
        if items is None or len(items) >= MESSAGES_MAX or item.tries > TRIES_MAX:
            self._drop(item, "refused")
        else:
            items.append(item)

    def release(self, key: str) -> bool:
        """Try again now, and tell whether anything was waiting."""
        items = self._take(key)
        for item in items:
            self._resend(item)
        return bool(items)

    def clear(self) -> list[Outgoing]:
        return [item for key in list(self.targets) for item in self._take(key)]

    def _take(self, key: str) -> list[Outgoing]:
        items, timer = self.targets.pop(key, ([], Timer()))
        timer.cancel()
        return items
