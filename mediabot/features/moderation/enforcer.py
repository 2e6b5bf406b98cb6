"""Keeps banned people out, during one stay in a channel."""

import math
from collections.abc import Iterable, Sequence

from mediabot.plugin import Channel, Room, Text, User, render, sleep, span
from mediabot.services import alerts
from mediabot.services.channel_ops import channel_ops
from mediabot.services.channel_queue import Request

from . import feature, targets
from .ban_list import BanList
from .ban_records import BanRecords
from .queries import Ban
from .ranks import has_ops, rank_of

AUTHOR = "+bans"  # The author shown for kicks that keep banned people out.
MEMBERS_AT_ONCE = 50  # Checked against the bans before the loop gets a turn.


class Enforcer:
    def __init__(self, room: Room, channel: Channel) -> None:
        self.ban_list = BanList(room, channel, self._restored)
        self._room = room
        self._channel = channel
        self._bot = room.network.bot
        self._records = self._bot.service(BanRecords)
        self._to_kick: set[User] = set()  # Banned members, until the bot can kick them.

    def turns_away(self, user: User, bans: Iterable[Ban]) -> bool:
        """Apply bans to a user whose address or account is newly known. Tell whether any match."""
        found = self.enforce(user, bans)
        if has_ops(self._room) and (ban := next((b for b in found if b.kind == "ban"), None)):
            why = Text("ban {number}", number=ban.id)
            alerts.report(self._room, AUTHOR, "kick", [user], why)
        return bool(found)

    def enforce(self, user: User, bans: Iterable[Ban]) -> list[Ban]:
        """Apply these bans to a member, and return those that hit."""
        found = self._hitting(user, bans)
        for ban in found:
            self.ban_list.apply(ban)
        if excluding := [each for each in found if each.kind == "ban"]:
            self.kick(user, excluding[0], automatic=True)
        return found

    def kick(self, user: User, ban: Ban, *, automatic: bool) -> Request:
        """Kick a banned member, now or once the bot can."""
        if len(self._to_kick) > len(self._channel.members):
            self._to_kick &= self._channel.members.keys()
        self._to_kick.add(user)

        def guard() -> str | None:
            held = self._records.of_room(self._room.id)
            hitting = self._hitting(user, [held[ban.id]] if ban.id in held else [])
            if not self._extended_ban_applies(user, held.get(ban.id)) and not any(
                each.kind == "ban" for each in hitting or self._hitting(user, held.values())
            ):
                return "not_banned"
            return None if has_ops(self._room) else "no_ops"

        return channel_ops(self._room).kick(
            user, self._reason(ban), guard=guard, automatic=automatic
        )

    def review(self) -> None:
        self.ban_list.review()
        for user in [each for each in self._channel.members if each in self._to_kick]:
            self.enforce(user, self._records.of_room(self._room.id).values())

    def _extended_ban_applies(self, user: User, ban: Ban | None) -> bool:
        """`kickban` has matched an extended ban already, so only its term and level are checked."""
        return (
            ban is not None
            and targets.is_extended(self._room.network.state.isupport, ban.mask)
            and ban.in_force(self._bot.now())
            and rank_of(self._room, user) < ban.level
        )

    def _restored(self, bans: Sequence[Ban]) -> None:
        if bans:
            self._bot.scope(feature.name).spawn(self._enforce_on_members(bans))

    async def _enforce_on_members(self, bans: Sequence[Ban]) -> None:
        """Deal with whoever came in while these bans were not set."""
        for place, user in enumerate(list(self._channel.members), 1):
            self.turns_away(user, bans)
            if place % MEMBERS_AT_ONCE == 0:
                await sleep(self._bot.loop, 0)

    def _hitting(self, user: User, bans: Iterable[Ban]) -> list[Ban]:
        state, now = self._room.network.state, self._bot.now()
        identity = targets.identity(state.isupport, user)
        return [
            ban
            for ban in bans
            if targets.clue(ban.target) in identity
            and ban.in_force(now)
            and targets.hits(state.isupport, ban.target, user)
            and user is not state.me
            and rank_of(self._room, user) < ban.level
        ]

    def _reason(self, ban: Ban) -> str:
        banned = Text("Banned")
        if ban.ends_at is not None:
            left = span(math.ceil(round(self._records.seconds_left(ban)) / 60) * 60)
            banned = Text("Banned for {duration}", duration=left)
        return render(banned, self._room.language) + (f" ({ban.reason})" if ban.reason else "")
