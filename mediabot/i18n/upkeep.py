"""Compares the catalogues with the source, and rewrites them to match it."""

import json
import os
import string
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mediabot.i18n import catalogues, codes, plurals
from mediabot.i18n.catalogues import Translation
from mediabot.i18n.sources import Message, find_messages, placeholders


class Home(NamedTuple):
    """A folder that has catalogues, with the messages that they must translate."""

    folder: str
    languages: Sequence[str]
    messages: Mapping[str, Message]
    faults: Sequence[str]


def built_in_homes() -> list[Home]:
    """A source file belongs to the nearest home above it, which is the core if no other."""
    sources: dict[Path, list[Path]] = {Path(each): [] for each in catalogues.built_in_homes()}
    for path in sorted(Path(codes.PACKAGE).rglob("*.py")):
        sources[next(each for each in path.parents if each in sources)].append(path)
    languages = codes.languages_in(codes.PACKAGE)
    return [
        Home(str(folder), languages, *find_messages(paths, allow_pairs=False))
        for folder, paths in sources.items()
    ]


def plugin_home(path: Path) -> Home:
    """Take `NAME.py` or the folder `NAME`. A plugin has the languages that it has files for."""
    folder, file = path.with_suffix(""), path.with_suffix(".py")
    paths = [*filter(Path.is_file, [file]), *sorted(folder.rglob("*.py"))]
    if not paths:
        return Home(str(folder), [], {}, [f"{path}: there is no plugin here"])
    languages = codes.languages_in(str(folder))
    return Home(str(folder), languages, *find_messages(paths, allow_pairs=True))


def check(homes: Sequence[Home]) -> Iterator[str]:
    """Yield a line for each fault."""
    first_seen: dict[tuple[str, str], tuple[Translation, str]] = {}
    for home in homes:
        yield from home.faults
        for language in home.languages:
            path = catalogues.path_of(home.folder, language)
            try:
                header, entries = catalogues.read(path)
                forms = _forms(language)
            except ValueError as error:
                yield f"{path}: {error}"
                continue
            for key, message in sorted(home.messages.items()):
                entry = entries.get(key, "")
                if fault := _fault_of(entry, message, forms):
                    yield f"{path}: {fault}: {_quoted(key)}"
                    continue
                other, place = first_seen.setdefault((language, key), (entry, path))
                if other != entry:
                    yield f"{path}: needs a context, or the translation in {place}: {_quoted(key)}"
            for key in sorted(entries.keys() - home.messages.keys()):
                yield f"{path}: stale: {_quoted(key)}"
            if entries and Path(path).read_text("utf-8-sig") != _file_text(header, entries):
                yield f"{path}: not sorted, not tidy or has a key twice; --write mends that"


def write(homes: Sequence[Home]) -> None:
    """Sort each catalogue, drop what is stale, and add an empty entry for what is missing.

    A message that another folder has translated gets that translation, so it follows moved code.
    """
    for language in sorted({each for home in homes for each in home.languages}):
        concerned = [home for home in homes if language in home.languages]
        paths = [Path(catalogues.path_of(home.folder, language)) for home in concerned]
        try:
            files, forms = [catalogues.read(str(path)) for path in paths], _forms(language)
        except ValueError:
            continue  # Rewriting would lose translations. `check` names the fault.
        known = {key: each for _, old in files for key, each in old.items() if _is_begun(each)}
        for home, path, (header, old) in zip(concerned, paths, files, strict=True):
            entries: dict[str, Translation] = {}
            for key, message in home.messages.items():
                blank: Translation = dict.fromkeys(forms, "") if message.is_plural else ""
                entries[key] = old[key] if _is_begun(old.get(key, "")) else known.get(key, blank)
            if entries or path.exists():
                os.makedirs(path.parent, exist_ok=True)
                path.write_text(_file_text(header, entries), "utf-8")


def _forms(language: str) -> list[str]:
    try:
        header = catalogues.read(catalogues.path_of(codes.PACKAGE, language))[0]
        return [*catalogues.conventions_from(header).plurals, plurals.OTHER]
    except ValueError as error:
        raise ValueError(f"the core's {language}.json is absent or faulty: {error}") from error


def _wordings(entry: Translation) -> list[str]:
    return [entry] if isinstance(entry, str) else list(entry.values())


def _is_begun(entry: Translation) -> bool:
    return any(_wordings(entry))


def _fault_of(entry: Translation, message: Message, forms: Sequence[str]) -> str | None:
    if not entry or not all(_wordings(entry)):
        return "missing"
    has_forms = isinstance(entry, dict)
    if has_forms and not message.is_plural and "count" not in message.values:
        return "has plural forms but no count"
    if (has_forms or message.is_plural) and not (has_forms and set(entry) == set(forms)):
        return f"needs the forms {', '.join(forms)}"
    unsaid = {"count"} if has_forms else set()  # A form may spell its number out, or imply it.
    for wording in _wordings(entry):
        is_sound = not (message.values or has_forms) or _is_template(wording)
        if not is_sound or placeholders(wording) - unsaid != message.placeholders - unsaid:
            return "placeholders differ"
    return None


def _is_template(wording: str) -> bool:
    try:
        names = [name for _, name, _, _ in string.Formatter().parse(wording) if name is not None]
    except ValueError:
        return False
    return all(name.isidentifier() for name in names)


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _file_text(header: Any, entries: Mapping[str, Translation]) -> str:
    first = {catalogues.HEADER: header} if header else {}
    return json.dumps(first | dict(sorted(entries.items())), ensure_ascii=False, indent=2) + "\n"
