"""The plugins that ship with the bot. Their data and settings can come over while they are off."""

import functools

from mediabot.core.feature import Feature
from mediabot.importing.run import Import
from mediabot.runtime.errors import Unavailable
from mediabot.services.plugins import loader, tables
from mediabot.services.plugins.faults import PluginFault
from mediabot.services.plugins.settings import AUTOLOAD, ENABLED
from mediabot.services.plugins.shipped import shipped_folder


@functools.cache
def shipped(name: str) -> Feature | None:
    """Return None if this copy of the bot came without that plugin."""
    try:
        return loader.read(shipped_folder(), name).feature
    except PluginFault:
        return None


def create_tables(run: Import, plugin: Feature) -> None:
    try:
        tables.migrate(run.db, plugin)
    except PluginFault as fault:
        raise Unavailable("import", f"the plugin {plugin.name}: {fault}") from None


def note_if_off(run: Import, name: str) -> None:
    config = run.request.config
    note = f"To use the {name} plugin, set AUTOLOAD=1 and add it to ENABLED, under [plugins]."
    if not (config[AUTOLOAD] and name in config[ENABLED]) and note not in run.report.notes:
        run.report.notes.append(note)
