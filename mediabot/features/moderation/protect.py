"""+Protect. A flood earns a warning, the next a kick, the next a timed ban.

Counts and strikes belong to a `user@host`, so a new nick or connection sheds neither.
No text is kept, only the hash of each person's last line.
"""

import re
from collections import deque

from mediabot.plugin import (
    Bot,
    Recent,
    Refusal,
    Room,
    Setting,
    Text,
    Unavailable,
    User,
    Visit,
    events,
    render,
    strip_formatting,
)
from mediabot.services.channel_ops import channel_ops

from . import BAN_LEVEL, PROTECT, feature, settings, targets
from .moderator import Moderator
from .queries import Ban
from .ranks import has_ops, is_operator, rank_of

MESSAGE_SECONDS = 8
REPEAT_SECONDS = 30
JOIN_SECONDS = 60
NICK_SECONDS = 60
CLONES_FACTOR = 4  # A host whose user names are unproven may join so many times more than one.
CALM_SECONDS = 1800  # So long without a flood clears the strikes.
KICK_SECONDS = 15  # Lines that were already on their way during a kick earn nothing more.
SPLIT_SECONDS = 6 * 3600  # A return after a longer netsplit counts as a join.
SHORTEST_HIGHLIGHT = 3  # Shorter nicks are also ordinary words.
WARNINGS = (3, 10)  # In one channel, in so many seconds. Further strikes count unannounced.
NO_OPS_SECONDS = 600  # Between complaints that the bot cannot act.
TRACKED_MAX = 5000  # Talkers, counters, offenders and split clients, each. The oldest goes.

_NETSPLIT = re.compile(r"[\w*-]+(?:\.[\w*-]+)+ [\w*-]+(?:\.[\w*-]+)+")
_PUNCTUATION = b"!\"#$%&'()*+,./:;<=>?@~"  # All that no nick holds.
_AS_SPACES = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))

_LINES = Text("too many lines")
_REPEATS = Text("repeating")
_JOINS = Text("too many joins")
_NICKS = Text("too many nick changes")
_HIGHLIGHTS = Text("mass highlight")

Key = tuple[int, str]  # A room's id, and a `user@host` or a mask.


class _Talker:
    __slots__ = ("last_line", "lines", "repeats")

    def __init__(self) -> None:
        self.lines: deque[float] = deque()
        self.repeats: deque[float] = deque()
        self.last_line = 0


class _Offender:
    __slots__ = ("being_kicked", "last_at", "strikes")

    def __init__(self) -> None:
        self.strikes = 0
        self.last_at = 0.0
        self.being_kicked: User | None = None


def _overflows(times: deque[float], now: float, most: int, seconds: float) -> bool:
    """Count one event. After a flood, the count starts afresh."""
    times.append(now)
    if len(times) <= most:
        return False
    if now - times.popleft() >= seconds or not most:
        return False
    times.clear()
    return True


def _key(room: Room, user: User) -> Key:
    return room.id, user.source.partition("!")[2]


def _is_exempt(room: Room, user: User) -> bool:
    return user is room.network.state.me or is_operator(room, user) or rank_of(room, user) >= 0


def _highlights(room: Room, text: str, most: int) -> bool:
    if not most or len(text) <= most * SHORTEST_HIGHLIGHT:
        return False
    words = strip_formatting(text).encode().translate(_AS_SPACES).decode()
    state = room.network.state
    named = state.users.keys() & state.isupport.fold(words).split()
    if len(named) <= most:
        return False
    users = (state.users[key] for key in named if len(key) >= SHORTEST_HIGHLIGHT)
    return sum(room.channel in user.channels for user in users) > most


