"""Follows the talk and the comings and goings of one protected channel.

`Watch.hear` runs for every line, so a regular's line is only counted.
"""

from collections.abc import Callable
from functools import partial

from mediabot.plugin import Bot, Recent, Room, Subscription, User, events, strip_formatting

from .. import feature
from ..moderator import Moderator
from . import is_guarded
from .defence import Defence
from .floods import Floods
from .roster import (
    JUDGED_SECONDS,
    NEVER,
    TRACKED_MAX,
    Member,
    Offender,
    Roster,
    Times,
    has_at_least,
)
from .rules import (
    HIGHLIGHTS,
    JOINS,
    LINES,
    NICKS,
    REGULAR_FACTOR,
    REPEATS,
    Rule,
    Rules,
)
from .waves import FAST_TALK, Wave, Waves

CLONES_FACTOR = 4  # A host whose user names are unproven may join so many times more than one.
SHORTEST_HIGHLIGHT = 3  # Shorter nicks are also ordinary words.
PASTE_GAP_SECONDS = 3  # A longer pause ends a paste.
HISTORY_SECONDS = 3600  # Between readings of who the regulars are.
# (voiced newcomers, seconds). A channel that voices more than this voices anybody, so the further
# voices earn no trust.
VOUCHED = (2, 120)

_Evidence = Callable[[float, User, Member], Wave | None]


def of(room: Room) -> "Watch":
    watches = room.network.bot.service(_Watches).by_room
    return watches.get(room) or watches.setdefault(room, Watch(room))


class _Host(Offender):
    __slots__ = ("joins",)

    def __init__(self) -> None:
        super().__init__()
        self.joins: Times = ()


