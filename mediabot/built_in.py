"""What comes with the bot: its features, and the settings and tables that they declare."""

import functools
import os
from collections.abc import Mapping

from mediabot.config import reader
from mediabot.config.schema import Config, Sections, merge_sections
from mediabot.config.secret_files import Wanted
from mediabot.config.sections import connection, main
from mediabot.core.feature import Feature
from mediabot.runtime.imports import import_members
from mediabot.services import ai
from mediabot.services.ai import settings as ai_settings
from mediabot.store.migration import Schema
from mediabot.store.schema import CORE_SCHEMA
from mediabot.web import settings as web_settings


def features() -> list[Feature]:
    """Return the feature of each folder in `features/`, in order of name."""
    return [module.feature for module in import_members("mediabot.features")]


@functools.cache
def sections() -> Sections:
    return merge_sections(
        [
            *main.SECTIONS,
            *connection.SECTIONS,
            *ai_settings.SECTIONS,
            *web_settings.SECTIONS,
            *(section for feature in features() for section in feature.settings),
        ]
    )


def schema() -> Schema:
    """Return the schema of the bot's database."""
    folders = {feature.name: feature.migrations for feature in features() if feature.migrations}
    return CORE_SCHEMA._replace(
        owners={"services.ai": ai.MIGRATIONS, **folders},
        shortcut=os.path.join(os.path.dirname(__file__), "schema.sql"),
    )


def load_config(
    path: str, environment: Mapping[str, str] = os.environ, *, secrets: Wanted = "all"
) -> Config:
    return parse_config(reader.read_text(path), path, environment, secrets=secrets)


def parse_config(
    text: str, path: str, environment: Mapping[str, str], *, secrets: Wanted = "all"
) -> Config:
    return reader.parse(sections(), text, path, environment, secrets=secrets)
