"""Tells what becomes of each key in a configuration file of the Perl Mediabot.

The report names keys and never shows a secret. What carries over is read from the declarations,
so only what has changed is listed here.
"""

import textwrap
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from mediabot import built_in
from mediabot.config import ini, reader, secret_files
from mediabot.config.schema import Setting

WIDTH = 96
GONE_SECTIONS = {
    "mysql": "the data is in SQLite, under DATA_DIR",
    "radio": "there is no radio",
    "chromium": "pages are read without a browser",
}
# By `section.KEY`, where `*` stands for any text.
RENAMED = {
    "meta_ai.OPENAI_MODEL": "[openai] MODEL",
    "meta_ai.CLAUDE_MODEL": "[anthropic] MODEL",
    "meta_ai.GEMINI_MODEL": "[gemini] MODEL",
    "meta_ai.GEMINI_FALLBACK_MODEL": "[gemini] FALLBACK_MODEL",
    "meta_ai.SLEEP_US": "[antiflood] SEND_INTERVAL_MS, in milliseconds and for every line",
    "conversation.CHANNEL_BOTS": "[main] BOT_NICKS, as one list of nicks",
}
UNUSED = {
    "main.PARTYLINE_EVAL_ENABLED": "nothing evaluates code",
    "meta_ai.CHANNELS": "use `chanset #channel +MetaAI`",
    "*.STATE_FILE": "that state needs no file of its own",
    "plugins.DATA_DIR": "that state needs no file of its own",
    "hailo.HAILO_BRAIN_DIR": "what Hailo learns is in the database",
    "tinyurl.*": "[shorturl] names the only shortener",
    "antiflood.OUTPUT_GLOBAL_*": "SEND_INTERVAL_MS paces all output",
    "antiflood.*_SILENCE": "a flood is skipped only while it lasts",
    "antiflood.*_NOTIFY_COOLDOWN": "a flood is skipped only while it lasts",
}
NO_COUNTERPART = "there is no such setting"


def is_perl(blocks: Sequence[ini.Block]) -> bool:
    """Go by its own sections, or by its own keys in a file that names no server."""
    if any(block.name.lower() in GONE_SECTIONS for block in blocks):
        return True
    keys = _keys(blocks)
    has_old_key = any(fnmatchcase(key, old) for key in keys for old in (*RENAMED, *UNUSED))
    return has_old_key and not any(key.endswith(".CONN_SERVER") for key in keys)


def report(path: str, blocks: Sequence[ini.Block], faults: Sequence[str]) -> str:
    """`faults` are the reader's, as `path:line: fault`."""
    faults = [f"line {each.removeprefix(f'{path}:')}" for each in faults]
    faults = [fault for fault in faults if "CONN_SERVER: name" not in fault]
    kept: dict[str, list[str]] = {}
    unused: dict[str, list[str]] = {}
    renamed = []
    for block in blocks:
        for entry in block.entries:
            if _is_read(block, entry):
                if not any(each.startswith(f"line {entry.line}: ") for each in faults):
                    kept.setdefault(f"[{block.name}]", []).append(entry.key)
            elif new_name := _new_name(block.name.lower(), entry.key):
                renamed.append(f"line {entry.line}: [{block.name}] {entry.key} is now {new_name}")
            else:
                why = _why_unused(block.name.lower(), entry.key)
                unused.setdefault(f"[{block.name}] ({why})", []).append(entry.key)
    parts = {
        "Carries over": [f"{where} {', '.join(keys)}" for where, keys in kept.items()],
        "Renamed, and not read until you change it": renamed,
        "Unused, and safe to delete": [f"{at} {', '.join(keys)}" for at, keys in unused.items()],
        "Must be corrected": faults,
        "Must be added": list(_missing(_keys(blocks))),
    }
    lines = [f"{path} is a configuration of the Perl Mediabot."]
    for title, items in parts.items():
        lines += ["", f"{title}:", *map(_wrap, items)] if items else []
    return "\n".join([*lines, "", "Accounts, channels and logs stay in MySQL: see moving.md."])


def _keys(blocks: Sequence[ini.Block]) -> set[str]:
    return {
        f"{block.name.lower()}.{entry.key}"
        for block in blocks
        for entry in block.entries
        if entry.value
    }


def _is_read(block: ini.Block, entry: ini.Entry) -> bool:
    sections, name = built_in.sections(), block.name.lower()
    family = sections.get(name.partition(".")[0])
    section = sections.get(name) or (family if family and family.repeated else None)
    if section and (entry.key in section.settings or secret_files.setting_for(section, entry.key)):
        return True
    return reader.other_spelling(sections, block.name, entry.key) is not None


def _new_name(section: str, key: str) -> str:
    if section in GONE_SECTIONS:
        return ""
    if known := RENAMED.get(f"{section}.{key}"):
        return known
    # Else a key of ours, with or without its section's name in front, as in [libera] and [metrics].
    ours, bare = built_in.sections(), key.removeprefix(f"{section.upper()}_")
    home = ours.get(section, ours["connection"])
    found: Setting[object] | None = home.settings.get(key) or home.settings.get(bare)
    return f"[{home.name}] {found.key}" if found else ""


def _why_unused(section: str, key: str) -> str:
    reasons = (why for old, why in UNUSED.items() if fnmatchcase(f"{section}.{key}", old))
    return GONE_SECTIONS.get(section) or next(reasons, NO_COUNTERPART)


def _missing(keys: set[str]) -> Iterator[str]:
    given = {key.rpartition(".")[2] for key in keys if key.startswith("connection")}
    if "CONN_SERVER" not in given:
        yield (
            "[connection] CONN_SERVER, such as irc.example.org. It is reached with TLS on port "
            "6697, unless you set CONN_PORT or CONN_TLS=0"
        )
    if "CONN_CHANNELS" not in given:
        yield "[connection] CONN_CHANNELS, such as #lab, #owls"


def _wrap(item: str) -> str:
    return textwrap.fill(item, WIDTH, initial_indent="  ", subsequent_indent="      ")
