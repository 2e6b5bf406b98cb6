"""The part of a configuration file that the web process may see, under its own user.

Only the declared keys of the sections that the web process reads are copied, and never a secret's
value. Each key keeps its line number, so an error points at the right line of the original file.
"""

import os
from collections.abc import Callable

from mediabot import built_in
from mediabot.config import ini, secret_files
from mediabot.config.schema import Section
from mediabot.config.sections.connection import CONNECTION
from mediabot.config.sections.main import DATA_DIR, MAIN
from mediabot.services.statistics import settings as stats_settings
from mediabot.web import settings as web

SECTIONS = (
    MAIN,
    CONNECTION,
    stats_settings.NETWORK_STATS,
    web.WEB,
    web.STREAM,
)


def for_web(text: str, path: str, hand_over: Callable[[str, str], str]) -> str:
    """`hand_over(key, path)` makes a TLS file readable by the web process, and says where it is."""
    path = os.path.abspath(path)
    blocks, faults = ini.parse(text)
    lines = [""] * (text.count("\n") + 1)
    for number, _ in faults:
        lines[number - 1] = "(a faulty line)"
    unset = [DATA_DIR, web.HUB_DATABASE]
    for block in blocks:
        section = built_in.sections().get(block.name.lower().partition(".")[0])
        if section is None or section not in SECTIONS:
            continue
        lines[block.line - 1] = f"[{block.name}]"
        for entry in (entry for entry in block.entries if entry.value):
            lines[entry.line - 1] = _line(section, entry, path, hand_over)
            unset = [each for each in unset if each is not section.settings.get(entry.key)]
    for setting in unset:  # Write these out, since their defaults depend on the original's path.
        value = setting.kind.read(setting.default_for(path), path)
        lines += [f"[{setting.section.name}]", f"{setting.key}={value}"]
    return "\n".join([*lines, ""])


def _line(
    section: Section, entry: ini.Entry, path: str, hand_over: Callable[[str, str], str]
) -> str:
    setting = section.settings.get(entry.key) or secret_files.setting_for(section, entry.key)
    if setting is None:
        return ""
    if setting.secret:  # Keep a placeholder, since other keys may require the secret to be set.
        return f"{setting.key}{secret_files.SUFFIX}=withheld"
    value = setting.kind.read(entry.value, path) if setting.kind.is_path else entry.value
    if setting in {web.CERT_FILE, web.KEY_FILE}:
        value = hand_over(setting.key, value)
    return f"{setting.key}={value if entry.has_comment else ini.quote(value)}"
