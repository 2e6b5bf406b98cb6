"""Checks the council's sources. `mediabot check` prints the same findings."""

from collections.abc import Iterator

from mediabot.cli.doctor.findings import Finding, degraded, fine
from mediabot.config.schema import Config
from mediabot.config.sections.main import DATA_DIR
from mediabot.features.council import settings
from mediabot.features.council.engines import engine_name
from mediabot.features.council.folders import Manual, manuals_in
from mediabot.runtime.errors import Unavailable
from mediabot.services.documents.folder import MEDIA_TYPES
from mediabot.services.documents.index import skipped_files

SKIPPED_SHOWN_MAX = 5


def check(config: Config) -> Iterator[Finding]:
    for manual in manuals_in(config):
        try:
            yield from _documents(manual, config)
        except Unavailable as error:
            yield degraded("documents", str(error), "correct FOLDER, or let the bot's user read it")
    yield from wikipedia_contact(config)


def wikipedia_contact(config: Config) -> Iterator[Finding]:
    is_wikimedias = ".wikipedia.org/" in config[settings.WIKIPEDIA_URL]
    is_used = engine_name(config) == "Wikipedia" and is_wikimedias
    if is_used and not config[settings.WIKIPEDIA_CONTACT]:
        yield degraded(
            "wikipedia",
            "Wikimedia limits clients that give no contact to a few requests a minute",
            "set [meta_ai] WIKIPEDIA_CONTACT to your e-mail address or a URL",
        )


def _documents(manual: Manual, config: Config) -> Iterator[Finding]:
    path, files = manual.folder.path, manual.folder.files()
    if not files:
        fix = f"name a folder with files that end in {', '.join(MEDIA_TYPES)}"
        yield degraded("documents", f"{path} holds no document", fix)
        return
    yield fine("documents", f"{len(files)} file(s) in {path}, for {' '.join(manual.channels)}")
    skipped = list(skipped_files(config[DATA_DIR], manual.folder).items())
    for name, reason in skipped[:SKIPPED_SHOWN_MAX]:
        yield degraded("documents", f"{path}/{name} was skipped: {reason}", "correct or remove it")
