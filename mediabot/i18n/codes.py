"""Which languages there are. A bot that speaks only English loads no more of the catalogues."""

import os
from functools import cache

ENGLISH = "en"  # The language of the source, which has no catalogue.
FRENCH = "fr"  # That of +LangFR, and of a plugin's `Text(english, french)`.
FOLDER = "translations"
PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def languages_in(home: str) -> list[str]:
    """Return the codes, such as `fr` or `pt-BR`, of the catalogues that a folder has."""
    folder = os.path.join(home, FOLDER)
    names = map(os.path.splitext, sorted(os.listdir(folder)) if os.path.isdir(folder) else [])
    return [code for code, ending in names if ending == ".json" and code.replace("-", "").isalnum()]


@cache
def languages() -> tuple[str, ...]:
    """Return the codes that may be chosen: English, and those that the core has a file for."""
    return tuple(dict.fromkeys([ENGLISH, *languages_in(PACKAGE)]))
