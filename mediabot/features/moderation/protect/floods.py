"""One person's floods. By default the first earns a warning, the next a kick, the next a ban."""

from bisect import bisect_left

from mediabot.plugin import Room, Text, User, span
from mediabot.services.alerts import notify

from .. import targets
from ..ranks import has_ops
from . import AUTHOR, sanctions
from .reports import report
from .roster import Member, Offender, Times, is_staff
from .rules import BAN_MINUTES, LINES, PASTE_LINES, Limits, Rule

CALM_SECONDS = 1800  # Strikes are cleared after this long without a flood.
KICK_SECONDS = 15  # Lines sent before the kick arrived are not punished a second time.
WARNINGS = (3, 10)  # (warnings in one channel, seconds). Further strikes count without a warning.

_STEPS = ("warn", "kick", "ban")


class Floods:
    author = AUTHOR

    def __init__(self, room: Room, limits: Limits) -> None:
        self._room = room
        self._limits = limits
        self._bot = room.network.bot

    def count(self, rule: Rule, earlier: Times, factor: int) -> tuple[Times, bool]:
        """Add an event. Return the times to keep, and whether it is a flood, which clears them."""
        now, (most, action) = self._room.network.heard_at, self._limits[rule]
        times = (*earlier[bisect_left(earlier, now - rule.seconds) :], now)
        return (times, False) if len(times) <= most * factor else ((), action != "off")

    def strike(self, user: User, member: Member, rule: Rule, host: Offender | None = None) -> bool:
        """Punish a flood by a member, or by their whole host. For staff, only return False."""
        if self._room.channel is None or is_staff(self._room, user):
            return False
        member.calm_since, mask = self._room.network.heard_at, f"*!*@{user.host}" if host else ""
        done = self.sanction(user, host or member, self._limits[rule].action, rule.why, mask)
        if done in {"warn", "report"}:
            member.paste_left = self._limits[PASTE_LINES].most if rule is LINES else 0
        return True

    def sanction(
        self, user: User, offender: Offender, action: str, why: Text, mask: str = ""
    ) -> str:
        """Carry out an action, and return the one taken: `escalate` picks a step."""
        now = self._room.network.heard_at
        if offender.being_kicked is user and now < offender.struck_at + KICK_SECONDS:
            return "kick"
        offender.strikes = 1 if now > offender.struck_at + CALM_SECONDS else offender.strikes + 1
        offender.struck_at = now
        if action == "escalate":
            action = _STEPS[min(offender.strikes, len(_STEPS)) - 1]
        if action not in {"kick", "ban"}:
            self._warn(user, why, action)
        elif has_ops(self._room):
            offender.being_kicked = user
            self._remove(user, why, (mask or self._mask(user)) if action == "ban" else "")
        else:
            sanctions.complain(self._room, [user], why)
        return action

    def _warning(self, why: Text) -> Text:
        return Text(
            "Please stop flooding {channel} ({flood}), or I will kick you.",
            channel=self._room.name,
            flood=why,
        )

    def _reason(self, why: Text) -> Text:
        return Text("Flood: {flood}", flood=why)

    def _warn(self, user: User, why: Text, action: str) -> None:
        room = self._room
        if self._bot.limits.take(("protect warning", room.id), *WARNINGS):
            report(room, action, [user], why, author=self.author)
            if action == "warn":
                notify(room, user, self._warning(why))

    def _remove(self, user: User, why: Text, mask: str) -> None:
        room = self._room
        banned = sanctions.ban(room, user, mask, why, author=self.author) if mask else []
        reason = self._reason(why)
        if banned:
            duration = span(self._limits[BAN_MINUTES].most * 60)
            reason = Text("Banned for {duration} ({flood})", duration=duration, flood=why)
        for each in banned or [user]:
            sanctions.kick(room, each, reason)
        report(room, "ban" if banned else "kick", banned or [user], why, author=self.author)

    def _mask(self, user: User) -> str:
        return targets.mask_of(self._room.network.state.isupport, user.source)
