"""Checks that each routed script can start. It runs none of them."""

import os
import shutil
from collections.abc import Iterator

from mediabot.adapters.child import Child
from mediabot.cli.doctor.findings import Finding, degraded, fine
from mediabot.config.schema import Config
from mediabot.features.scripts import paths
from mediabot.features.scripts import settings as plugins
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.ports import Program
from mediabot.services.plugins import settings as plugin_settings

CHECK = "interpreters"
PROBE_SECONDS = 10
_PACKAGES = {"tclsh": "tcl"}


def check(config: Config) -> Iterator[Finding]:
    scripts = {*config[plugins.ROUTES].values(), *config[plugins.EVENTS].values()}
    scripts |= {config[plugins.SCRIPT]} - {""}
    needed = set()
    for script in sorted(scripts) if config[plugin_settings.AUTOLOAD] else ():
        try:
            needed.add(paths.argv_of(config[plugin_settings.SCRIPT_DIR], script)[0])
        except Unavailable as error:
            yield degraded(CHECK, str(error), "correct its route, or SCRIPT_DIR")
    yield from [_interpreter(name) for name in sorted(needed)] or [fine(CHECK, "none is needed")]


def _interpreter(name: str) -> Finding:
    path, fix = shutil.which(name), f"apt install {_PACKAGES.get(name, name)}"
    if path is None:
        return degraded(CHECK, f"{name} is not installed", fix)
    if name == "perl":  # A minimal Debian has the program, but not its standard library.
        probe = Program([path, "-MJSON::PP", "-e1"], b"", {"PATH": os.defpath}, PROBE_SECONDS, 4096)
        if Child(probe).run().status:
            return degraded(CHECK, f"{path} lacks JSON::PP", fix)
    return fine(CHECK, f"{name} is {path}")
