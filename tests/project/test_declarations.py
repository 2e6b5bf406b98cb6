"""Whatever is declared once must agree with all that is made from it."""

import ast
import importlib
import re

import pytest

from mediabot import built_in
from mediabot.config import reader
from mediabot.config.schema import Setting
from mediabot.core.commands.dispatch import Dispatcher
from mediabot.core.commands.registry import Where
from mediabot.i18n import languages
from mediabot.store.accounts import Level
from tests.support.examples import all_set_ups, given
from tests.support.outside import ROOT
from tests.support.reference import GENERATED, sample_configuration

COMMANDS = [command for feature in built_in.features() for command in feature.commands]
SET_UPS = all_set_ups()
STEP_SECONDS = 15  # Enough for a cooldown to pass.


@pytest.mark.parametrize("name", GENERATED)
def test_generated_files_are_fresh(name):
    assert (ROOT / name).read_text(encoding="utf-8") == GENERATED[name](), "run `make docs`"


@pytest.mark.invariant
def test_the_sample_turns_nothing_on_and_shows_the_real_defaults():
    sample = sample_configuration()
    defaults = built_in.parse_config(sample, "sample.conf", {})
    assert not defaults.blocks
    text = re.sub(r"(?m)^#(\[[\w.]+\]$|[A-Z][A-Z0-9_]*=)", r"\1", sample)
    try:
        values = built_in.parse_config(text, "sample.conf", {}).values
    except reader.ConfigError as error:  # Some sections need a key that has no default.
        assert not error.warnings  # noqa: PT017
        values = error.readable
    assert values == defaults.values
    assert len(values) == sum(len(section.settings) for section in built_in.sections().values())


@pytest.fixture
def failures(monkeypatch):
    """Each refusal, usage line and failure that a command ends in."""
    found, fail = [], Dispatcher._fail

    def note(dispatcher, call, command, *details):
        found.append(f"{command.name}: {details[-1]!r}")
        fail(dispatcher, call, command, *details)

    monkeypatch.setattr(Dispatcher, "_fail", note)
    return found


@pytest.mark.parametrize("language", languages())
@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)
def test_every_example_runs(make_bot, failures, command, language):
    steps, settings, server_options = SET_UPS.get(command.name, given())
    bot = make_bot(f"[main]\nLANG={language}\n{settings}", **server_options)
    bot.login("ben")
    bot.login("ann", Level.OWNER)
    bot.chanset(*[f"+{command.chanset.name}"] if command.chanset else [])
    for step in steps:
        step(bot) if callable(step) else bot.type("ann", step)
        bot.advance(STEP_SECONDS)
    assert bot.bot.commands.find(command.example)[0] == command
    bot.take()
    if command.where is Where.PRIVATE or command.takes_secret:
        bot.type("ann", command.example, "mediabot")
    else:
        bot.type("ann", f"!{command.example}")
    bot.advance(50)
    assert not failures, "mend the example, or give it a set-up: see tests/support/examples.py"
    assert [line for line in bot.take() if not line.startswith("PING ")]


def test_every_set_up_is_for_a_command():
    assert SET_UPS.keys() <= {command.name for command in COMMANDS}


def _has_words(node):
    parts = node.values if isinstance(node, ast.JoinedStr) else [node]
    constants = (part.value for part in parts if isinstance(part, ast.Constant))
    return any(re.search(r"[a-z]{2,} [a-z]{2,}", str(constant)) for constant in constants)


@pytest.mark.parametrize("package", ["core", "features", "services", "store"])
def test_no_reply_is_a_plain_string(package):
    for path in (ROOT / "mediabot" / package).rglob("*.py"):
        for call in ast.walk(ast.parse(path.read_text())):
            if not isinstance(call, ast.Call) or not call.args:
                continue
            name, where = ast.unparse(call.func).rpartition(".")[2], f"{path}:{call.lineno}"
            if name in {"reply", "notice", "say"}:
                assert not any(map(_has_words, call.args)), where


def test_every_setting_that_the_source_makes_is_declared():
    declared = {each for part in built_in.sections().values() for each in part.settings.values()}
    for path in (ROOT / "mediabot").rglob("settings.py"):
        module = importlib.import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
        assert {each for each in vars(module).values() if isinstance(each, Setting)} <= declared


def test_every_folder_of_migrations_and_every_page_is_declared():
    root, features = ROOT / "mediabot/features", built_in.features()
    assert {str(each) for each in root.glob("*/migrations")} == {
        each.migrations for each in features if each.migrations
    }
    assert len(list(root.glob("*/pages.py"))) == sum(bool(each.pages) for each in features)
