"""What the settings and the manifests say together. It needs no running bot."""

import re
from collections.abc import Iterator

from mediabot.plugin import Config, Unavailable
from mediabot.services.plugins.settings import SCRIPT_DIR

from . import manifests, policy, settings
from .manifests import Manifest

NEVER_HIDDEN = ("help", "commands", "version", "uptime")


def manifest_of(config: Config, script: str) -> Manifest | None:
    return manifests.beside(config[SCRIPT_DIR], script)


def sidecar_manifest(config: Config, name: str, script: str) -> Manifest:
    """Return the manifest of a script that is to load under a name, or raise `Unavailable`."""
    manifest = manifest_of(config, script)
    if manifest is None:
        raise Unavailable("bad_manifest", f"there is no {script}{manifests.SUFFIX}")
    if not re.fullmatch(settings.SIDECAR_NAME, name) or name == "scriptdryrun":
        raise Unavailable("bad_name", "give it a name of up to 32 of a-z 0-9 _ -")
    if manifest.name not in {name, settings.sidecar_name(script)}:
        raise manifests.refused(script, f"its name is {manifest.name!r}, not {name!r}")
    for word in manifest.commands:
        if word in NEVER_HIDDEN or policy.is_scoped(config, word):
            owner = "the bot" if word in NEVER_HIDDEN else "a route"
            raise manifests.refused(script, f"the command name {word!r} belongs to {owner}")
    return manifest


def settings_of(config: Config, name: str, manifest: Manifest) -> dict[str, str]:
    """Return a manifest's defaults, with what `[plugins.NAME]` says instead."""
    return {**manifest.defaults, **_overrides(config, name, manifest)[0]}


def route_settings(config: Config, route: str, manifest: Manifest | None) -> dict[str, object]:
    """Return what a route's settings add to `data`. `CONFIG_<route>` has the last word."""
    declared = settings_of(config, manifest.name, manifest) if manifest else {}
    values = {**declared, **policy.route_config(config, route)}
    return {"config": values} if values else {}


def faults_of_routes(config: Config) -> Iterator[str]:
    """Yield what is wrong with each routed script, its manifest or its settings."""
    for script in settings.routed_scripts(config):
        try:
            if manifest := manifest_of(config, script):
                yield from faults_of_overrides(config, manifest.name, manifest)
        except Unavailable as error:
            yield str(error)


def faults(config: Config) -> Iterator[str]:
    """The same for every script that the settings name."""
    yield from faults_of_routes(config)
    for name, script in config[settings.SIDECARS].items():
        try:
            yield from faults_of_overrides(config, name, sidecar_manifest(config, name, script))
        except Unavailable as error:
            yield str(error)


def faults_of_overrides(config: Config, name: str, manifest: Manifest) -> list[str]:
    return _overrides(config, name, manifest)[1]


def _overrides(config: Config, name: str, manifest: Manifest) -> tuple[dict[str, str], list[str]]:
    """Return the values of `[plugins.NAME]` that can be used, and why each other cannot."""
    values: dict[str, str] = {}
    notes = []
    blocks = config.extensions.get(f"plugins.{name}", ())
    for entry in (entry for block in blocks for entry in block.entries if entry.value):
        if entry.key not in manifest.defaults:
            fault = f"the manifest of {name} has no such key"
        elif entry.key in values:
            fault = "it is already set"
        elif entry.has_comment:
            fault = "a comment needs a line of its own; if it is part of the value, quote that"
        elif len(entry.value) > manifests.VALUE_MAX_CHARS:
            fault = f"it has over {manifests.VALUE_MAX_CHARS} characters"
        else:
            values[entry.key] = entry.value
            continue
        notes.append(f"{config.path}:{entry.line}: {entry.key} is ignored: {fault}")
    return values, notes
