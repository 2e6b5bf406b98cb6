import pytest

from mediabot.testing.fakes import FakeClock
from tests.support.site import HUB, serving


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
def hub(tmp_path, clock):
    """A visitor of a hub with the stream `lab`, and no bot."""
    conf = tmp_path / "hub.conf"
    conf.write_text(f"{HUB}[stream.other]\nTOKEN_SHA256={'0' * 64}\n")
    with serving(conf, clock) as visitor:
        yield visitor
