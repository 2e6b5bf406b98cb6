"""Every threshold of +Protect, with its action. A channel may have its own of each.

    most, action = bot.service(Rules).of(room)[LINES]
    await bot.service(Rules).change(room, RULES["lines"], Limit(10, "kick"))

A rule is broken by more than `most` in its `seconds`. The action "off" turns it off.
"""

from collections.abc import Mapping
from typing import NamedTuple

from mediabot.plugin import Bot, Room, Setting, Subscription, Text, events

from .. import feature, settings
from . import queries

# What a rule may do. The first of each is the default, unless the rule names another.
AGAINST_ONE = ("escalate", "warn", "kick", "ban", "report", "off")
AGAINST_WAVE = ("ban", "kick", "lock", "report", "off")  # "ban" and "kick" also lock.
AGAINST_OPERATOR = ("deop", "kick", "report", "off")


class Limit(NamedTuple):
    most: int
    action: str = ""


class Rule:
    """One threshold.

    A rule with no `actions` is a plain value. If its default is a setting, 0 turns the rule off.
    """

    def __init__(
        self,
        name: str,
        why: Text,
        default: int | Setting[int],
        seconds: float = 0,
        actions: tuple[str, ...] = (),
        action: str = "",
    ) -> None:
        self.name = name
        self.why = why
        self.default = default
        self.seconds = seconds
        self.actions = actions
        self.action = action or "".join(actions[:1])


LINES = Rule("lines", Text("too many lines"), settings.MAX_MESSAGES, 8, AGAINST_ONE)
REPEATS = Rule("repeats", Text("repeating"), settings.MAX_REPEATS, 30, AGAINST_ONE)
JOINS = Rule("joins", Text("too many joins"), settings.MAX_JOINS, 60, AGAINST_ONE)
NICKS = Rule("nicks", Text("too many nick changes"), settings.MAX_NICK_CHANGES, 60, AGAINST_ONE)
HIGHLIGHTS = Rule("highlights", Text("mass highlight"), settings.MAX_HIGHLIGHTS, 0, AGAINST_ONE)

COPIES = Rule("copies", Text("the same text from several strangers"), 2, 30, AGAINST_WAVE)
FLOODERS = Rule("flooders", Text("several strangers flooding at once"), 2, 30, AGAINST_WAVE)
CHATTER = Rule("chatter", Text("many strangers talking fast"), 4, 20, AGAINST_WAVE, "lock")
VOLUME = Rule("volume", Text("a flood of lines from strangers"), 40, 5, AGAINST_WAVE, "lock")
ARRIVALS = Rule("arrivals", Text("a flood of joins"), 60, 10, AGAINST_WAVE, "lock")
CHURN = Rule("churn", Text("a flood of parts or nick changes"), 10, 10, AGAINST_WAVE, "lock")

BETRAYALS = Rule("betrayals", Text("turning on the staff or on me"), 0, 60, AGAINST_OPERATOR)
REMOVALS = Rule("removals", Text("removing many people"), 3, 30, AGAINST_OPERATOR)

BAN_MINUTES = Rule("ban_minutes", Text("the length of an automatic ban"), settings.BAN_MINUTES)
LOCK_SECONDS = Rule("lock_seconds", Text("the length of a first lock"), 50)
NEWCOMER_SECONDS = Rule("newcomer_seconds", Text("how long somebody is a newcomer"), 120)
REGULAR_LINES = Rule("regular_lines", Text("the logged lines that make a regular"), 20)
REGULAR_FACTOR = Rule("regular_factor", Text("how many times more a regular may do"), 3)
PASTE_LINES = Rule("paste_lines", Text("the further lines that belong to one paste"), 20)

RULES = {
    rule.name: rule
    for rule in (
        *(LINES, REPEATS, JOINS, NICKS, HIGHLIGHTS),
        *(COPIES, FLOODERS, CHATTER, VOLUME, ARRIVALS, CHURN),
        *(BETRAYALS, REMOVALS),
        *(BAN_MINUTES, LOCK_SECONDS, NEWCOMER_SECONDS, REGULAR_LINES, REGULAR_FACTOR, PASTE_LINES),
    )
}
Limits = Mapping[Rule, Limit]


class Rules:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._own: dict[tuple[int, str], Limit] = {}  # By room id and rule name.
        self._limits: dict[int, dict[Rule, Limit]] = {}
        scope = bot.scope(feature.name)
        bot.bus.add(Subscription(events.Reloaded, lambda _: self._refresh(), scope))
        scope.spawn(self.load())

    def of(self, room: Room) -> Limits:
        """Return a channel's limits. The mapping stays up to date, so it may be kept."""
        if room.id not in self._limits:
            self._limits[room.id] = self._current(room.id)
        return self._limits[room.id]

    async def change(self, room: Room, rule: Rule, limit: Limit | None) -> None:
        """Give a channel its own limit, or with None the default again."""
        if limit and (limit.most < 0 or limit.action not in (rule.actions or ("",))):
            raise ValueError(limit)
        await self._bot.db.write(queries.set_limit, room.id, rule.name, limit)
        await self.load()

    async def load(self) -> None:
        rows = await self._bot.db.read(queries.limits)
        self._own = {(room_id, name): Limit(most, action) for room_id, name, most, action in rows}
        self._refresh()

    def _refresh(self) -> None:
        for room_id, limits in self._limits.items():
            limits.update(self._current(room_id))

    def _current(self, room_id: int) -> dict[Rule, Limit]:
        own = self._own
        return {
            rule: own.get((room_id, name)) or self._default(rule) for name, rule in RULES.items()
        }

    def _default(self, rule: Rule) -> Limit:
        if isinstance(rule.default, int):
            return Limit(rule.default, rule.action)
        most = self._bot.config[rule.default]
        return Limit(most, rule.action if most else "off")
