import gc
import signal
import socket

import pytest

from mediabot.adapters.system import real_world
from mediabot.app import YOUNG_OBJECTS_BEFORE_COLLECTION
from mediabot.config.kinds import is_loopback
from tests.support.certificates import Certificates

pytest_plugins = ["mediabot.testing.fixtures", "tests.support.parallel"]


def pytest_configure():
    """A shell's background job ignores SIGINT, and so would the bots that tests interrupt."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_finish():
    """Keep the garbage collector off the modules and tests, as a started bot does."""
    gc.freeze()
    gc.set_threshold(YOUNG_OBJECTS_BEFORE_COLLECTION)


@pytest.fixture(autouse=True)
def _stay_on_this_machine(monkeypatch):
    look_up = socket.getaddrinfo

    def loopback_only(host, *rest, **options):
        assert is_loopback(host.decode() if isinstance(host, bytes) else host), host
        return look_up(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)


@pytest.fixture
def real():
    """The real reactor and world: `reactor.run(flow)` returns the flow's result."""
    return real_world()


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    return Certificates(tmp_path_factory.mktemp("certificates"))
