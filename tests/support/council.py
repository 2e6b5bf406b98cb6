"""Fixtures for a bot with fake AI providers."""

import pytest

from mediabot.runtime.ports import Finished
from mediabot.services.markup import child
from tests.support.vendors import Vendors

NO_LIMITS = {"RATE_MAX": 0, "GLOBAL_RATE_MAX": 0}


@pytest.fixture
def vendors():
    vendors = Vendors()
    yield vendors
    assert not vendors.refused


@pytest.fixture
def start(make_bot, vendors):
    """`start("openai", "tavily", meta_ai="TIMEOUT=5")` gives a bot with +MetaAI on #lab."""

    def start(*services, meta_ai="", **lines):
        unset = (f"{key}={value}" for key, value in NO_LIMITS.items() if key not in meta_ai)
        bot = make_bot(vendors.settings(*services, meta_ai="\n".join([meta_ai, *unset]), **lines))
        bot.http.answer = vendors.answer
        bot.processes.answer = lambda program: Finished(0, child.answer(program.stdin), b"")
        bot.chanset("+MetaAI")
        return bot

    return start
