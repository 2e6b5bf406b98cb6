"""Reads one Python plugin from its file or folder, without disturbing a version that is running."""

import importlib.util
import os
import sys
from collections.abc import Mapping, Sequence
from importlib.machinery import FileFinder, ModuleSpec, SourceFileLoader
from types import ModuleType
from typing import NamedTuple, NoReturn

from mediabot.core.feature import Feature
from mediabot.i18n.catalogues import set_plugin_home
from mediabot.services.plugins import checks
from mediabot.services.plugins.faults import PluginFault, describe
from mediabot.services.plugins.shipped import shipped_folder

_PREFIX = "mediabot_plugin_"


class Code(NamedTuple):
    """One version of a plugin."""

    feature: Feature
    source: str  # Its file or folder.
    modules: Mapping[str, ModuleType]

    @property
    def module_name(self) -> str:
        return _PREFIX + self.feature.name

    @property
    def version(self) -> str:
        return str(getattr(self.modules[self.module_name], "__version__", ""))

    def activate(self) -> None:
        """Make the plugin's later imports and its translations come from this version."""
        _swap(self.module_name, self.modules)
        set_plugin_home(self.feature.name, self.source.removesuffix(".py"))

    def deactivate(self) -> None:
        _swap(self.module_name, {})
        set_plugin_home(self.feature.name, None)


class _FreshLoader(SourceFileLoader):
    def path_stats(self, path: str) -> NoReturn:
        """Turn off the bytecode cache, which would miss a second edit within one second."""
        raise OSError


class _FreshFinder:
    """Finds the modules inside a plugin's folder as they are now, with no cache."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, _: object = None) -> ModuleSpec | None:
        if path and name.startswith(_PREFIX):
            return FileFinder(path[0], (_FreshLoader, [".py"])).find_spec(name)
        return None


def read(folder: str, name: str) -> Code:
    """Return a new version with a sound `feature`, or raise `PluginFault`."""
    source, module_name = _find(folder, name), _PREFIX + name
    is_folder = not source.endswith(".py")
    path = os.path.join(source, "__init__.py") if is_folder else source
    loader = _FreshLoader(module_name, path)
    spec = ModuleSpec(module_name, loader, origin=path)
    if is_folder:
        spec.submodule_search_locations = [source]
        if _FreshFinder not in sys.meta_path:
            sys.meta_path.insert(0, _FreshFinder)
    module = importlib.util.module_from_spec(spec)
    module.__file__ = path
    running = _swap(module_name, {module_name: module})
    try:
        loader.exec_module(module)
        feature = checks.check_declaration(getattr(module, "feature", None), name)
    except (Exception, SystemExit) as error:
        raise PluginFault(describe(error, source)) from error
    finally:
        modules = _swap(module_name, running)
    return Code(feature, source, modules)


def _swap(package: str, modules: Mapping[str, ModuleType]) -> dict[str, ModuleType]:
    """Replace a plugin's modules in `sys.modules`, and return the modules that were removed."""
    names = [name for name in list(sys.modules) if name.partition(".")[0] == package]
    removed = {name: sys.modules.pop(name) for name in names}
    sys.modules.update(modules)
    return removed


def _find(folder: str, name: str) -> str:
    if "::" in name:
        raise PluginFault("a Perl module cannot run here")
    if not name.isidentifier() or name != name.lower():
        raise PluginFault(
            "a plugin's name is that of its file or folder, in lower case and without .py"
        )
    for place in (folder, shipped_folder()):
        source = os.path.join(place, name)
        is_folder = os.path.lexists(os.path.join(source, "__init__.py"))
        if os.path.lexists(f"{source}.py"):
            if is_folder:
                raise PluginFault(f"{place} has both {name}.py and {name}/__init__.py: remove one")
            return f"{source}.py"
        if is_folder:
            return source
    raise PluginFault(f"there is no {name}.py or {name}/__init__.py in {folder}")
