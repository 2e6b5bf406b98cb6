"""Fixtures for pytest. A test asks for them with `pytest_plugins = "mediabot.testing.fixtures"`."""

import logging

import pytest

from mediabot.core.accounts import passwords
from mediabot.testing.harness import Harness


def pytest_addoption(parser):
    parser.addoption("--reorder", metavar="SEED", help="let the fake threads overtake each other")


@pytest.fixture(autouse=True)
def _hash_cheaply(monkeypatch):
    monkeypatch.setattr(passwords, "SCRYPT_COST", (4, 1, 1))


@pytest.fixture(autouse=True)
def bugs(caplog):
    """The bot outlives its bugs by logging them, so a test fails on any that it does not clear."""
    caplog.set_level(logging.INFO, "mediabot")
    found = []
    handler = logging.Handler()
    handler.emit = lambda record: record.exc_info and found.append(handler.format(record))
    logging.getLogger().addHandler(handler)
    yield found
    logging.getLogger().removeHandler(handler)
    assert not found, found[0]


@pytest.fixture
def make_bot(tmp_path, request):
    """`make_bot(settings, plugin=PATH, start=True, caps=..., isupport=...)` gives a `Harness`."""
    made = []

    def make(settings="", **options):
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
def bot(make_bot):
    return make_bot()
