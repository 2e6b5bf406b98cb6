"""Carries talk over the links.

Every line that the relay says holds a tag such as `<ann@libera>`, and no line that holds one is
carried. So a line cannot go round, however many bots relay the same channels.
"""

import re

from mediabot.plugin import (
    UNNAMED,
    Asker,
    Bot,
    Lane,
    Network,
    Plural,
    Room,
    Series,
    Text,
    Visit,
    cut,
    events,
    one_line,
    plain,
    shorten,
)

from . import queries

LINE_BYTES = 370  # Includes the channel's name, and leaves room for the bot's mask.
TEXT_MAX_BYTES = 600
NAME_MAX_BYTES = 40
WAITING_MAX = 20  # Lines, in one direction of one link. Further ones are left out.
STALE_SECONDS = 20  # A line that has waited this long is dropped, so no backlog builds up.
SPEAKER_LINES, SPEAKER_SECONDS = 12, 20  # One person cannot crowd the others out.
REPORT_SECONDS = 30  # Between notes of how many lines were left out.

_TAG = re.compile(r"<[^\s<>@]+@[\w-]+>")


def name_of(network: Network) -> str:
    """A network goes by its name in the settings or, without one, by the server's name for it."""
    announced = network.state.isupport.tokens.get("NETWORK", "") if network.name == UNNAMED else ""
    return re.sub(r"[^\w-]+", "-", announced or network.name)[:NAME_MAX_BYTES].lower()


def tag(nick: str, network: Network) -> str:
    nick = re.sub(r"[\s<>@]", "", plain(nick)) or "?"
    return f"<{shorten(nick, NAME_MAX_BYTES)}@{name_of(network)}>"


class Route:
    """One direction of a link."""

    def __init__(self, source: Room, target: Room) -> None:
        self.source, self.target = source, target
        self._bot = source.network.bot
        self._is_ended = False
        # Not logged: the target's log would file the lines under the bot's nick, where `forgetme`
        # could not find them.
        self._asker = Asker(("relay", source.id), Lane.DELIVERIES, is_logged=False)
        self._waiting = self._left_out = 0
        self._report_at = 0.0  # When dropped lines are next reported. A past time means no plan to.

    @property
    def is_linked(self) -> bool:
        return not self._is_ended and "relay" in self._bot.features

    def end(self) -> None:
        self._is_ended = True

    def carry(self, said: events.Said, is_flood: bool) -> None:
        if not self._admits(said):
            return
        head = f"{'* ' * said.is_action}{tag(said.user.nick, self.source.network)} "
        capacity = max(50, LINE_BYTES - len(f"{self.target.name}{head}".encode()))
        rest = shorten(one_line(said.text), TEXT_MAX_BYTES)
        while rest:  # Split here, so that each part has the speaker's tag and none can forge one.
            part, rest = cut(rest, capacity)
            if is_flood or self._waiting >= WAITING_MAX:
                self._count("queue_full")
            else:
                self._send(head + part)

    def _admits(self, said: events.Said) -> bool:
        """Tell whether to carry a line. Only voiced speakers are carried into a `+m` channel."""
        here, there = self.source.channel, self.target.channel
        if there is None or "m" not in there.modes:
            return True
        return here is not None and self.source.network.state.has_status(here, said.user, "v")

    def _send(self, line: str) -> None:
        clock = self._bot.loop.clock
        stale_at = clock.monotonic() + STALE_SECONDS

        def veto() -> str | None:
            if not self.is_linked:
                return "disabled"
            return "stale" if clock.monotonic() > stale_at else None

        def done(failure: str | None) -> None:
            self._waiting -= 1
            self._count(failure)

        self._waiting += 1
        Visit(self.target).say(line, guard=veto, done=done, asker=self._asker)

    def _count(self, failure: str | None) -> None:
        self._left_out += bool(failure)
        now = self._bot.loop.clock.monotonic()
        if self._left_out and now >= self._report_at and self.is_linked:
            self._report_at = now + REPORT_SECONDS
            self._bot.scope("relay").later(REPORT_SECONDS, self._report)

    def _report(self) -> None:
        """Announce how many lines were dropped. If the bot is not in the target, keep the count."""
        if self._left_out and self.is_linked and not Visit(self.target).veto():
            count, self._left_out = self._left_out, 0
            note = Plural(
                "{count} line from {channel} was left out.",
                "{count} lines from {channel} were left out.",
                count=count,
                channel=self.source.name,
            )
            self.announce(note)

    def announce(self, note: Text) -> None:
        Visit(self.target).say(Series([tag("*", self.source.network), note]))


class Relay:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._routes: dict[Room, list[Route]] = {}  # By source.

    def routes_from(self, room: Room) -> list[Route]:
        return self._routes.get(room, [])

    async def load(self) -> None:
        """Set up a route each way for every stored link whose two networks are configured."""
        links = await self._bot.db.read(queries.links)
        rooms = {room.id: room for room in self._bot.rooms()}
        old = {(each.source, each.target): each for own in self._routes.values() for each in own}
        self._routes = {}
        for first, second in links:
            if first in rooms and second in rooms:
                for ends in ((rooms[first], rooms[second]), (rooms[second], rooms[first])):
                    route = old.pop(ends) if ends in old else Route(*ends)
                    self._routes.setdefault(route.source, []).append(route)
        for route in old.values():
            route.end()

    def hear(self, said: events.Said) -> None:
        routes = self._routes.get(said.room)
        if not routes or said.from_bot or said.is_command or said.claimed:
            return
        if (words := plain(said.text)) and not _TAG.search(words):
            speaker = ("relay", said.room.id, said.user.source.partition("!")[2])
            is_flood = not self._bot.limits.take(speaker, SPEAKER_LINES, SPEAKER_SECONDS)
            for route in routes:
                route.carry(said, is_flood)
