"""What a plugin must get right to be loaded. Each check raises `PluginFault`."""

import inspect
import os
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from mediabot.config.reader import ConfigError
from mediabot.config.schema import Config, Section, merge_sections
from mediabot.core import names
from mediabot.core.accounts.rights import Needs
from mediabot.core.bus import Stage
from mediabot.core.commands.arguments import Word
from mediabot.core.commands.registry import Command, Where
from mediabot.core.feature import Feature
from mediabot.core.personal import Table
from mediabot.core.rooms import Chanset
from mediabot.i18n import Text
from mediabot.i18n.catalogues import built_in_homes
from mediabot.services.plugins.faults import PluginFault
from mediabot.services.plugins.settings import ROUTES_FEATURE

# These cannot be replaced: they unload plugins, erase personal data and find scripts.
IRREPLACEABLE = {"plugins", "privacy", "scriptdryrun"}


def check_declaration(feature: object, name: str) -> Feature:
    if not isinstance(feature, Feature) or feature.name != name:
        raise PluginFault(f'it must set feature = Feature("{name}", ...)')
    if feature.plugins:
        raise PluginFault("only a built-in feature can supply plugins")
    if not all(isinstance(each, Chanset) for each in feature.chansets):
        raise PluginFault('chansets must be a list such as [Chanset("Tea", "Serve tea.")]')
    texts = [feature.summary, *(chanset.description for chanset in feature.chansets)]
    if not all(isinstance(text, Text | str) for text in texts):
        raise PluginFault("each summary and description must be a string or a Text")
    if feature.pages is not None and not callable(feature.pages):
        raise PluginFault("pages must be a function, such as lambda: PAGES")
    if not all(isinstance(each, Table) for each in feature.tables):
        raise PluginFault("stores takes each Table by itself, as in feature.stores(*TABLES)")
    for command in feature.commands:
        _check_command(command)
    for each in feature.listeners:
        _check_signature(each.listener, "a listener", ["bot", "event"])
        if not isinstance(each.options.get("stage", Stage.OBSERVE), Stage):
            raise _at(each.listener, "a listener's stage must be one such as Stage.ANSWER")
    for seconds, job in feature.jobs:
        _check_signature(job, "a job", ["bot"])
        if not seconds > 0:
            raise _at(job, "a job's interval must be above 0")
    _check_sections(feature.settings, name)
    return feature


def _check_command(command: Command) -> None:
    handler = command.handler
    if not isinstance(command.help, Text | str):
        raise _at(handler, "a command's help must be a string or a Text")
    if not isinstance(command.args, Sequence) or not all(isinstance(x, Word) for x in command.args):
        raise _at(handler, 'args must be a list such as [Word("nick")]')
    if isinstance(command.aliases, str):
        raise _at(handler, f'aliases must be a list such as ["{command.aliases}"]')
    if not isinstance(command.needs, Needs):
        raise _at(handler, "needs must be one such as MASTER or channel_level(100)")
    if not isinstance(command.where, Where):
        raise _at(handler, "where must be one such as Where.HERE")
    if not isinstance(command.chanset, Chanset | None):
        raise _at(handler, "chanset= takes a Chanset, not its name")
    given = ["call", *(each.usage for each in command.args)]
    _check_signature(handler, f"the handler of {command.name}", given)


def _check_signature(handler: Callable[..., object], what: str, given: Sequence[str]) -> None:
    try:
        inspect.signature(handler, follow_wrapped=False).bind(*given)
    except TypeError as error:
        raise _at(handler, f"{what} must take ({', '.join(given)}): {error}") from None
    if inspect.isgeneratorfunction(handler) or inspect.isasyncgenfunction(handler):
        raise _at(handler, f"{what} cannot use yield")


def _at(handler: Callable[..., object], cause: str) -> PluginFault:
    function = inspect.unwrap(getattr(handler, "func", handler))  # A `partial` has `func`.
    code = getattr(function, "__code__", None)
    return PluginFault(cause, code.co_filename, code.co_firstlineno) if code else PluginFault(cause)


def _check_sections(sections: Sequence[Section], name: str) -> None:
    own = f"plugins.{name}"
    if not isinstance(sections, Sequence) or not all(
        isinstance(each, Section) and each.name == own and not each.repeated for each in sections
    ):
        raise PluginFault(f'settings must be a list such as [Section("{own}", "...")]')
    for section in merge_sections(sections).values():
        for key, setting in section.settings.items():
            if key != key.upper():
                raise PluginFault(f"the setting {key} must be declared in upper case")
            if not isinstance(setting.default, str):
                raise PluginFault(f"the default of {key} must be a string, as in the file")
            try:
                setting.kind.read(setting.default, "")
            except ValueError:
                raise PluginFault(f"the default of {key} is not {setting.kind.expects}") from None


def settings_of(config: Config, feature: Feature) -> Config:
    """Return the configuration with the plugin's settings in it."""
    try:
        return config.extended(feature.settings)
    except ConfigError as error:
        raise PluginFault("; ".join(error.faults)) from None


@cache
def built_in_names() -> frozenset[str]:
    return frozenset(map(os.path.basename, built_in_homes())) - {ROUTES_FEATURE}


def check_fit(feature: Feature, running: Iterable[Feature]) -> list[str]:
    """Say which names the plugin takes from built-in features. Any other clash is a fault."""
    others = {each.name: each for each in running if each.name != feature.name}
    if wanted := feature.replaces:
        replaced = others.pop(wanted, None)
        for other in others.values():
            if other.replaces == wanted:
                raise PluginFault(f"{other.name} already replaces {wanted}")
        if not replaced or wanted in IRREPLACEABLE or wanted not in built_in_names():
            raise PluginFault(f"{wanted} is not a built-in feature that a plugin can replace")
    features, built_in = [*others.values(), feature], built_in_names()
    takes_from = {each.name: () if each.name in built_in else built_in for each in features}
    try:
        names.check(features, takes_from)
    except ValueError as error:
        raise PluginFault(str(error)) from None
    own = names.command_names(feature) | {name for name in _names(feature) if name[0] == "+"}
    return [
        f"takes {', '.join(sorted(taken))} from {other.name}"
        for other in others.values()
        if (taken := own & _names(other))
    ]


def _names(feature: Feature) -> set[str]:
    words = names.command_names(feature)
    words |= {name.partition(" ")[0] for name in words}
    return words | {f"+{each.name.lower()}" for each in feature.chansets}
