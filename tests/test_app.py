import gc
import weakref

import pytest

from mediabot import app


class Knot:
    def __init__(self):
        self.itself = self


@pytest.fixture
def no_automatic_collection():
    gc.disable()
    yield
    gc.enable()


def test_cycles_do_not_pile_up_in_a_quiet_bot(bot, no_automatic_collection):
    app.collect_garbage_regularly(bot.bot)
    held = Knot()
    young, old = weakref.ref(Knot()), weakref.ref(held)
    bot.advance(61)
    assert young() is None
    del held
    bot.advance(3600)
    assert old() is None
