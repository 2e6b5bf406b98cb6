"""`[plugins]`. A switch with an invalid value keeps its safe default, with a warning."""

import re
from collections.abc import Callable
from typing import TypeVar

from mediabot.config.kinds import FLAG, PATH, WORDS, Kind, Repaired
from mediabot.config.schema import Section, Setting
from mediabot.text import shorten

T = TypeVar("T")

BRIDGE_NAME = "Mediabot::Plugin::ScriptDryRun"
ROUTES_FEATURE = "scripts"  # The feature that the bridge installs. No plugin may take the name.


def lenient(expects: str, parse: Callable[[str], T], default: str) -> Kind[T]:
    def read(text: str) -> T:
        try:
            return parse(text.lower())
        except Repaired:
            raise
        except ValueError:
            note = f"expected {expects}, not {shorten(text, 80)!r}; using {default}"
            raise Repaired(note, parse(default)) from None

    return Kind(expects, read)


def gate(section: Section, key: str, default: str, description: str) -> Setting[bool]:
    def parse(word: str) -> bool:
        return FLAG.read(re.sub("^disabled?$", "0", re.sub("^enabled?$", "1", word)), "")

    kind = lenient(FLAG.expects, parse, default)
    return Setting(section, key, kind, default, description, switch=True)


PLUGINS = Section(
    "plugins",
    "Python plugins and the script bridge. Both run trusted code with the bot's own rights.",
)
AUTOLOAD = gate(PLUGINS, "AUTOLOAD", "0", "Load the plugins in ENABLED. Off, none can be loaded.")
ENABLED = Setting(
    PLUGINS,
    "ENABLED",
    WORDS,
    "",
    f"Files or folders of PLUGIN_DIR, without .py, and {BRIDGE_NAME} for the script bridge.",
    switch=True,
)
PLUGIN_DIR = Setting(PLUGINS, "PLUGIN_DIR", PATH, "plugins", "The folder of Python plugins.")
SCRIPT_DIR = Setting(
    PLUGINS,
    "SCRIPT_DIR",
    PATH,
    "plugins/scripts",
    "The folder of scripts. The examples that come with the bot are found wherever it is.",
)

PLUGINS.extension_names.append(lambda config: config[ENABLED])

AUTOLOAD.spellings = ["plugins.ENABLED_AUTOLOAD", "PLUGIN_AUTOLOAD", "PLUGINS_AUTOLOAD"]
ENABLED.spellings = ["plugins.PLUGINS", "PLUGINS_ENABLED", "PLUGIN_ENABLED", "PLUGINS"]
