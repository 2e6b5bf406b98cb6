"""Switches commands off and on in a channel, and sets who may use them."""

from typing import NamedTuple

from mediabot.plugin import (
    CHANNEL_OWNER,
    Call,
    Command,
    Refusal,
    Series,
    Text,
    UsageError,
    command_rules,
    first_word,
    fold_accents,
    nearest,
    pack,
    shorten,
)
from mediabot.plugin import rule_queries as rules

RULES_MAX = 500  # In one channel. More are refused.

_LEVEL_WORDS = {"anyone": rules.ANYONE, "login": rules.LOGIN, "default": rules.USUAL}


class _Target(NamedTuple):
    key: str  # Of its rule.
    commands: list[Command]  # Those that the rule covers.


async def disable(call: Call, what: str) -> None:
    target = _target(call, what)
    await _store(call, target, rules.OFF)
    answer = Text(
        "Switched off in {channel}: {commands}.",
        channel=call.room.name,
        commands=_names(target.commands),
    )
    call.notice(Series([answer, *_same_name_as_a_topic(call, target)]))


async def enable(call: Call, what: str) -> None:
    target = _target(call, what)
    await _store(call, target, rules.USUAL)
    call.notice(
        Text(
            "Back to the usual rights in {channel}: {commands}.",
            channel=call.room.name,
            commands=_names(target.commands),
        )
    )


async def set_level(call: Call, words: str) -> None:
    what, _, word = words.rpartition(" ")
    level = _LEVEL_WORDS.get(word.lower(), int(word) if word.isdecimal() else None)
    if level is None or not what:
        raise UsageError
    if level > min(call.rank(), CHANNEL_OWNER):  # The caller could not undo a higher level.
        raise Refusal("A level goes up to your own, and to {most}.", most=CHANNEL_OWNER)
    target = _target(call, what)
    fixed = [each for each in target.commands if _stays(each, level)]
    changed = [each for each in target.commands if each not in fixed]
    stay = Text("These cannot be opened to more people: {commands}.", commands=_names(fixed))
    if not changed:
        raise Refusal(stay)
    await _store(call, target, level)
    answer = Text(
        "In {channel}, for {who}: {commands}.",
        who=who_may(level),
        channel=call.room.name,
        commands=_names(changed),
    )
    call.notice(Series([answer, *([stay] if fixed else [])]))


def list_rules(call: Call) -> None:
    items = (
        f"{name.replace(rules.TOPIC_MARK, 'topic ')}: {call.render_private(who_may(level))}"
        for name, level in sorted(call.room.rules.items())
    )
    nothing = Text("Every command is as usual in {channel}.", channel=call.room.name)
    call.page(pack(items, " | ") or [nothing], private=True)


def _target(call: Call, words: str) -> _Target:
    registry, room = call.bot.commands, call.room
    words = " ".join(fold_accents(words).lstrip(room.prefix + call.prefix).split())
    first, rest = first_word(words)
    command, extra = registry.find(words, room)
    group = [] if rest else registry.subcommands(command.name if command else first)
    if first == "topic" and rest:
        key, group = rules.TOPIC_MARK + rest, _of_topic(call, rest)
    elif command and not extra:
        key, group = command.name, [command, *group]
    elif group:
        key = group[0].name.partition(" ")[0]
    else:
        key, group = rules.TOPIC_MARK + words, _of_topic(call, words)
    if not group:
        known = [*(each.name for each in registry), *call.bot.features]
        hint = nearest(rest if first == "topic" and rest else words, known) or "commands"
        raise Refusal(
            "I have no command or topic called {name}. Try {prefix}help {hint}",
            name=shorten(words, 40),
            prefix=call.prefix,
            hint=hint,
        )
    if covered := [each for each in group if not each.is_reserved]:
        return _Target(key, covered)
    raise Refusal("That looks after accounts or the bot itself, so a channel cannot change it.")


def _of_topic(call: Call, name: str) -> list[Command]:
    return [each for each in call.bot.commands.available(call.room) if each.feature == name]


async def _store(call: Call, target: _Target, level: int) -> None:
    """Set a rule, and remove the narrower rules under it, which would otherwise override it."""
    room = call.room
    for command in target.commands:
        needs = command_rules.needs_in(command, room) or command.needs
        if (needs.channel_level or 0) > call.rank():
            raise Refusal(
                "{command} needs level {level}, which is above yours.",
                command=command.name,
                level=needs.channel_level,
            )
    changes: dict[str, int | None] = {}
    is_under_a_rule = False
    for names in map(command_rules.names_of, target.commands):
        place = names.index(target.key) if target.key in names else 0
        changes |= dict.fromkeys(names[:place])
        is_under_a_rule |= any(name in room.rules for name in names[place:] if name != target.key)
    changes[target.key] = level if level != rules.USUAL or is_under_a_rule else None
    if changes[target.key] is not None and len(room.rules.keys() - changes.keys()) >= RULES_MAX:
        raise Refusal("A channel can have {most} rules.", most=RULES_MAX)
    await call.change(rules.set_rules, room.id, changes)


def _stays(command: Command, level: int) -> bool:
    usual = command.needs.channel_level
    if usual is None:
        usual = rules.LOGIN if command.needs.level else rules.ANYONE
    is_a_change = level not in {usual, rules.USUAL}
    return is_a_change and command_rules.with_level(command.needs, level) is command.needs


def _same_name_as_a_topic(call: Call, target: _Target) -> list[Text]:
    others = [each for each in _of_topic(call, target.key) if each not in target.commands]
    if all(each.is_reserved for each in others):
        return []
    line = f"{call.prefix}disable topic {target.key}"
    return [Text("For the rest of that topic too: {command}", command=line)]


def who_may(level: int) -> Text:
    words = {
        rules.OFF: Text("nobody"),
        rules.ANYONE: Text("anyone"),
        rules.LOGIN: Text("people who have logged in"),
        rules.USUAL: Text("the usual people"),
    }
    return words.get(level, Text("level {level} and above", level=level))


def _names(commands: list[Command]) -> str:
    return shorten(", ".join(command.name for command in commands), 250)
