"""Lets a channel's filters use the roster and the sanctions of +Protect, even if it is off."""

from mediabot.plugin import BRIDGE_NICKS, Recent, Room, Text, User

from ..ranks import has_ops
from . import PROTECT, watch
from .floods import Floods
from .roster import TRACKED_MAX, Member, Offender, is_staff
from .rules import Rules

SAME_OFFENCE_SECONDS = 3  # Lines so close together are one paste, and earn one sanction.


class FilterEnforcer(Floods):
    """A `services.enforcement.Enforcer`. Its strikes are counted apart from those for floods."""

    author = "+filters"

    def __init__(self, room: Room) -> None:
        super().__init__(room, room.network.bot.service(Rules).of(room))
        self._roster = watch.of(room).roster
        self._offenders: Recent[Member, Offender] = Recent(TRACKED_MAX)

    def joined(self, user: User) -> None:
        if offender := self._offenders.get(self._roster.member(user)):
            offender.being_kicked = None
        if not self._room.has(PROTECT):
            self._roster.arrive(user)

    def spoke(self, user: User) -> None:
        if not self._room.has(PROTECT):
            member = self._roster.member(user)
            if not member.line_count:
                member.calm_since = self._room.network.heard_at
            member.line_count += 1

    def is_staff(self, user: User) -> bool:
        return is_staff(self._room, user)

    def is_stranger(self, user: User) -> bool:
        return not self._roster.judge(user, self._roster.member(user))

    def punish(self, user: User, action: str, why: Text) -> None:
        member = self._roster.member(user)
        if user.key in map(self._room.network.fold, self._bot.config[BRIDGE_NICKS]):
            action = "report"  # Kicking a bridge would cut off everybody whom it relays.
        if action != "report" and not has_ops(self._room):
            action = "warn"
        is_removal = action in {"kick", "ban"}
        if is_removal or self._bot.limits.take(("offence", member), 1, SAME_OFFENCE_SECONDS):
            member.calm_since = self._room.network.heard_at
            offender = self._offenders[member] = self._offenders.get(member) or Offender()
            self.sanction(user, offender, action, why)

    def _warning(self, why: Text) -> Text:
        return Text("That is not allowed in {channel}: {why}.", channel=self._room.name, why=why)

    def _reason(self, why: Text) -> Text:
        return Text("Not allowed here: {why}", why=why)
