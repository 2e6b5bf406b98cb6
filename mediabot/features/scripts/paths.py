"""From a script's relative path to its argv.

A script is a regular file that resolves inside its folder. That is checked at every run.
"""

import os

from mediabot.plugin import Unavailable
from mediabot.services.plugins.shipped import shipped_folder

INTERPRETERS = {".pl": "perl", ".py": "python3", ".tcl": "tclsh"}


def argv_of(folder: str, path: str) -> list[str]:
    """Return the interpreter and the file, or raise `Unavailable("bad_path")`."""
    path = path.strip()
    fault = _fault_of_spelling(path)
    if not fault:
        folder = folder_of(folder, path)
        fault = fault_of_file(folder, path)
    if fault:
        raise Unavailable("bad_path", f"the script {path!r} is refused: {fault}")
    return [INTERPRETERS[_extension(path)], os.path.join(folder, path)]


def _extension(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def _fault_of_spelling(path: str) -> str:
    if not path:
        return "its path is empty"
    if path.startswith("/"):
        return "its path must be relative to SCRIPT_DIR"
    if "\\" in path or not path.isprintable():
        return "its path holds a backslash or a control character"
    if ".." in path.split("/"):
        return "its path holds .."
    return "" if _extension(path) in INTERPRETERS else "its name must end in .pl, .py or .tcl"


def folder_of(folder: str, path: str) -> str:
    """Return the folder that holds a script. A missing `examples/` file is the shipped one."""
    is_own = os.path.lexists(os.path.join(folder, path)) or os.path.islink(f"{folder}/examples")
    if path.startswith("examples/") and not is_own:
        shipped = f"{shipped_folder()}/scripts"
        if os.path.isfile(os.path.join(shipped, path)):
            return shipped
    return folder


def fault_of_file(folder: str, path: str) -> str:
    file, root = os.path.join(folder, path), os.path.realpath(folder)
    target = os.path.realpath(file)
    if os.path.commonpath([root, target]) != root:
        return f"a link leads out of {folder}"
    if not os.path.isfile(file):
        is_broken = os.path.islink(file) and not os.path.exists(file)
        return "it is a broken link" if is_broken else f"there is no such file in {folder}"
    if _extension(target) in INTERPRETERS.keys() - {_extension(path)}:
        return "it is a link to a script in another language"
    return "" if os.access(file, os.R_OK) else "it cannot be read"
