"""Turns a file into a `Config`, or reports every fault in it by file, line and key."""

import os
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from mediabot.config import ini, secret_files
from mediabot.config.kinds import Repaired
from mediabot.config.schema import (
    UNNAMED,
    Config,
    Section,
    Sections,
    Setting,
    Values,
)
from mediabot.config.secret_files import Wanted
from mediabot.text import nearest, shorten

FILE_MAX_CHARS = 1 << 20


class ConfigError(Exception):
    def __init__(
        self, faults: list[str], warnings: list[str] | None = None, readable: Values | None = None
    ) -> None:
        super().__init__("\n".join(faults))
        self.faults = faults
        self.warnings = warnings or []
        self.readable = readable or {}


def read_text(path: str) -> str:
    try:
        with open(path, encoding="utf-8-sig") as file:
            text = file.read(FILE_MAX_CHARS + 1)
    except OSError as error:
        raise ConfigError([f"{path}: cannot read it: {error.strerror}"]) from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ConfigError([f"{path}:{line}: not UTF-8; save the file as UTF-8"]) from error
    if len(text) > FILE_MAX_CHARS:
        raise ConfigError([f"{path}: over {FILE_MAX_CHARS} characters; is it the right file?"])
    return text


def parse(
    sections: Sections,
    text: str,
    path: str,
    environment: Mapping[str, str],
    *,
    secrets: Wanted = "all",
) -> Config:
    return _Reading(sections, path, environment, secrets).read(*ini.parse(text))


def _read_extensions(
    path: str, environment: Mapping[str, str], secrets: Wanted, config: Config, sections: Sections
) -> Config:
    blocks = [block for name in sections for block in config.extensions.get(name, ())]
    kept = {
        key: value for key, value in config.values.items() if key.section not in sections.values()
    }
    try:
        added = _Reading(sections, path, environment, secrets).read(blocks, [])
    except ConfigError as error:
        error.readable = {**kept, **error.readable}
        raise
    whole = config.with_values({}, {**config.blocks, **added.blocks})
    whole.values = {**kept, **added.values}
    whole.warnings = tuple(dict.fromkeys([*config.warnings, *added.warnings]))
    return whole


def other_spelling(
    sections: Sections, section_name: str, key: str
) -> tuple[int, Setting[Any], str] | None:
    """Return the spelling's rank, the setting that it stands for, and any name in the key."""
    settings = (each for section in sections.values() for each in section.settings.values())
    for setting in (each for each in settings if each.spellings):
        for rank, spelling in enumerate(
            [f"{setting.section.name}.{setting.key}", *setting.spellings]
        ):
            stem, takes_name, _ = spelling.upper().partition("<")
            for written in (f"{section_name.upper()}.{key}", key):
                name = written.removeprefix(stem).lower()
                if written.startswith(stem) and bool(name) == bool(takes_name):
                    return rank, setting, name
    return None