class Protector:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._now = bot.loop.clock.monotonic
        self._talkers: Recent[Key, _Talker] = Recent(TRACKED_MAX)
        self._counts: Recent[tuple[Setting[int], Key], deque[float]] = Recent(TRACKED_MAX)
        self._offenders: Recent[Key, _Offender] = Recent(TRACKED_MAX)
        self._split: Recent[Key, float] = Recent(TRACKED_MAX)

    def hear(self, room: Room, user: User, text: str) -> bool:
        """Count a line, and tell whether it makes a flood."""
        config, now, key = self._bot.config, self._now(), _key(room, user)
        talker = self._talkers.get(key)
        if talker is None:
            talker = self._talkers[key] = _Talker()
        line = hash(text.lower().strip())
        if line != talker.last_line or not text:
            talker.last_line = line
            talker.repeats.clear()
        if _overflows(talker.repeats, now, config[settings.MAX_REPEATS], REPEAT_SECONDS):
            flood = _REPEATS
        elif _overflows(talker.lines, now, config[settings.MAX_MESSAGES], MESSAGE_SECONDS):
            flood = _LINES
        elif _highlights(room, text, config[settings.MAX_HIGHLIGHTS]):
            flood = _HIGHLIGHTS
        else:
            return False
        del self._talkers[key]
        return self._strike(room, user, flood)

    def joined(self, room: Room, user: User) -> None:
        key, fold = _key(room, user), room.network.fold
        if self._now() < self._split.pop((room.id, user.source), 0.0):
            return
        if offender := self._offenders.get((room.id, fold(self._mask(room, user)))):
            offender.being_kicked = None
        host, is_unproven = f"*!*@{user.host}", user.ident[:1] == "~" and not user.account
        if self._counts_too_many(settings.MAX_JOINS, key, JOIN_SECONDS):
            self._strike(room, user, _JOINS)
        elif is_unproven and self._counts_too_many(
            settings.MAX_JOINS, (room.id, fold(host)), JOIN_SECONDS, CLONES_FACTOR
        ):
            self._strike(room, user, _JOINS, host)

    def renamed(self, room: Room, user: User) -> None:
        if self._counts_too_many(settings.MAX_NICK_CHANGES, _key(room, user), NICK_SECONDS):
            self._strike(room, user, _NICKS)

    def split_off(self, room: Room, user: User) -> None:
        self._split[room.id, user.source] = self._now() + SPLIT_SECONDS

    def _counts_too_many(
        self, limit: Setting[int], key: Key, seconds: float, factor: int = 1
    ) -> bool:
        times = self._counts[limit, key] = self._counts.get((limit, key)) or deque()
        return _overflows(times, self._now(), self._bot.config[limit] * factor, seconds)

    def _mask(self, room: Room, user: User) -> str:
        return targets.mask_of(room.network.state.isupport, user.source)

    def _strike(self, room: Room, user: User, flood: Text, mask: str = "") -> bool:
        if room.channel is None or _is_exempt(room, user):
            return False
        mask = mask or self._mask(room, user)
        key, now = (room.id, room.network.fold(mask)), self._now()
        offender = self._offenders[key] = self._offenders.get(key) or _Offender()
        if offender.being_kicked is user and now < offender.last_at + KICK_SECONDS:
            return True
        offender.strikes = 1 if now > offender.last_at + CALM_SECONDS else offender.strikes + 1
        offender.last_at = now
        action = ("warn", "kick", "ban")[min(offender.strikes, 3) - 1]
        if action == "warn":
            self._warn(room, user, flood)
        elif not has_ops(room):
            action = "no_ops"
            self._complain(room)
        else:
            offender.being_kicked = user
            reason = render(Text("Flood: {flood}", flood=flood), room.language)
            if action == "kick":
                self._kick(room, user, reason)
            else:
                self._bot.scope(feature.name).spawn(self._ban(room, user, mask, flood, reason))
        self._bot.diagnose("protect", action=action)
        return True

    def _warn(self, room: Room, user: User, flood: Text) -> None:
        if self._bot.limits.take(("protect warning", room.id), *WARNINGS):
            nick, visit = user.nick, Visit(room, PROTECT)
            account = self._bot.logins.account_of(room.network, user)
            chosen = self._bot.directory.snapshot.language_of(account)
            warning = Text(
                "Please stop flooding {channel} ({flood}), or I will kick you.",
                channel=room.name,
                flood=flood,
            )
            room.network.outbox.say(
                nick,
                render(warning, chosen or room.language),
                notice=True,
                guard=lambda: visit.veto() or ("reader_left" if user.nick != nick else None),
            )

    def _complain(self, room: Room) -> None:
        if self._bot.limits.take(("protect without ops", room.id), 1, NO_OPS_SECONDS):
            Visit(room, PROTECT).say(Text("I cannot stop this flood: I am not an operator here."))

    def _kick(self, room: Room, user: User, reason: str) -> None:
        def guard() -> str | None:
            is_due = room.has(PROTECT) and has_ops(room) and not _is_exempt(room, user)
            return None if is_due else "not_needed"

        channel_ops(room).kick(user, reason, guard=guard, automatic=True)

    async def _ban(self, room: Room, user: User, mask: str, flood: Text, reason: str) -> None:
        moderator, isupport = self._bot.service(Moderator), room.network.state.isupport
        try:
            await moderator.records.load()
            hit = targets.hit_among(isupport, mask, room.channel.members if room.channel else ())
            # A flooder may share a host with somebody exempt, who must not be locked out.
            if not any(_is_exempt(room, each) for each in hit) and targets.read(isupport, mask):
                now, why = int(self._bot.now()), render(flood, room.language)
                ban = Ban(
                    *(room.id, "ban", isupport.fold(mask), "b", mask, user.nick, BAN_LEVEL, why),
                    *("+Protect", now, now + self._bot.config[settings.BAN_MINUTES] * 60, mask),
                )
                former = moderator.records.find(ban)
                if former and former.in_force(now):  # A person's own ban is not cut short.
                    ban = former
                moderator.ban(room, ban, hit, automatic=True)
                return
        except (Refusal, Unavailable):
            self._bot.diagnose("protect", action="ban_failed")
        self._kick(room, user, reason)


def said(bot: Bot, event: events.Said) -> None:
    if bot.service(Protector).hear(event.room, event.user, event.text):
        event.claimed = True


def spoke(bot: Bot, event: events.Noticed | events.Unheeded) -> None:
    bot.service(Protector).hear(event.room, event.user, event.text)


def joined(bot: Bot, event: events.Joined) -> None:
    bot.service(Protector).joined(event.room, event.user)


def renamed(bot: Bot, room: Room, user: User) -> None:
    bot.service(Protector).renamed(room, user)


def quit_(bot: Bot, room: Room, event: events.Quit) -> None:
    if _NETSPLIT.fullmatch(event.reason):
        bot.service(Protector).split_off(room, event.user)
