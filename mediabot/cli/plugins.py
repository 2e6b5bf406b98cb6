"""Reads the enabled plugins for `check` and `web`, which have no running bot."""

import contextlib
import re
import sqlite3
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from mediabot import built_in
from mediabot.config.schema import Config
from mediabot.core.feature import Feature
from mediabot.i18n import Text
from mediabot.services.console.html import Node
from mediabot.services.console.view import Denial, Page, View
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
from mediabot.web.console.layout import all_pages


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
            _adopt_pages(code, others)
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


def _adopt_pages(code: loader.Code, others: Sequence[Feature]) -> None:
    feature = code.feature
    if not feature.pages:
        return
    try:
        pages = list(feature.pages())
    except (Exception, SystemExit) as error:
        raise PluginFault(describe(error, code.source)) from error
    taken = {*all_pages(others), "login", "logout"}
    for page in pages:
        if not isinstance(page, Page) or not re.fullmatch(r"[a-z0-9_-]+", page.address):
            raise PluginFault('each page must be a Page, with an address such as "tea"')
        if page.address in taken:
            raise PluginFault(f"the console already has a page at {page.address}")
        taken.add(page.address)
    feature.pages = lambda: [each._replace(content=partial(_show, feature, each)) for each in pages]


def _show(feature: Feature, page: Page, view: View) -> Node:
    """Only the bot migrates, and it may have another version of the plugin than the console."""
    with contextlib.suppress(PluginFault):
        if not tables.is_behind(view.db, feature):
            return page.content(view)
    fault = Text("The bot has not loaded this version of {name}.", name=feature.name)
    raise Denial(503, fault)
