"""Which feature has a command's or a chanset's name, when a plugin and a built-in both want it.

The plugin keeps the name, so that a new release does not stop an older plugin. Reserved commands
and `+Log` always keep their names.
"""

from collections.abc import Collection, Iterable, Mapping

from mediabot.core.commands.registry import Command, Registry
from mediabot.core.feature import Feature
from mediabot.core.rooms import LOG, Chanset

TakesFrom = Mapping[str, Collection[str]]  # For each feature, the features whose names it may take.


def command_names(feature: Feature) -> set[str]:
    return {name for command in feature.commands for name in (command.name, *command.aliases)}


def commands_in_force(
    features: Collection[Feature], takes_from: TakesFrom
) -> dict[str, list[Command]]:
    """Return each feature's commands, without the names that a plugin has taken."""
    takers = [each for each in features if takes_from.get(each.name)]
    found = {}
    for feature in features:
        stronger = (each for each in takers if feature.name in takes_from[each.name])
        taken = {name for each in stronger for name in command_names(each)}
        found[feature.name] = _without(feature.commands, taken)
    return found


def _without(commands: Iterable[Command], taken: Collection[str]) -> list[Command]:
    def is_free(name: str) -> bool:
        """Tell whether a name is still the feature's own.

        Taking a word takes its subcommands too, or `warn list` would not reach a plugin's `warn`.
        """
        return name not in taken and name.partition(" ")[0] not in taken

    if not taken:
        return list(commands)
    return [
        each if each.is_reserved else each._replace(aliases=[*filter(is_free, each.aliases)])
        for each in commands
        if each.is_reserved or is_free(each.name)
    ]


def chansets_in_force(features: Iterable[Feature], takes_from: TakesFrom) -> dict[str, Chanset]:
    """Return the chansets by name in lower case. A clash is a `ValueError`."""
    found: dict[str, tuple[Chanset, str]] = {}
    for feature in sorted(features, key=lambda each: bool(takes_from.get(each.name))):
        for chanset in feature.chansets:
            held, holder = found.get(chanset.name.lower(), (None, ""))
            if held and (held is LOG or holder not in takes_from.get(feature.name, ())):
                raise ValueError(f"the chanset {chanset.name} belongs to {holder}")
            found[chanset.name.lower()] = chanset, feature.name
    return {name: chanset for name, (chanset, _) in found.items()}


def check(features: Collection[Feature], takes_from: TakesFrom) -> None:
    """Raise `ValueError` for a name that is not valid, or that two features would both have."""
    chansets_in_force(features, takes_from)
    commands = commands_in_force(features, takes_from).values()
    Registry().replace(command for each in commands for command in each)
