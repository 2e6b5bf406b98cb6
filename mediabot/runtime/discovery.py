"""Finds code by name: the members of a package, and functions that load at their first call."""

import importlib
import os
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from mediabot.runtime.loop import Loop
from mediabot.runtime.tasks import sleep


def import_members(package_name: str) -> list[ModuleType]:
    """Import every module and subpackage, in order of name."""
    # pkgutil would load `inspect`, a tenth of the bot's start-up time.
    folder = importlib.import_module(package_name).__path__[0]
    names = (entry.removesuffix(".py") for entry in os.listdir(folder))
    return [
        importlib.import_module(f"{package_name}.{name}")
        for name in sorted(names)
        if name.isidentifier() and not name.startswith("_")
    ]


async def import_in_turns(loop: Loop, *names: str) -> None:
    """Import modules that together would hold the loop for too long, one at each of its turns."""
    for name in names:
        if name not in sys.modules:
            importlib.import_module(name)
            await sleep(loop, 0)


class Deferred:
    """Stands in for `module.function`, so that an idle bot does not pay for the module."""

    __slots__ = ("_function", "_path")

    def __init__(self, package_name: str, path: str) -> None:
        self._path = package_name, path
        self._function: Callable[..., Any] | None = None

    def __call__(self, *arguments: Any) -> Any:
        return (self._function or self.load())(*arguments)

    def load(self) -> Callable[..., Any]:
        module_name, _, name = ".".join(self._path).rpartition(".")
        function: Callable[..., Any] = getattr(importlib.import_module(module_name), name)
        self._function = function
        return function
