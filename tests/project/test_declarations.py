"""Whatever is declared once must agree with all that is made from it."""

import ast
import gc
import re

import pytest

from mediabot import app
from mediabot.config import reader
from mediabot.config.schema import all_sections
from mediabot.core.commands import Where
from mediabot.runtime.discovery import Deferred
from mediabot.store.accounts import Level
from tests.support.outside import ROOT
from tests.support.reference import GENERATED, sample_configuration

COMMANDS = [command for feature in app.built_in_features() for command in feature.commands]


@pytest.mark.parametrize("name", GENERATED)
def test_generated_files_are_fresh(name):
    assert (ROOT / name).read_text(encoding="utf-8") == GENERATED[name](), "run `make docs`"


@pytest.mark.invariant
def test_the_sample_turns_nothing_on_and_shows_the_real_defaults():
    sample = sample_configuration()
    defaults = reader.parse(sample, "sample.conf", {})
    assert not defaults.blocks
    text = re.sub(r"(?m)^#(\[[\w.]+\]$|[A-Z][A-Z0-9_]*=)", r"\1", sample)
    try:
        values = reader.parse(text, "sample.conf", {}).values
    except reader.ConfigError as error:  # Some sections need a key that has no default.
        assert not error.warnings  # noqa: PT017
        values = error.readable
    assert values == defaults.values
    assert len(values) == sum(len(section.settings) for section in all_sections().values())


@pytest.mark.parametrize("language", ["en", "fr"])
@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)
def test_every_example_runs(make_bot, command, language):
    bot = make_bot(f"[main]\nLANG={language}")
    bot.login("ben")
    bot.login("ann", Level.OWNER)
    bot.chanset(*[f"+{command.chanset.name}"] if command.chanset else [])
    assert bot.bot.commands.find(command.example)[0] == command
    bot.take()
    if command.where is Where.PRIVATE or command.takes_secret:
        bot.type("ann", command.example, "mediabot")
    else:
        bot.type("ann", f"!{command.example}")
    bot.advance(50)
    sent = bot.take()
    assert sent
    assert not re.search(r":(Usage|Syntaxe) ?: ", "\n".join(sent))


def _placeholders(node):
    found = (
        ast.unparse(each.value) for each in ast.walk(node) if isinstance(each, ast.FormattedValue)
    )
    return {re.sub(r"\.(en|fr)\b", "", name) for name in found}


def _has_words(node):
    parts = node.values if isinstance(node, ast.JoinedStr) else [node]
    constants = (part.value for part in parts if isinstance(part, ast.Constant))
    return any(re.search(r"[a-z]{2,} [a-z]{2,}", str(constant)) for constant in constants)


@pytest.mark.parametrize("package", ["core", "features", "ai", "scripts", "store"])
def test_every_reply_has_both_languages(package):
    for path in (ROOT / "mediabot" / package).rglob("*.py"):
        for call in ast.walk(ast.parse(path.read_text())):
            if not isinstance(call, ast.Call) or not call.args:
                continue
            name, where = ast.unparse(call.func).rpartition(".")[2], f"{path}:{call.lineno}"
            if name in {"Text", "Refusal"} and len(call.args) == 2:
                english, french = call.args
                assert _placeholders(english) == _placeholders(french), where
                assert ast.dump(english) != ast.dump(french) or not _has_words(english), where
            elif name in {"reply", "notice", "say"}:
                assert not any(map(_has_words, call.args)), where


def test_every_deferred_handler_exists():
    """Its path is text, which no type checker follows."""
    app.built_in_features()
    deferred = [each for each in gc.get_objects() if type(each) is Deferred]
    assert deferred
    assert all(callable(each.load()) for each in deferred)
