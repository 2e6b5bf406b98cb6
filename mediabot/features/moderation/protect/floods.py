"""One person's floods. By default the first earns a warning, the next a kick, the next a ban."""

import sys
from bisect import bisect_left

from mediabot.plugin import Recent, Room, Text, User, span, strip_formatting
from mediabot.services.alerts import notify

from .. import targets
from ..ranks import has_ops
from . import AUTHOR, sanctions
from .reports import report
from .roster import TRACKED_MAX, Member, Times, is_staff
from .rules import BAN_MINUTES, LINES, PASTE_LINES, Limits, Rule

CALM_SECONDS = 1800  # So long without a flood clears the strikes.
KICK_SECONDS = 15  # Lines that were already on their way during a kick earn nothing more.
SHORTEST_HIGHLIGHT = 3  # Shorter nicks are also ordinary words.
WARNINGS = (3, 10)  # (warnings in one channel, seconds). Further strikes count without a warning.

_STEPS = ("warn", "kick", "ban")
_PUNCTUATION = b"!\"#$%&'()*+,./:;<=>?@~"  # All that no nick holds.
_AS_SPACES = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))


class _Offender:
    __slots__ = ("being_kicked", "last_at", "strikes")

    def __init__(self) -> None:
        self.strikes = 0
        self.last_at = 0.0
        self.being_kicked: User | None = None


def names_more_than(room: Room, text: str, most: int) -> bool:
    """Tell whether a line holds the nicks of more than so many members."""
    state = room.network.state
    spaced = strip_formatting(text).encode().translate(_AS_SPACES)
    if spaced.isascii() and spaced.count(b" ") < most and text.isprintable():
        return False  # It has too few words.
    named = state.users.keys() & state.isupport.fold(spaced.decode()).split()
    if len(named) <= most:
        return False
    users = (state.users[key] for key in named if len(key) >= SHORTEST_HIGHLIGHT)
    return sum(room.channel in user.channels for user in users) > most


class Floods:
    author = AUTHOR

    def __init__(self, room: Room, limits: Limits) -> None:
        self._room = room
        self._limits = limits
        self._bot = room.network.bot
        self._now = self._bot.loop.clock.monotonic
        self._offenders: Recent[str, _Offender] = Recent(TRACKED_MAX)  # By folded mask.

    def count(self, rule: Rule, earlier: Times, factor: int) -> tuple[Times, bool]:
        """Add an event. Return the times to keep, and whether it is a flood, which clears them."""
        now, (most, action) = self._room.network.heard_at, self._limits[rule]
        times = (*earlier[bisect_left(earlier, now - rule.seconds) :], now)
        return (times, False) if len(times) <= most * factor else ((), action != "off")

    def returned(self, user: User) -> None:
        if self._offenders and (offender := self._offenders.get(self._key(self._mask(user)))):
            offender.being_kicked = None

    def strike(self, user: User, member: Member, rule: Rule, mask: str = "") -> bool:
        """Punish a flood and return True. Staff are exempt, so for them return False."""
        if self._room.channel is None or is_staff(self._room, user):
            return False
        done = self.sanction(user, member, self._limits[rule].action, rule.why, mask)
        if done in {"warn", "report"}:
            member.paste_left = self._limits[PASTE_LINES].most if rule is LINES else 0
        return True

    def sanction(self, user: User, member: Member, action: str, why: Text, mask: str = "") -> str:
        """Carry out an action, and return what it came to."""
        mask, now = mask or self._mask(user), self._now()
        key = sys.intern(self._key(mask))  # One copy for all channels.
        offender = self._offenders[key] = self._offenders.get(key) or _Offender()
        if offender.being_kicked is user and now < offender.last_at + KICK_SECONDS:
            return "kick"
        offender.strikes = 1 if now > offender.last_at + CALM_SECONDS else offender.strikes + 1
        offender.last_at = member.has_flooded_at = now
        if action == "escalate":
            action = _STEPS[min(offender.strikes, len(_STEPS)) - 1]
        if action in {"kick", "ban"}:
            offender.being_kicked = user if has_ops(self._room) else None
            self._remove(user, why, mask if action == "ban" else "")
        else:
            self._warn(user, why, action)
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
        if not has_ops(room):
            sanctions.complain(room, [user], why)
            return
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

    def _key(self, mask: str) -> str:
        return self._room.network.fold(mask)
