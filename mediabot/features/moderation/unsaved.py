"""A file that carries over a restart the changes to bans that the database has refused.

It exists only while the database is failing, so the loop can afford to write it itself.
"""

import contextlib
import json
import logging
import os
from collections.abc import Mapping

from mediabot.plugin import Unavailable
from mediabot.services.core_storage import replace_file

from .queries import Ban

log = logging.getLogger(__name__)


def read(path: str) -> dict[int, Ban | None]:
    try:
        with open(path, encoding="utf-8") as file:
            return {int(key): Ban(*row) if row else None for key, row in json.load(file)}
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, TypeError) as error:
        log.warning("cannot read %s, so the bans in it are left out: %s", path, error)
        return {}


def write(path: str, changes: Mapping[int, Ban | None]) -> None:
    try:
        replace_file(path, json.dumps(list(changes.items())))
    except Unavailable as error:
        log.warning("a restart now would lose the latest changes to bans: %s", error)


def remove(path: str) -> None:
    with contextlib.suppress(OSError):
        os.remove(path)
