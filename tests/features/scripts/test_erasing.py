"""`forgetme` and `purge`, with the test playing the script."""

import pytest

from mediabot.runtime.ports import Finished
from mediabot.store.accounts import Level
from tests.features.scripts.test_sidecars import SIDECAR, answer, note, store, write
from tests.support.scripts import bridge

STILL_HELD = "The stored data of these scripts still has the name: notes."


@pytest.fixture
def start(make_bot):
    def start(notes, **fields):
        bot = make_bot(bridge(SIDECAR), start=False)
        write(bot, **fields)
        bot.start().login("ann", Level.OWNER)
        bot.login("ben")
        note(bot, store(**notes))
        return bot

    return start


def test_a_sidecar_that_asks_is_told_whom_to_forget(start):
    bot = start({"ben": 1, "olga": 2}, events=["person_forgotten"])
    assert bot.tell("ben", "!forgetme confirm") == []
    assert answer(bot, store(olga=2))["nicks"] == ["ben"]
    assert bot.said()[0].startswith("Erased: ")
    assert bot.query("SELECT document FROM script_document") == [('{"olga":2}',)]


def test_a_sidecar_that_fails_to_forget_is_named(start):
    bot = start({"ben": 1}, events=["person_forgotten"])
    bot.tell("ann", "!forgetme nick ben confirm")
    bot.processes.take().succeed(Finished(1, b"", b""))
    assert STILL_HELD in " ".join(bot.said())


@pytest.mark.parametrize(
    ("notes", "is_held"),
    [({"Ben": 1}, True), ({"last": "from ben: hi"}, True), ({"bench": ["ben_", "ruben"]}, False)],
)
def test_the_answer_names_a_document_that_still_has_the_nick(start, notes, is_held):
    bot = start(notes)
    said = " ".join(bot.tell("ben", "!forgetme confirm"))
    assert (said.startswith("Only partly erased"), STILL_HELD in said) == (is_held, is_held)


def test_purge_names_a_document_that_has_the_channel(start):
    bot = start({"#attic": 1})
    for channel in ("#attic", "#att"):
        bot.tell("ann", f"!addchan {channel}")
    assert STILL_HELD in " ".join(bot.tell("ann", "!purge #attic confirm"))
    assert STILL_HELD not in " ".join(bot.tell("ann", "!purge #att confirm"))
