"""Checks that each script of the settings can start, and its manifest. It runs none of them."""

import contextlib
import os
import shutil
from collections.abc import Iterator

from mediabot.adapters.child import Child
from mediabot.cli.doctor.findings import Finding, degraded, fine
from mediabot.config.schema import Config
from mediabot.features.scripts import attaching, paths
from mediabot.features.scripts import settings as plugins
from mediabot.runtime.errors import Unavailable
from mediabot.runtime.ports import Program
from mediabot.services.plugins import settings as plugin_settings

CHECK = "interpreters"
PROBE_SECONDS = 10
_PACKAGES = {"tclsh": "tcl"}


def check(config: Config) -> Iterator[Finding]:
    needed = set()
    if config[plugin_settings.AUTOLOAD]:
        for fault in attaching.faults(config):
            yield degraded(CHECK, fault, "correct the script's path, manifest or settings")
        for script in [*plugins.routed_scripts(config), *config[plugins.SIDECARS].values()]:
            with contextlib.suppress(Unavailable):
                needed.add(paths.argv_of(config[plugin_settings.SCRIPT_DIR], script)[0])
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
