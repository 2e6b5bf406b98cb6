"""Applies a channel's own rules to a command: switched off, or given another level.

A rule never applies to a command that protects accounts, other channels or the host. A reserved
command takes no rule at all, and one that manages the channel cannot be opened to more people.
"""

from mediabot.core.accounts.rights import ANYONE, LOGIN, LOGIN_OR_LEVEL, Needs, channel_level
from mediabot.core.commands.registry import Command
from mediabot.core.rooms import Room
from mediabot.store import rules

MANAGING_LEVEL = 400  # From here on, a level is lowered only if its `Needs` allows that.


def names_of(command: Command) -> tuple[str, ...]:
    """Return the names under which a rule can cover a command, the one that wins first."""
    return command.name, command.name.partition(" ")[0], rules.TOPIC_MARK + command.feature


def needs_in(command: Command, room: Room | None) -> Needs | None:
    """Return what a command needs in a channel, or None if it is switched off there."""
    if room is None or not room.rules or command.is_reserved:
        return command.needs
    level = next(
        (room.rules[name] for name in names_of(command) if name in room.rules), rules.USUAL
    )
    return None if level == rules.OFF else with_level(command.needs, level)


def with_level(usual: Needs, level: int) -> Needs:
    """Return a command's needs under a rule. A rule that lowers them too far is ignored."""
    if level == rules.USUAL:
        return usual
    if usual.channel_level is None:
        is_fixed = usual is not ANYONE and level == rules.ANYONE
    else:
        is_managing = usual.channel_level >= MANAGING_LEVEL and not usual.may_be_lowered
        is_fixed = is_managing and level < usual.channel_level
    if is_fixed:
        return usual
    if level < 0:
        login = LOGIN if usual is LOGIN else LOGIN_OR_LEVEL
        return ANYONE if level == rules.ANYONE else login
    return channel_level(level)._replace(trusts_ops=usual.trusts_ops)
