"""A Unix socket's address holds about 100 bytes, and a data folder's path may be longer."""

import contextlib
import os
from collections.abc import Iterator

SOCKET_PATH_MAX_BYTES = 100


@contextlib.contextmanager
def short_path(path: str) -> Iterator[str]:
    """Yield a name for the same file that is short enough to bind or connect to."""
    if len(os.fsencode(path)) <= SOCKET_PATH_MAX_BYTES:
        yield path
        return
    folder = os.open(os.path.dirname(path), os.O_PATH)
    try:
        yield f"/proc/self/fd/{folder}/{os.path.basename(path)}"
    finally:
        os.close(folder)
