"""Any secret `KEY` may be given as `KEY_FILE`, which names a file that holds it.

`$CREDENTIALS_DIRECTORY/name` is a systemd credential. No fault ever quotes a file's content.
"""

import os
from collections.abc import Mapping
from typing import Any, Literal

from mediabot.config.kinds import PATH
from mediabot.config.schema import Section, Setting

SUFFIX = "_FILE"
CREDENTIALS = "CREDENTIALS_DIRECTORY"
SECRET_MAX_CHARS = 4096
UNREAD = "unread"  # Stands for a secret that is given, and that this command has no use for.

# "files" leaves out credentials when systemd has not supplied any.
Wanted = Literal["all", "files", "none"]


def setting_for(section: Section, key: str) -> Setting[Any] | None:
    setting = section.settings.get(key.removesuffix(SUFFIX))
    return setting if setting and setting.secret and key != setting.key else None


def locate(value: str, config_path: str, environment: Mapping[str, str]) -> str | None:
    """Return the file's path, or None for a credential outside its service."""
    first, _, rest = value.partition("/")
    if first not in {f"${CREDENTIALS}", f"${{{CREDENTIALS}}}"}:
        return PATH.read(value, config_path)
    return os.path.join(environment[CREDENTIALS], rest) if CREDENTIALS in environment else None


def read(
    value: str, config_path: str, environment: Mapping[str, str], wanted: Wanted
) -> str | None:
    """Return the secret, or None if it is not wanted. A `ValueError` names the fault."""
    path = locate(value, config_path, environment)
    if wanted == "none" or (path is None and wanted == "files"):
        return None
    if path is None:
        raise ValueError(f"${CREDENTIALS} is not set; the unit needs LoadCredential=")
    # The value may be the secret itself, put here by mistake, so it is not repeated.
    try:
        with open(path, encoding="utf-8-sig") as file:
            text = file.read(SECRET_MAX_CHARS + 1)
    except OSError as error:
        raise ValueError(f"cannot read that file: {error.strerror}") from error
    except UnicodeDecodeError:
        raise ValueError("that file is not UTF-8") from None
    if len(text) > SECRET_MAX_CHARS or len(text.strip().splitlines()) != 1:
        raise ValueError("that file must hold the secret alone, on one line")
    return text.strip()