class Watch:
    def __init__(self, room: Room) -> None:
        bot = room.network.bot
        self._room = room
        self._network = room.network
        self._limits = bot.service(Rules).of(room)
        self.roster = Roster(room, self._limits)
        self.waves = Waves(self.roster, self._limits)
        self.defence = Defence(room, self.roster, self._limits)
        self._floods = Floods(room, self._limits)
        self._hosts: Recent[str, _Host] = Recent(TRACKED_MAX)
        bot.scope(feature.name).spawn(self.roster.load_history())

    def hear(self, line: events.Said | events.Noticed | events.Unheeded) -> None:
        """Count a line. Talk that is part of a flood is claimed, so that nothing answers it."""
        user, text, limits = line.user, line.text, self._limits
        now, member = self._network.heard_at, self.roster.member(user)
        if now - member.judged_at > JUDGED_SECONDS:
            self.roster.judge(user, member)
        if not member.line_count:
            member.calm_since = now
        member.line_count += 1
        if member.paste_left:
            goes_on = now - member.last_line_at < PASTE_GAP_SECONDS
            member.paste_left = member.paste_left - 1 if goes_on else 0
        member.last_line_at = now
        factor = limits[REGULAR_FACTOR].most if member.is_regular else 1
        rule = None if member.paste_left else self._count_line(now, member, text, factor)
        most_nicks = limits[HIGHLIGHTS].most * factor
        # The nick that is one too many would be in this end of the line. Most ends hold no nick.
        end = "" if rule else text[most_nicks * (SHORTEST_HIGHLIGHT + 1) :]
        if end and not self._network.state.users.keys().isdisjoint(self._words(end)):
            rule = self._count_nicks(text, most_nicks)
        is_watched = now > self.defence.powerless_until and not member.is_regular
        if is_watched and self._defend(self.waves.hear(now, user, member, text)):
            is_flood = True
        else:
            is_flood = self._punish_talk(user, member, rule) if rule else member.paste_left > 0
        if is_flood and isinstance(line, events.Said):
            line.claimed = True

    def joined(self, user: User) -> None:
        if user is self._network.state.me:
            self.defence.powerless_until = NEVER
            return
        member = self.roster.arrive(user)
        is_regular = self.roster.judge(user, member)
        member.being_kicked = None
        self.defence.admit(user, member)
        if member.split_off:
            member.split_off = False
            return
        if not is_regular and self._weigh(self.waves.joined, user, member):
            return
        member.joins, is_flood = self._floods.count(JOINS, member.joins, self._factor(member))
        if is_flood:
            self._punish(user, member, JOINS)
        elif "!~" in user.source and not user.account:
            name = user.host.lower()
            host = self._hosts[name] = self._hosts.get(name) or _Host()
            host.joins, is_flood = self._floods.count(JOINS, host.joins, CLONES_FACTOR)
            if is_flood:
                self._floods.strike(user, member, JOINS, host)

    def left(self, user: User, quit_reason: str = "") -> None:
        now, member = self._network.heard_at, self.roster.member(user)
        member.split_off = events.is_netsplit(quit_reason)
        if not (member.split_off or member.is_regular or self.roster.is_caught(member)):
            self._weigh(self.waves.left, user, member)
        member.left_at = now

    def renamed(self, user: User) -> None:
        member = self.roster.member(user)
        if not self.roster.judge(user, member):
            self._weigh(self.waves.renamed, user, member)
        factor = self._factor(member)
        member.nick_changes, is_flood = self._floods.count(NICKS, member.nick_changes, factor)
        if is_flood:
            self._punish(user, member, NICKS)

    def modes_changed(self, event: events.ModesChanged) -> None:
        network = self._network
        for adding, letter, nick in event.changes:
            if letter in network.state.isupport.status_letters and (
                user := network.state.user(nick)
            ):
                member = self.roster.member(user)
                member.judged_at = NEVER
                if user is network.state.me:
                    self.defence.powerless_until = NEVER
                if adding and self.roster.is_new(member) and not self.defence.lock.has_voiced(user):
                    key = ("vouched for", self._room.id)
                    member.is_vouched_for = network.bot.limits.take(key, *VOUCHED)

    def _count_line(self, now: float, member: Member, text: str, factor: int) -> Rule | None:
        line, limit = hash(text.lower().strip()), self._limits[LINES]
        most = limit.most * factor
        if line != member.last_line or not text:
            member.last_line, member.repeats = line, 1
            member.lines = member.lines[-most - FAST_TALK[0] :] + (now,)  # noqa: RUF005 (quicker)
        else:
            most_repeats = self._limits[REPEATS].most * factor
            member.repeats += 1
            member.lines = (*member.lines[-max(most, most_repeats) - FAST_TALK[0] :], now)
            if member.repeats > most_repeats and self._breaks(REPEATS, member, most_repeats):
                return REPEATS
        return LINES if len(member.lines) > most and self._breaks(LINES, member, most) else None

    def _breaks(self, rule: Rule, member: Member, most: int) -> bool:
        is_on = self._limits[rule].action != "off"
        return is_on and has_at_least(member.lines, most + 1, member.last_line_at - rule.seconds)

    def _words(self, text: str) -> list[str]:
        words_in = self._network.state.isupport.words_in
        return words_in(text if text.isprintable() else strip_formatting(text))

    def _count_nicks(self, text: str, most: int) -> Rule | None:
        users = self._network.state.users
        keys = (key for key in users.keys() & self._words(text) if len(key) >= SHORTEST_HIGHLIGHT)
        named = sum(self._room.channel in users[key].channels for key in keys)
        return HIGHLIGHTS if named > most and self._limits[HIGHLIGHTS].action != "off" else None

    def _punish_talk(self, user: User, member: Member, rule: Rule) -> bool:
        if not member.is_regular and self.roster.judge(user, member):
            return False  # They have become a regular since they were last judged.
        member.lines, member.repeats = (), 0
        return self._punish(user, member, rule)

    def _factor(self, member: Member) -> int:
        return self._limits[REGULAR_FACTOR].most if member.is_regular else 1

    def _punish(self, user: User, member: Member, rule: Rule) -> bool:
        flooded = partial(self.waves.flooded, is_locked=self.defence.lock.is_on)
        is_wave = not member.is_regular and self._weigh(flooded, user, member)
        return is_wave or self._floods.strike(user, member, rule)

    def _weigh(self, count: _Evidence, user: User, member: Member) -> bool:
        """Count what a stranger did towards a wave, unless the bot could do nothing about one."""
        now = self._network.heard_at
        return now > self.defence.powerless_until and self._defend(count(now, user, member))

    def _defend(self, wave: Wave | None) -> bool:
        return wave is not None and self.defence.meet(wave)


class _Watches:
    def __init__(self, bot: Bot) -> None:
        self.by_room: dict[Room, Watch] = {}
        self._bot = bot
        scope = bot.scope(feature.name)
        bot.service(Moderator)  # It loads the bans.
        bot.bus.add(Subscription(events.DirectoryChanged, self._forget_unprotected, scope))
        scope.every(HISTORY_SECONDS, self._load_histories)

    def _forget_unprotected(self, _: events.DirectoryChanged) -> None:
        protected = (room for room in self._bot.rooms() if is_guarded(room))
        self.by_room = {room: self.by_room[room] for room in protected if room in self.by_room}

    async def _load_histories(self) -> None:
        for watch in list(self.by_room.values()):
            await watch.roster.load_history()
