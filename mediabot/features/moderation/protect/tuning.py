"""`protect`: shows and sets a channel's thresholds and their actions."""

from mediabot.plugin import (
    DAY_SECONDS,
    Call,
    Refusal,
    Series,
    Text,
    UsageError,
    pack,
    shorten,
    span,
)

from . import PROTECT, is_guarded, watch
from .rules import (
    BAN_MINUTES,
    BETRAYALS,
    LOCK_SECONDS,
    NEWCOMER_SECONDS,
    PASTE_LINES,
    REGULAR_FACTOR,
    REGULAR_LINES,
    RULES,
    Limit,
    Rule,
    Rules,
)

_USUAL_RANGE = (1, 1000)
_RANGES = {
    BETRAYALS: (0, 1000),
    PASTE_LINES: (0, 1000),
    BAN_MINUTES: (1, 30 * DAY_SECONDS // 60),
    LOCK_SECONDS: (10, 3600),
    NEWCOMER_SECONDS: (10, 3600),
    REGULAR_FACTOR: (1, 20),
}


async def protect(call: Call, name: str | None, *values: str | None) -> None:
    room, rules = call.room, call.bot.service(Rules)
    await rules.load()
    limits = rules.of(room)
    if name is None:
        brief = (f"{key} {limits[rule].most} {limits[rule].action}" for key, rule in RULES.items())
        hint = Text("For the meaning of one: {prefix}protect <rule>", prefix=call.prefix)
        call.page([*pack(map(str.strip, brief)), hint, *_unless_on(call)], private=True)
        return
    rule = RULES.get(name.lower().replace("-", "_"))
    if rule is None:
        raise Refusal(
            "There is no rule {name}. The rules are: {rules}",
            name=shorten(name, 40),
            rules=", ".join(RULES),
        )
    if words := [value.lower() for value in values if value]:
        call.require(call.needs)
        await rules.change(room, rule, _read_limit(rule, limits[rule], words))
        if rule is REGULAR_LINES and is_guarded(room):
            await watch.of(room).roster.load_history()
    choices = Text("The actions are: {actions}.", actions=", ".join(rule.actions))
    extra = [choices] if rule.actions and not words else []
    call.page([_describe(rule, limits[rule]), *extra, *_unless_on(call)], private=True)


def _unless_on(call: Call) -> list[Text]:
    hint = Text("None of this acts until: {prefix}chanset +Protect", prefix=call.prefix)
    return [] if call.room.has(PROTECT) else [hint]


def _read_limit(rule: Rule, present: Limit, words: list[str]) -> Limit | None:
    """Read a number, an action or both, in either order. None is the default."""
    if words == ["default"]:
        return None
    numbers = [word for word in words if word.removeprefix("-").isdecimal()]
    actions = [word for word in words if word not in numbers]
    if len(numbers) > 1 or len(actions) > 1:
        raise UsageError
    if actions and not rule.actions:
        raise Refusal("{rule} takes only a number.", rule=rule.name)
    if actions and actions[0] not in rule.actions:
        raise Refusal("The actions are: {actions}.", actions=", ".join(rule.actions))
    # Whoever gives a number to a rule that is off means to turn it on.
    kept = rule.action if present.action == "off" else present.action
    limit = Limit(int(numbers[0]) if numbers else present.most, actions[0] if actions else kept)
    least, most = _RANGES.get(rule, _USUAL_RANGE)
    if not least <= limit.most <= most and (numbers or limit.action != "off"):
        raise Refusal(
            "{rule} needs a number from {least} to {most}.", rule=rule.name, least=least, most=most
        )
    return limit


def _describe(rule: Rule, limit: Limit) -> Series:
    value: Text | str = str(limit.most)
    if limit.action == "off":
        value = limit.action
    elif rule.seconds:
        value = Text(
            "{action} at more than {most} in {duration}",
            action=limit.action,
            most=limit.most,
            duration=span(rule.seconds),
        )
    elif rule.actions:
        value = Text("{action} at more than {most}", action=limit.action, most=limit.most)
    return Series([f"{rule.name} (", rule.why, ") = ", value, "."], "")
