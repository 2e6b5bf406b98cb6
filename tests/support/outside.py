"""Outside programs and data. A test that lacks one is skipped, but under CI=true it fails."""

import contextlib
import itertools
import json
import os
import random
import shutil
import socket
import tempfile
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
# Below the ports that the system gives out, which any connection could take before a server binds.
PORTS = range(20_000, 32_768)
_ports = itertools.cycle(random.SystemRandom().sample(PORTS, len(PORTS)))
RESERVED_MAX = 50
_reserved = []  # File descriptors.


def cache_folder():
    """Where `make test` unpacks servers. They run as nobody, who cannot read a home folder."""
    default = Path(tempfile.gettempdir(), f"mediabot-test-cache-{os.geteuid()}")
    folder = Path(os.environ.get("MEDIABOT_TEST_CACHE") or default)
    if not folder.exists():
        folder.mkdir(parents=True, exist_ok=True)
        folder.chmod(0o755)
    if folder.stat().st_uid != os.geteuid() or folder.stat().st_mode & 0o022:
        raise RuntimeError(f"{folder} is not ours alone; set MEDIABOT_TEST_CACHE")
    return folder


def missing(reason):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def program(name):
    return shutil.which(name) or missing(f"{name} is not installed")


def data_set(name):
    """Return the cases of a public test set, which is not part of this project."""
    folder = os.environ.get("MEDIABOT_TEST_DATA")
    if not folder or not Path(folder, name).exists():
        pytest.skip(f"MEDIABOT_TEST_DATA does not name a folder with {name}")
    with Path(folder, name).open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def free_port():
    """Return a port that nothing listens on, and that no recent call in any process has returned.

    The UDP port of the same number is kept open, to show other processes that it is taken.
    """
    for port in itertools.islice(_ports, len(PORTS)):
        with contextlib.suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as reservation:
            reservation.bind(("127.0.0.1", port))
            socket.create_server(("127.0.0.1", port)).close()
            _reserved.append(reservation.detach())
            if len(_reserved) > RESERVED_MAX:
                os.close(_reserved.pop(0))
            return port
    raise RuntimeError(f"no port of {PORTS} is free")


def wait_until(condition, what, seconds=30):
    """For tests against real programs only. Return the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.02)
    return value
