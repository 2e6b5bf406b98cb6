"""Fixtures for pytest. A test asks for them with `pytest_plugins = "mediabot.testing.fixtures"`."""

import logging
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

from mediabot.core.accounts import passwords
from mediabot.testing.harness import Harness


class _Tracebacks(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.found: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info:
            self.found.append(self.format(record))


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--reorder", metavar="SEED", help="let the fake threads overtake each other")


@pytest.fixture(autouse=True)
def _hash_cheaply(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(passwords, "SCRYPT_COST", (4, 1, 1))


@pytest.fixture(autouse=True)
def bugs(caplog: pytest.LogCaptureFixture) -> Iterator[list[str]]:
    """The bot outlives its bugs by logging them, so a test fails on any that it does not clear."""
    caplog.set_level(logging.INFO, "mediabot")
    handler = _Tracebacks()
    found = handler.found
    logging.getLogger().addHandler(handler)
    yield found
    logging.getLogger().removeHandler(handler)
    assert not found, found[0]


@pytest.fixture
def make_bot(tmp_path: Path, request: pytest.FixtureRequest) -> Iterator[Callable[..., Harness]]:
    """`make_bot(settings, plugin=PATH, start=True, caps=..., isupport=...)` gives a `Harness`."""
    made: list[Harness] = []

    def make(settings: str = "", **options: Any) -> Harness:
        folder = tmp_path / f"bot{len(made)}"
        folder.mkdir()
        if (seed := request.config.getoption("reorder", None)) is not None:
            options.setdefault("reorder", f"{seed} {request.node.nodeid}")
        made.append(Harness(folder, settings, **options))
        return made[-1]

    yield make
    for harness in made:
        harness.stop()


@pytest.fixture
def bot(make_bot: Callable[..., Harness]) -> Harness:
    return make_bot()
