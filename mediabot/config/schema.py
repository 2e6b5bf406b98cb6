"""How a setting is declared, and the settings that one file gave."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Generic, TypeVar, cast

from mediabot.config.ini import Block
from mediabot.config.kinds import Kind

T = TypeVar("T")

PACKAGE_CONF_DIR = "/etc/mediabot"
UNNAMED = "default"  # The name of a repeated section that has no `.NAME`.


class Setting(Generic[T]):
    """One key. Its default is written as it would be in the file.

    A `secret` is never shown. A `switch` permits something, and falls back to its default
    when a failed reload leaves it in doubt. `environment` names a variable to fall back on.
    `packaged` is the default for the Debian package's /etc/mediabot/NAME.conf.
    `spellings` are other names that the key is read under, best first: `section.KEY`, or a flat
    `KEY` that may stand anywhere in the file. The key's own name comes before them all.
    A key such as `CONFIG_<route>` may be given once for each name: see `Config.named`.
    """

    def __init__(
        self,
        section: "Section",
        key: str,
        kind: Kind[T],
        default: str,
        description: str,
        *,
        secret: bool = False,
        switch: bool = False,
        environment: str = "",
        packaged: str = "",
        spellings: Sequence[str] = (),
    ) -> None:
        if key in section.settings:
            raise ValueError(f"[{section.name}] {key} is declared twice")
        self.section = section
        self.key = key
        self.kind = kind
        self.default = default
        self.description = description
        self.secret = secret
        self.switch = switch
        self.environment = environment
        self.packaged = packaged
        self.spellings = spellings
        section.settings[key] = self

    def default_for(self, config_path: str) -> str:
        folder, name = os.path.split(config_path)
        if folder == PACKAGE_CONF_DIR and self.packaged:
            return self.packaged.replace("NAME", name.removesuffix(".conf"))
        return self.default


# Given the values of one section, a rule yields each setting at fault, with the cause.
Rule = Callable[["Config"], Iterable[tuple[Setting[Any], str]]]


class Section:
    """A `[section]`. A `repeated` one may also appear as `[section.NAME]`, any number of times.

    One with `extension_names` may be followed by a `[section.NAME]` for each name that they return.
    Its keys are declared later, as a plugin's are: see `Config.extended`.
    """

    def __init__(self, name: str, description: str, *, repeated: bool = False) -> None:
        self.name = name
        self.description = description
        self.repeated = repeated
        self.settings: dict[str, Setting[Any]] = {}
        self.rules: list[Rule] = []
        self.extension_names: list[Callable[[Config], Iterable[str]]] = []

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Section) and other.name == self.name

    def __hash__(self) -> int:
        return hash(self.name)

    def part(self) -> "Section":
        """Return an empty part of this section, for keys that another module declares."""
        return Section(self.name, self.description, repeated=self.repeated)

    def rule(self, rule: Rule) -> Rule:
        """Declare a check across keys. It runs when the file has this section."""
        self.rules.append(rule)
        return rule


Sections = Mapping[str, Section]  # By name in lower case.


def merge_sections(parts: Iterable[Section]) -> Sections:
    """Join the parts that have one name. The parts themselves do not change."""
    sections: dict[str, Section] = {}
    for part in parts:
        whole = sections.setdefault(part.name.lower(), part.part())
        if twice := whole.settings.keys() & part.settings.keys():
            raise ValueError(f"[{part.name}] {min(twice)} is declared twice")
        whole.settings |= part.settings
        whole.rules += part.rules
        whole.extension_names += part.extension_names
    return sections


Values = Mapping[Setting[Any], object]


class Config:
    """The settings of one file: `config[SETTING]`. It never changes; a reload makes another."""

    def __init__(
        self,
        path: str,
        values: Values,
        blocks: Mapping[tuple[Section, str], Values],
        warnings: Iterable[str] = (),
        extensions: Mapping[str, Sequence[Block]] | None = None,
        read_extensions: "Callable[[Config, Sections], Config] | None" = None,
    ) -> None:
        self.path = path
        self.values = values
        self.blocks = blocks  # What the file itself says, by section and `.NAME`.
        self.warnings = tuple(warnings)
        self.extensions = extensions or {}  # Blocks not yet understood, by name in lower case.
        self._read_extensions = read_extensions

    def __getitem__(self, setting: Setting[T]) -> T:
        # A `cast` is a call, and this runs for every line.
        return self.values[setting]  # type: ignore[return-value]

    def has(self, section: Section) -> bool:
        """Tell whether the file has this section, even an empty one."""
        return (section, "") in self.blocks

    def named(self, setting: Setting[T], name: str) -> T:
        """Return what a key such as `CONFIG_<route>` says for one name, in lower case."""
        given = self.blocks.get((setting.section, name), {})
        return cast(T, given.get(setting, self.values[setting]))

    def each(self, section: Section) -> dict[str, "Config"]:
        """Return a view for each occurrence of a section, by its name."""
        return {
            name or UNNAMED: Config(
                self.path,
                {**self.values, **(self._defaults(section) if name else {}), **given},
                {**self.blocks, (section, ""): given},
            )
            for (found, name), given in self.blocks.items()
            if found == section
        }

    def _defaults(self, section: Section) -> Values:
        settings = section.settings.values()
        return {setting: setting.kind.read(setting.default, self.path) for setting in settings}

    def with_values(
        self, changes: Values, blocks: Mapping[tuple[Section, str], Values] | None = None
    ) -> "Config":
        return Config(
            self.path,
            {**self.values, **changes},
            self.blocks if blocks is None else blocks,
            self.warnings,
            self.extensions,
            self._read_extensions,
        )

    def extended(self, sections: Iterable[Section]) -> "Config":
        """Add the settings of sections that were unknown when the file was read.

        A fault in them is a `ConfigError`, as it would have been then.
        """
        merged = merge_sections(sections)
        return self._read_extensions(self, merged) if merged and self._read_extensions else self

    def after_failed_reload(self, readable: Values) -> "Config":
        """Keep everything but the switches that the faulty file does not confirm."""
        return self.with_values(
            {
                setting: setting.kind.read(setting.default, self.path)
                for setting, value in self.values.items()
                if setting.switch and readable.get(setting) != value
            }
        )
