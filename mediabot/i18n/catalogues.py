"""Finds and reads the catalogues: `translations/CODE.json`, beside the code that they translate.

A language's catalogues are read together, at its first use. A faulty file is logged and left
out, so that its messages come in English.
"""

import logging
import os
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

from mediabot.i18n import codes, plurals
from mediabot.i18n.codes import ENGLISH, FOLDER, languages, languages_in

log = logging.getLogger(__name__)

HEADER = "@language"  # In the core's catalogue, the entry that holds the `Conventions`.

Translation = str | dict[str, str]  # One wording, or one for each plural form.

_plugin_homes: dict[str, str] = {}


class Conventions(NamedTuple):
    name: str = "English"  # In English.
    own_name: str = "English"
    decimal: str = "."
    thousands: str = ","
    plurals: Mapping[str, str] = {"one": "n = 1"}  # Each form's rule, but for "other".


class Catalogue:
    """All the translations into one language."""

    def __init__(self, entries: Mapping[str, Translation], plural_rules: Mapping[str, str]) -> None:
        self._entries = entries
        self._form_of = plurals.chooser(plural_rules)

    def find(self, key: str, count: object) -> str | None:
        found = self._entries.get(key)
        if isinstance(found, dict):
            form = self._form_of(count) if isinstance(count, int) else plurals.OTHER
            return found.get(form) or None
        return found


def key_of(english: str, context: str) -> str:
    return f"{english} (context: {context})" if context else english


def path_of(home: str, language: str) -> str:
    return os.path.join(home, FOLDER, f"{language}.json")


def built_in_homes() -> list[str]:
    """Return the folders that have catalogues of their own: the core, `web` and each feature."""
    features = os.path.join(codes.PACKAGE, "features")
    folders = (os.path.join(features, name) for name in sorted(os.listdir(features)))
    packages = (each for each in folders if os.path.isfile(os.path.join(each, "__init__.py")))
    return [codes.PACKAGE, os.path.join(codes.PACKAGE, "web"), *packages]


def set_plugin_home(name: str, home: str | None) -> None:
    """Use the catalogues in a plugin's folder as they are now or, with None, stop using them."""
    was_used = _plugin_homes.pop(name, None)
    if home and languages_in(home):
        _plugin_homes[name] = home
    if was_used or name in _plugin_homes:
        load.cache_clear()


@cache
def conventions_of(language: str) -> Conventions:
    if language != ENGLISH and language in languages():
        try:
            return conventions_from(read(path := path_of(codes.PACKAGE, language))[0])
        except (OSError, ValueError) as error:
            log.error("%s gives no plural rules or number marks: %s", path, error)
    return Conventions()


@cache
def load(language: str, only_home: str = "") -> Catalogue:
    entries: dict[str, Translation] = {}
    if language != ENGLISH and language in languages():
        # The later file wins, so a plugin cannot reword the bot.
        for home in [only_home] if only_home else [*_plugin_homes.values(), *built_in_homes()]:
            try:
                found = read(path := path_of(home, language))[1]
            except (OSError, ValueError) as error:
                log.error("%s is left out: %s", path, error)
            else:
                entries.update((key, each) for key, each in found.items() if each)
    return Catalogue(entries, conventions_of(language).plurals)


def read(path: str) -> tuple[Any, dict[str, Translation]]:
    """Return a file's header, if any, and its entries. A file that is absent has none."""
    import json

    try:
        with open(path, encoding="utf-8-sig") as file:
            entries = json.load(file)
    except FileNotFoundError:
        return None, {}
    if not isinstance(entries, dict):
        raise ValueError("expected an object, from English to its translation")
    header = entries.pop(HEADER, None)
    for key, entry in entries.items():
        if not isinstance(entry, str) and not _is_table(entry):
            raise ValueError(f"expected a text, or one for each plural form, for {key!r}")
    return header, entries


def conventions_from(header: Any) -> Conventions:
    if isinstance(header, dict) and header.keys() == set(Conventions._fields):
        found = Conventions(**header)
        if _is_table(found.plurals) and _is_table(header | {"plurals": ""}):
            plurals.chooser(found.plurals)  # Refuses a faulty rule.
            return found
    raise ValueError(f'expected an entry "{HEADER}" with {", ".join(Conventions._fields)}')


def _is_table(value: object) -> bool:
    return isinstance(value, dict) and all(isinstance(each, str) for each in value.values())
