"""Whatever is wrong with a plugin becomes one line, with its place in the plugin's code."""

import os
import traceback

from mediabot.text import plain, shorten

FAULT_MAX_BYTES = 240


class PluginFault(Exception):
    def __init__(self, cause: str, file: str = "", line: int = 0) -> None:
        super().__init__(cause)
        self.place = (file, line)


def describe(error: BaseException, source: str) -> str:
    """`source` is the plugin's file or folder. The innermost place within it is named."""
    places = [(at.f_code.co_filename, line) for at, line in traceback.walk_tb(error.__traceback__)]
    cause = f"{type(error).__name__}: {error}"
    if isinstance(error, PluginFault):
        cause = str(error)
        places.append(error.place)
    elif isinstance(error, SyntaxError):
        cause = f"{type(error).__name__}: {error.msg}"
        places.append((error.filename or "", error.lineno or 0))
    own = [
        f"{os.path.relpath(file, os.path.dirname(source))}:{line}: "
        for file, line in places
        if f"{file}/".startswith(f"{source}/")
    ]
    return shorten(plain("".join(own[-1:]) + cause), FAULT_MAX_BYTES)
