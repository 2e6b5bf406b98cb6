"""`mediabot doctor`. It writes nothing, connects to nothing and shows no secret."""

import argparse
import json
from collections.abc import Iterator

from mediabot import built_in
from mediabot.adapters.clock import SystemClock
from mediabot.cli import plugins
from mediabot.cli.doctor import data, interpreters, modes, settings, sources
from mediabot.cli.doctor.findings import Finding, degraded, fine, unsafe
from mediabot.cli.owner import become_owner
from mediabot.config import reader
from mediabot.config.sections.main import DATA_DIR


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(options: argparse.Namespace) -> int:
    findings = list(examine(options.conf, SystemClock.time()))
    verdict = max(finding.verdict for finding in findings)
    if options.json:
        rows = [each._asdict() | {"verdict": each.verdict.name} for each in findings]
        print(json.dumps({"verdict": verdict.name, "findings": rows}, indent=2))
        return verdict
    for finding in findings:
        mark = finding.verdict.name if finding.verdict else "ok"
        print(f"{mark:9}{finding.check}: {finding.message}")
        if finding.fix:
            print(f"{'':9}fix: {finding.fix}")
    print(verdict.name)
    return verdict


def examine(path: str, now: float) -> Iterator[Finding]:
    try:
        # Run the remaining checks as the bot's user, since root can read every file.
        become_owner(built_in.load_config(path, secrets="none")[DATA_DIR])
        config = built_in.load_config(path, secrets="files")
    except reader.ConfigError as error:
        for fault in error.faults:
            yield unsafe("configuration", fault, "correct it; the other checks wait for that")
        return
    config, _, _, faults = plugins.read_all(config)
    for fault in faults:
        yield degraded("plugins", fault, "correct it, or take the plugin out of ENABLED")
    for warning in config.warnings:
        yield degraded("configuration", warning, "correct that line, or remove it")
    if not config.warnings:
        yield fine("configuration", f"{path} is valid")
    yield from list(modes.check(config)) or [fine("file modes", "secrets and data are private")]
    yield from data.check(config, now)
    yield from interpreters.check(config)
    yield from settings.check(config)
    yield from sources.check(config)
