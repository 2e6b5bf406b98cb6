import functools
import gc
import signal
import socket
import sqlite3

import pytest

from mediabot import built_in
from mediabot.adapters.system import real_world
from mediabot.cli import YOUNG_OBJECTS_BEFORE_COLLECTION
from mediabot.config.kinds import is_loopback
from mediabot.store import migration
from mediabot.store.schema import JOURNAL_SETTINGS
from tests.support.certificates import Certificates

pytest_plugins = ["mediabot.testing.fixtures", "tests.support.parallel"]
SCHEMA = built_in.schema()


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


@functools.cache
def _new_database():
    db = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    migration.migrate(db, SCHEMA)
    return db


@pytest.fixture(autouse=True)
def _copy_new_databases(monkeypatch):
    """Running every migration would be half of what a test bot costs. Upgrades still run them."""

    def migrate(db, schema):
        if schema == SCHEMA and not db.execute("SELECT 1 FROM sqlite_schema").fetchone():
            _new_database().backup(db)
        else:
            migration.migrate(db, schema)

    monkeypatch.setattr("mediabot.store.schema.migrate", migrate)


@pytest.fixture(autouse=True)
def _skip_syncs(monkeypatch):
    """Syncs are a quarter of what a test bot costs, and matter only in a power cut."""
    settings = f"PRAGMA synchronous = OFF; {JOURNAL_SETTINGS}"
    monkeypatch.setattr("mediabot.store.schema.JOURNAL_SETTINGS", settings)


@pytest.fixture
def real():
    """The real reactor and world: `reactor.run(flow)` returns the flow's result."""
    return real_world()


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    return Certificates(tmp_path_factory.mktemp("certificates"))
