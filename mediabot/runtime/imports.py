"""Imports by name: the members of a package, and heavy modules at their first use."""

import importlib
import os
import sys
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


class LazyModule:
    """Stands in for a module, and imports it when one of its names is first read.

    Beside it goes the real import, which is what mypy and editors see:

        if TYPE_CHECKING:
            from . import markov
        else:
            markov = LazyModule(".markov", __package__)
    """

    __slots__ = ("__dict__", "_name")

    def __init__(self, name: str, package: str | None = None) -> None:
        self._name = name, package

    def __getattr__(self, name: str) -> Any:
        module = importlib.import_module(*self._name)
        self.__dict__ = vars(module)  # From now on, its names are read and set directly.
        return getattr(module, name)