class _Reading:
    def __init__(
        self, sections: Sections, path: str, environment: Mapping[str, str], secrets: Wanted
    ) -> None:
        self._secrets = secrets
        self._shown_path = path
        self._path = os.path.abspath(path)
        self._environment = environment
        self._sections = sections
        self._blocks: dict[tuple[Section, str], dict[Setting[Any], object]] = {}
        self._lines: dict[tuple[Section | Setting[Any], str], int] = {}
        self._respelled: list[tuple[int, Setting[Any], str, ini.Entry]] = []  # With their rank.
        self._extensions: dict[str, list[ini.Block]] = {}
        self._faults: list[tuple[int, str]] = []
        self._warnings: list[tuple[int, str]] = []

    def read(self, blocks: Iterable[ini.Block], faults: list[tuple[int, str]]) -> Config:
        self._faults = faults
        for block in blocks:
            self._read_block(block)
        self._read_respelled()
        values = {
            setting: self._value(setting)
            for section in self._sections.values()
            for setting in section.settings.values()
        }
        later = partial(_read_extensions, self._shown_path, self._environment, self._secrets)
        config = Config(self._path, values, self._blocks, (), self._extensions, later)
        self._warn_of_unclaimed_extensions(config)
        config.warnings = tuple(self._located(self._warnings))
        if not self._faults:
            self._apply_rules(config)
        if self._faults:
            raise ConfigError(self._located(self._faults), list(config.warnings), values)
        return config

    def _located(self, notes: list[tuple[int, str]]) -> list[str]:
        return [f"{self._shown_path}:{line}: {note}" for line, note in sorted(notes)]

    def _value(self, setting: Setting[Any]) -> object:
        given = self._blocks.get((setting.section, ""), {})
        if setting in given:
            return given[setting]
        text = self._environment.get(setting.environment, "").strip() or setting.default_for(
            self._path
        )
        return setting.kind.read(text, self._path)

    def _read_block(self, block: ini.Block) -> None:
        section, name = self._sections.get(block.name.lower()), ""
        entries = [
            entry
            for entry in block.entries
            if not self._lacks_its_header(block, entry)
            and ((section and entry.key in section.settings) or not self._respell(block, entry))
        ]
        if not block.name:
            self._faults += [(e.line, f"{e.key} stands before any [section]") for e in entries]
        if not block.name or (section is None and block.entries and not entries):
            return
        if section is None:
            family, _, name = block.name.lower().partition(".")
            section = self._sections.get(family)
            if section and section.extension_names:
                kept = self._extensions.setdefault(block.name.lower(), [])
                kept.append(block._replace(entries=entries))
                return
            if section is None or not section.repeated:
                self._warn_of_unknown(block)
                return
            name = "" if name == UNNAMED else name
        self._blocks.setdefault((section, name), {})
        self._lines.setdefault((section, name), block.line)
        for entry in entries:
            if setting := section.settings.get(entry.key):
                self._read_entry(setting, name, entry)
            elif setting := secret_files.setting_for(section, entry.key):
                self._read_secret_file(setting, name, entry)
            elif section.extension_names and "." in entry.key:  # Short for `[section.NAME] KEY`.
                extension, _, key = f"{block.name}.{entry.key}".rpartition(".")
                kept = self._extensions.setdefault(extension.lower(), [])
                kept.append(ini.Block(entry.line, extension.lower(), [entry._replace(key=key)]))
            else:
                note = f"unknown key {entry.key} in [{block.name}]{self._advise(section, entry)}"
                self._warnings.append((entry.line, note))

    def _warn_of_unknown(self, block: ini.Block, others: Iterable[str] = ()) -> None:
        known = {name: each.name for name, each in self._sections.items()}
        known |= {name: name for name in others}
        hint = nearest(block.name.lower(), known)
        advice = f"; did you mean [{known[hint]}]?" if hint else ""
        self._warnings.append((block.line, f"unknown section [{block.name}]{advice}"))

    def _warn_of_unclaimed_extensions(self, config: Config) -> None:
        for name, blocks in self._extensions.items():
            family = name.partition(".")[0]
            sources = self._sections[family].extension_names
            claimed = [f"{family}.{each}".lower() for source in sources for each in source(config)]
            if name not in claimed:
                self._warn_of_unknown(blocks[0], claimed)

    def _lacks_its_header(self, block: ini.Block, entry: ini.Entry) -> bool:
        """Else one provider's key would go to the provider whose section stands above it."""
        name = entry.commented_header
        meant = self._sections.get(name.lower()) or self._sections.get(name.lower().split(".")[0])
        if meant is None or name.lower() == block.name.lower():
            return False
        may_be_its_key = (
            entry.key in meant.settings
            or secret_files.setting_for(meant, entry.key)
            or (meant.extension_names and name.lower() not in self._sections)
        )
        if not may_be_its_key:
            return False
        advice = "remove the # before it, or comment this key out too"
        self._faults.append((entry.line, f"{entry.key} stands under #[{name}]: {advice}"))
        return True

    def _respell(self, block: ini.Block, entry: ini.Entry) -> bool:
        """Set an entry aside if its key is another spelling of one, or holds a name."""
        if found := other_spelling(self._sections, block.name, entry.key):
            self._respelled.append((*found, entry))
        return found is not None

    def _read_respelled(self) -> None:
        """The best spelling that has a value wins."""
        for _, setting, name, entry in sorted(self._respelled, key=lambda found: found[0]):
            self._lines.setdefault((setting.section, name), entry.line)
            if setting not in self._blocks.setdefault((setting.section, name), {}):
                self._lines.pop((setting, name), None)
                self._read_entry(setting, name, entry)
            elif entry.value:
                note = f"{entry.key} is ignored: line {self._lines[setting, name]} sets it"
                self._warnings.append((entry.line, note))

    def _advise(self, section: Section, entry: ini.Entry) -> str:
        homes = [other.name for other in self._sections.values() if entry.key in other.settings]
        if len(homes) == 1:
            return f"; it belongs in [{homes[0]}]"
        hint = nearest(entry.key, section.settings)
        return f"; did you mean {hint}?" if hint else ""

    def _read_entry(self, setting: Setting[Any], name: str, entry: ini.Entry) -> None:
        given = self._blocks[setting.section, name]
        if setting.secret and not entry.value:  # It may stand beside `KEY_FILE`.
            return
        if earlier := self._lines.get((setting, name)):
            self._faults.append((entry.line, f"{entry.key} is already set on line {earlier}"))
            given.pop(setting, None)
            return
        self._lines[setting, name] = entry.line
        if not entry.value:  # `KEY=` leaves the default.
            return
        try:
            value = setting.kind.read(entry.value, self._path)
        except Repaired as repair:
            given[setting] = repair.value
            self._warnings.append((entry.line, f"{entry.key}: {repair}"))
        except ValueError:
            found = "" if setting.secret else f", not {shorten(entry.value, 80)!r}"
            if " #" in entry.value or " ;" in entry.value:
                found += " (a comment needs a line of its own)"
            self._faults.append(
                (entry.line, f"{entry.key}: expected {setting.kind.expects}{found}")
            )
        else:
            if entry.has_comment:
                advice = "a comment needs a line of its own; if it is part of the value, quote that"
                self._faults.append((entry.line, f"{entry.key}: {advice}"))
            else:
                given[setting] = value

    def _read_secret_file(self, setting: Setting[Any], name: str, entry: ini.Entry) -> None:
        if not entry.value:
            return
        try:
            secret = secret_files.read(entry.value, self._path, self._environment, self._secrets)
        except ValueError as error:
            self._faults.append((entry.line, f"{entry.key}: {error}"))
            return
        if secret is None and (setting, name) not in self._lines:
            self._lines[setting, name] = entry.line
            self._blocks[setting.section, name][setting] = secret_files.UNREAD
        else:
            self._read_entry(
                setting, name, ini.Entry(entry.line, setting.key, secret or secret_files.UNREAD)
            )

    def _apply_rules(self, config: Config) -> None:
        for section, name in self._blocks:
            for rule in section.rules:
                for setting, cause in rule(config.each(section)[name or UNNAMED]):
                    line = self._lines.get((setting, name), self._lines[section, name])
                    self._faults.append((line, f"{setting.key}: {cause}"))
