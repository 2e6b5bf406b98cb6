"""Reads the enabled plugins for `check` and `doctor`, which have no running bot."""

import contextlib
import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from mediabot import built_in
from mediabot.config.schema import Config
from mediabot.core.feature import Feature
from mediabot.services.console import layout
from mediabot.services.plugins import checks, loader, tables
from mediabot.services.plugins.faults import PluginFault, describe
from mediabot.services.plugins.manager import canonical
from mediabot.services.plugins.settings import (
    AUTOLOAD,
    BRIDGE_NAME,
    ENABLED,
    PLUGIN_DIR,
    ROUTES_FEATURE,
)
from mediabot.store.migration import migrate


class Found(NamedTuple):
    config: Config  # With the plugins' settings.
    features: list[Feature]  # The built-in ones that are not replaced, then the plugins.
    notes: list[str]
    faults: list[str]


def read_all(config: Config) -> Found:
    """Check each plugin as the bot would, but run its migrations on an empty database."""
    features, notes, faults = built_in.features(), [], []
    reserved = {"core", ROUTES_FEATURE, *(each.name for each in features)}
    for name in dict.fromkeys(map(canonical, config[ENABLED] if config[AUTOLOAD] else ())):
        if "::" in name:
            notes += [f"plugin {name}: a Perl module cannot run here"] * (name != BRIDGE_NAME)
            continue
        try:
            if name in reserved:
                raise PluginFault("a built-in feature has that name")
            code = loader.read(config[PLUGIN_DIR], name)
            feature = code.feature
            taken = checks.check_fit(feature, features)
            _try_migrations(feature)
            others = [each for each in features if each.name != feature.replaces]
            code.activate()
            _check_pages(code, others)
            config = checks.settings_of(config, feature)
        except PluginFault as fault:
            faults.append(f"plugin {name}: {fault}")
        else:
            features = [*others, feature]
            instead = f", in the place of {feature.replaces}" if feature.replaces else ""
            notes.append(f"plugin {name}: {code.source}{instead}")
            notes += [f"plugin {name}: it {each}" for each in taken]
    return Found(config, features, notes, faults)


def _try_migrations(feature: Feature) -> None:
    if feature.migrations or feature.tables:
        with contextlib.closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
            migrate(db, built_in.schema())
            db.execute("BEGIN")
            tables.migrate(db, feature)


def _check_pages(code: loader.Code, others: Sequence[Feature]) -> None:
    try:
        layout.pages_of(code.feature, layout.all_pages(others))
    except layout.PageError as error:
        raise PluginFault(str(error)) from error
    except (Exception, SystemExit) as error:
        raise PluginFault(describe(error, code.source)) from error
