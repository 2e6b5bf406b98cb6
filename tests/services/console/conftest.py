import pytest

from tests.support.site import console_of


@pytest.fixture
def bot(make_bot):
    return make_bot("[web]\nCONSOLE=1")


@pytest.fixture
def web(bot):
    with console_of(bot) as visitor:
        yield visitor
