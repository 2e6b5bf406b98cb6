"""Finds the members of a package whose folder is its own list."""

import importlib
import os
from types import ModuleType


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
