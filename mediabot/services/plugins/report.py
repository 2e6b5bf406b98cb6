"""Words a section's settings for an operator. No secret shows its value."""

from mediabot.config.schema import Config, Section
from mediabot.i18n import Text, yes_no

Lines = list[Text | str]


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return str(yes_no(value))
    if isinstance(value, dict):
        return ", ".join(f"{name}={path}" for name, path in value.items()) or "-"
    return (",".join(value) if isinstance(value, tuple) else str(value)) or "-"


def keys(config: Config, section: Section, for_secrets: str = "-") -> Lines:
    """Each key with its value and its other spellings."""
    lines: Lines = []
    for key, setting in section.settings.items():
        value = for_secrets if setting.secret else _shown(config[setting])
        others = ", ".join(setting.spellings)
        line = f"{key}={value}"
        lines.append(
            Text("{setting} (also {others})", setting=line, others=others) if others else line
        )
    return lines
