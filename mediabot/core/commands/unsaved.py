"""Tells callers that their text was not stored, because the channel's command limit was reached.

One message in the channel names them all, so that the warnings do not become a flood themselves.
"""

from functools import partial
from typing import TYPE_CHECKING

from mediabot.core.rooms import Room, Visit
from mediabot.i18n import Text

if TYPE_CHECKING:
    from mediabot.core.bot import Bot

GATHER_SECONDS = 2
APART_SECONDS = 10  # Between two such messages in one channel.
NAMED_MAX = 60  # In one message. Further callers are not named.


class Unsaved:
    def __init__(self, bot: "Bot") -> None:
        self._bot = bot
        self._waiting: dict[Room, dict[str, None]] = {}  # Nicks, in the order that they came.

    def note(self, room: Room, nick: str) -> None:
        if room not in self._waiting:
            wait = self._bot.limits.wait(("unsaved", room.id), 1, APART_SECONDS)
            self._bot.scope("core").later(wait + GATHER_SECONDS, partial(self._say, Visit(room)))
        if len(nicks := self._waiting.setdefault(room, {})) < NAMED_MAX:
            nicks[nick] = None

    def _say(self, visit: Visit) -> None:
        self._bot.limits.take(("unsaved", visit.room.id), 1, APART_SECONDS)
        visit.say(
            Text(
                "Too many commands at once, so I did not save the last one from {nicks}. Please "
                "send it again in a moment.",
                nicks=", ".join(self._waiting.pop(visit.room)),
            )
        )
