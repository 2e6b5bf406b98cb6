"""Tells voters that they were counted, in a few lines however many they are."""

from functools import partial

from mediabot.plugin import Bot, Call, Room, Text, Visit

from .declaration import feature

GATHER_SECONDS = 6
NOTICES_MAX = 3  # Per channel in `GATHER_SECONDS`. Further voters share one line in the channel.
NAMED_MAX = 15  # In that line. The others are counted.


class Acknowledgements:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._waiting: dict[Room, dict[str, None]] = {}  # Nicks, in the order that they voted.

    def give(self, call: Call, label: str) -> None:
        room = call.origin  # A vote that was sent in private stays secret.
        if room is None or (
            room not in self._waiting
            and self._bot.limits.take(("vote notice", room.id), NOTICES_MAX, GATHER_SECONDS)
        ):
            call.notice(Text("Your vote: {label}", label=label), private=False)
            return
        if room not in self._waiting:
            self._bot.scope(feature.name).later(GATHER_SECONDS, partial(self._say, Visit(room)))
        self._waiting.setdefault(room, {})[call.nick] = None

    def withdraw(self, room: Room) -> None:
        """Drop the confirmations that still wait, since the poll's result replaces them."""
        self._waiting.pop(room, None)

    def _say(self, visit: Visit) -> None:
        if nicks := list(self._waiting.pop(visit.room, ())):
            named, others = ", ".join(nicks[:NAMED_MAX]), len(nicks[NAMED_MAX:])
            more = Text(" and {others} more", others=others) if others else ""
            visit.say(Text("Votes counted: {named}{more}", named=named, more=more))
