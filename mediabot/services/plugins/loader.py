"""Reads one Python plugin from its file. Whatever is wrong with it becomes one line."""

import importlib.machinery
import importlib.util
import os
import sys
import traceback
from types import ModuleType
from typing import NoReturn

from mediabot.core.bus import Stage
from mediabot.core.commands.arguments import Word
from mediabot.core.feature import Feature
from mediabot.i18n import Text
from mediabot.services.plugins.shipped import shipped_folder
from mediabot.text import plain, shorten

FAULT_MAX_BYTES = 240


class PluginFault(Exception):
    pass


class _FreshLoader(importlib.machinery.SourceFileLoader):
    def path_stats(self, path: str) -> NoReturn:
        """Keep no bytecode, which would hide a second edit within one second."""
        raise OSError


def module_name(name: str) -> str:
    return f"mediabot_plugin_{name}"


def read(folder: str, name: str) -> ModuleType:
    """Return a new module with a sound `feature`, or raise `PluginFault`."""
    path = _find(folder, name)
    loader = _FreshLoader(module_name(name), path)
    module = importlib.util.module_from_spec(
        importlib.machinery.ModuleSpec(loader.name, loader, origin=path)
    )
    module.__file__ = path
    # A module expects to find itself there as it runs; `dataclasses` looks it up.
    running = sys.modules.get(loader.name)
    sys.modules[loader.name] = module
    try:
        loader.exec_module(module)
        _check(getattr(module, "feature", None), name)
    except (Exception, SystemExit) as error:
        raise PluginFault(_describe(error, path)) from error
    finally:
        sys.modules.pop(loader.name, None)
        if running:
            sys.modules[loader.name] = running
    return module


def _find(folder: str, name: str) -> str:
    if "::" in name:
        raise PluginFault("a Perl module cannot run here")
    if not name.isidentifier() or name != name.lower():
        raise PluginFault("a plugin's name is that of its file, in lower case and without .py")
    for place in (folder, shipped_folder()):
        if os.path.lexists(path := os.path.join(place, f"{name}.py")):
            return path
    raise PluginFault(f"there is no {name}.py in {folder}")


def _check(feature: object, name: str) -> None:
    if not isinstance(feature, Feature) or feature.name != name:
        raise PluginFault(f'it must set feature = Feature("{name}", ...)')
    if feature.settings or feature.migrations or feature.pages or feature.plugins:
        raise PluginFault("only a built-in feature can have settings, migrations, pages or plugins")
    texts = [
        feature.summary,
        *(command.help for command in feature.commands),
        *(chanset.description for chanset in feature.chansets),
    ]
    if not all(isinstance(text, Text | str) for text in texts):
        raise PluginFault("each summary, help and description must be a string or a Text")
    if not all(isinstance(each, Word) for command in feature.commands for each in command.args):
        raise PluginFault('args must be a list such as [Word("nick")]')
    if not all(seconds > 0 for seconds, _ in feature.jobs):
        raise PluginFault("a job's interval must be above 0")
    if not all(isinstance(each.stage, Stage) for each in feature.listeners):
        raise PluginFault("a listener's stage must be one such as Stage.ANSWER")


def _describe(error: BaseException, path: str) -> str:
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == path]
    cause = str(error) if isinstance(error, PluginFault) else f"{type(error).__name__}: {error}"
    place = f"{os.path.basename(path)}:{lines[-1]}: " if lines else ""
    return shorten(plain(place + cause), FAULT_MAX_BYTES)
