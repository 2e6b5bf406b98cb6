"""What the settings and the manifests say together. It needs no running bot."""

import contextlib
import re
from collections.abc import Iterator, Mapping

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
    given = _overrides(config, name)
    return {
        key: given[key] if key in given and _fits(given[key]) else default
        for key, default in manifest.defaults.items()
    }


def route_settings(config: Config, route: str, manifest: Manifest | None) -> dict[str, object]:
    """Return what a route's settings add to `data`. `CONFIG_<route>` has the last word."""
    declared = settings_of(config, manifest.name, manifest) if manifest else {}
    values = {**declared, **policy.route_config(config, route)}
    return {"config": values} if values else {}


def routed_scripts(config: Config) -> list[str]:
    scripts = [*config[settings.ROUTES].values(), *config[settings.EVENTS].values()]
    return list(dict.fromkeys(filter(None, [*scripts, config[settings.SCRIPT]])))


def faults_of_routes(config: Config) -> Iterator[str]:
    """Yield what is wrong with each routed script, its manifest or its settings."""
    for script in routed_scripts(config):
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


def unread_sections(config: Config) -> Iterator[str]:
    """Yield a note on each `[plugins.NAME]` that no script in the settings reads."""
    names = {*config[settings.SIDECARS]}
    for script in routed_scripts(config):
        with contextlib.suppress(Unavailable):
            if manifest := manifest_of(config, script):
                names.add(manifest.name)
    for section in sorted(config.undeclared.keys() - {f"plugins.{name}" for name in names}):
        yield f"[{section}] belongs to nothing in ENABLED, ROUTES or SIDECARS; is its name right?"


def faults_of_overrides(config: Config, name: str, manifest: Manifest) -> Iterator[str]:
    for key, value in _overrides(config, name).items():
        if key not in manifest.defaults:
            yield f"[plugins.{name}] {key} is ignored: its manifest has no such key"
        elif not _fits(value):
            yield f"[plugins.{name}] {key} is ignored: over {manifests.VALUE_MAX_CHARS} characters"


def _fits(value: str) -> bool:
    return len(value) <= manifests.VALUE_MAX_CHARS


def _overrides(config: Config, name: str) -> Mapping[str, str]:
    return config.undeclared.get(f"plugins.{name}", {})
